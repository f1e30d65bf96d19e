package secrets

import (
	"cmp"
	"errors"
	"iter"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// learn reads the whole file for its secrets. A key that does not fit is no error here,
// because plain values need none.
func (f *File) learn() error {
	for _, err := range f.EachOpened() {
		if err != nil {
			return err
		}
	}
	return nil
}

// EachOpened is [File.Learn] for a caller that goes on past a secret that cannot be opened.
// [File.Unopened] counts those.
func (f *File) EachOpened() iter.Seq2[*form.Record, error] {
	return func(yield func(*form.Record, error) bool) {
		defer func() { f.learned = true }()
		f.learned, f.unopened = false, Unopened{}
		for r, err := range f.Unsealed(f.SkipRepeated, f.Unseal) {
			if err == nil {
				f.learnRecord(r)
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

// learner returns the learner for the secrets of a record.
func (f *File) learner(record int) learner {
	return func(text string, w weight) {
		hash := f.finder.Known.texts.add(text, origin{f.number, int32(record), w})
		if w == tellingAlone {
			if f.words == nil {
				f.words = map[uint64]bool{}
			}
			f.words[hash] = true
		}
	}
}

// learnRecord is where the finder comes to know a secret. The record has been opened.
func (f *File) learnRecord(r *form.Record) {
	learn := f.learner(r.Index)
	f.eachSecret(r, &f.unopened, false, func(n inspect.Node, _ func() codec.Path) {
		// A log has each secret many times.
		if !f.finder.recent.has(mix(uint64(f.number)<<32^uint64(n.Size()), fingerprint(n, nil))) {
			learn.value(n, true, 0)
			f.isRedacted = f.isRedacted || holdsMask(n)
		}
	})
	f.learnPlaces(r)
}

func holdsMask(n inspect.Node) bool {
	for _, child := range n.Data().Children() {
		if holdsMask(child) {
			return true
		}
	}
	return n.Data().Text() == secret.Mask
}

// recentHashes remembers some of the hashes that it was asked about.
type recentHashes [1 << 12]uint64

func (r *recentHashes) has(hash uint64) bool {
	slot := &r[hash%uint64(len(r))]
	had := *slot == hash
	*slot = hash
	return had
}

// eachSecret calls found on all that a record marks as secret, revealed: in envelopes, as
// secure config, and inside strings. It counts in unopened what stays encrypted. It is
// quicker without paths, and found must then not ask for one.
func (f *File) eachSecret(r *form.Record, unopened *Unopened, withPaths bool, found func(n inspect.Node, path func() codec.Path)) {
	w := secretWalk{file: f, unopened: unopened, found: found}
	if withPaths {
		inspect.Reveal(r.Value).Walk(codec.Path{}, func(n inspect.Node, path func() codec.Path) bool { return w.part(n, path, 0) })
	} else {
		w.all(inspect.Reveal(r.Value), nil, 0)
	}
	for _, setting := range r.SecretConfig {
		found(inspect.Reveal(setting), func() codec.Path { return codec.Path{} })
	}
}

type secretWalk struct {
	file     *File
	unopened *Unopened
	found    func(n inspect.Node, path func() codec.Path)
}

// part returns whether the items or values of the node are still to be looked at. depth
// counts the strings around it.
func (w *secretWalk) part(n inspect.Node, path func() codec.Path, depth int) bool {
	if n.IsSecret() {
		if n.HoldsSealed() && depth > 0 {
			// Nothing else opens ciphertext that stands inside a string.
			opened, _ := w.file.Unseal(n.Value())
			n = inspect.Reveal(opened)
		}
		if holdsCiphertext(n) {
			w.unopened.Count++
		}
		w.found(n, path)
		return false
	}
	switch tag := n.Tag(); {
	case tag == inspect.String || tag == inspect.Bytes:
		if text := n.Text(); len(text) >= shortestEnvelope && depth < mostUnpackings {
			for _, value := range embedded(text) {
				w.all(value, path, depth+1)
			}
		}
	case tag == inspect.Map && IsSecureValue(n):
		if plaintext, ok := w.file.OpenSecure(n.Child(0).Text()); ok {
			w.found(inspect.Reveal(codec.String(plaintext)), path)
		} else if n.Child(0).Text() != passphrase.BlankCiphertext {
			w.unopened.Count++
		}
	case tag.IsEnvelope():
		for i := range n.Len() {
			w.all(n.Child(i), path, depth)
		}
		return false
	}
	return true
}

// all goes through a value whose parts have no paths of their own.
func (w *secretWalk) all(n inspect.Node, path func() codec.Path, depth int) {
	if w.part(n, path, depth) {
		for _, child := range n.Children() {
			w.all(child, path, depth)
		}
	}
}

// IsSecureValue reports whether a node is an encrypted setting: a map whose only key is
// "secure". A user's own map may have that key, so the text must look like ciphertext too.
func IsSecureValue(n inspect.Node) bool {
	if n.Tag() != inspect.Map || n.Len() != 1 || n.Key(0) != secureKey {
		return false
	}
	const shortestOpaque = 24
	text := n.Child(0).Text()
	start, end := base64Digits.nextRun([]byte(text), 0, 1)
	return passphrase.LooksEncrypted(text) || len(text) >= shortestOpaque && len(text)%4 == 0 && end-start == len(text)
}

// OpenSecure decrypts a secure value of stack config, if that can be done.
func (f *File) OpenSecure(ciphertext string) (plaintext string, ok bool) {
	if !passphrase.LooksEncrypted(ciphertext) || ciphertext == passphrase.BlankCiphertext {
		return "", false
	}
	text, err := (&lazyKey{file: f}).Decrypt(ciphertext)
	return string(text), err == nil
}

// Unopened counts the secrets of a file that stayed encrypted, so that their copies cannot
// be known.
type Unopened struct {
	Count int
	// Cure says why, or what to do.
	Cure string
}

// About returns the warning that says what that means for the copies.
func (u Unopened) About(file *File, copies string) string {
	return file.Name + ": could not look into " + render.Count(u.Count, "secret") + ", whose plain copies " + copies + "; " + u.Cure
}

var errDamaged = errors.New("the ciphertext is damaged, or was made with another key")

// Unopened says what the finder could not learn from the file. The caller tells the user,
// so the finder will not.
func (f *File) Unopened() Unopened {
	f.saidUnopened = true
	if f.unopened.Count == 0 {
		return Unopened{}
	}
	_, noKey := f.Key()
	return Unopened{f.unopened.Count, Cure(cmp.Or(noKey, errDamaged))}
}
