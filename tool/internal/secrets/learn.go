package secrets

import (
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// learn reads the whole file for its secrets, unless they are known. A key that does not fit is
// no fault here, because plain values need none.
func (f *File) learn() {
	switch {
	case f.learned:
	case f.IsPlainText() && !f.isBorrowed:
		// Console output may have an envelope in it.
		var text string
		text, f.fault = f.Text()
		f.learnRecord(&form.Record{Value: codec.String(text)})
		f.learned = true
	case f.canSkim():
		f.fault = f.skim()
	default:
		for _, err := range f.EachOpened() {
			f.fault = err
		}
		f.learned, f.isReported = true, false
	}
}

// EachOpened is [File.Learn] for a caller that goes on past a secret that cannot be opened.
// [Gaps] counts those.
func (f *File) EachOpened() iter.Seq2[*form.Record, error] {
	return func(yield func(*form.Record, error) bool) {
		f.learned, f.unopened = false, 0
		for r, err := range f.Unsealed(f.SkipRepeated, f.Unseal) {
			if err != nil {
				f.stopAt(err)
				yield(nil, err)
				return
			}
			if f.learnRecord(r); !yield(r, nil) {
				return
			}
		}
		f.learned = true
	}
}

// learnRecord is where the finder comes to know a secret. The record has been opened.
func (f *File) learnRecord(r *form.Record) {
	learn := f.finder.Known.Texts.Learner(f.number, r.Index)
	f.eachSecret(r, &f.unopened, false, func(n inspect.Node, _ func() codec.Path) {
		// A log has each secret many times.
		if !f.finder.recent.has(mix(uint64(f.number)<<32^uint64(n.Size()), fingerprint(n, nil))) {
			learn.Value(tree.Node(n.Value()))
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

// eachSecret calls found with each revealed secret that a record marks: in envelopes, as secure
// config, and inside strings. It counts in unopened the secrets that stay encrypted. Without
// withPaths it is quicker, and found must not call path.
func (f *File) eachSecret(r *form.Record, unopened *int, withPaths bool, found func(n inspect.Node, path func() codec.Path)) {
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
	unopened *int
	found    func(n inspect.Node, path func() codec.Path)
}

// part handles one node, and reports whether to go on into its children. depth counts the strings
// of JSON text around the node.
func (w *secretWalk) part(n inspect.Node, path func() codec.Path, depth int) bool {
	if n.IsSecret() {
		if n.HoldsSealed() && depth > 0 {
			// Nothing else opens ciphertext that stands inside a string.
			opened, _ := w.file.Unseal(n.Value())
			n = inspect.Reveal(opened)
		}
		if holdsCiphertext(n) {
			*w.unopened++
		}
		w.found(n, path)
		return false
	}
	switch tag := n.Tag(); {
	case tag == inspect.String || tag == inspect.Bytes:
		if text := n.Text(); len(text) >= shortestEnvelope && depth < copies.MostUnpackings {
			for _, value := range Embedded(text) {
				w.all(value, path, depth+1)
			}
		}
	case tag == inspect.Map && IsSecureValue(n):
		if plaintext, ok := w.file.OpenSecure(n.Child(0).Text()); ok {
			w.found(inspect.Reveal(codec.String(plaintext)), path)
		} else if n.Child(0).Text() != passphrase.BlankCiphertext {
			*w.unopened++
		}
	case tag.IsEnvelope():
		for i := range n.Len() {
			w.all(n.Child(i), path, depth)
		}
		return false
	}
	return true
}

// all walks a value from inside a string. Each part of it gets the string's path.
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
	return passphrase.LooksEncrypted(text) || len(text) >= shortestOpaque && len(text)%4 == 0 && copies.IsBase64(text)
}

// OpenSecure decrypts a secure value of stack config, if that can be done.
func (f *File) OpenSecure(ciphertext string) (plaintext string, ok bool) {
	if !passphrase.LooksEncrypted(ciphertext) || ciphertext == passphrase.BlankCiphertext {
		return "", false
	}
	text, err := (&lazyKey{file: f}).Decrypt(ciphertext)
	return string(text), err == nil
}
