package secrets

import (
	"bytes"
	"encoding/json"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// learn reads the whole file for its secrets. A key that does not fit is no error here,
// because plain values need none.
func (f *File) learn() error {
	defer func() { f.learned = true }()
	for r, err := range f.Records(nil) {
		if err != nil {
			return err
		}
		_, _ = f.open(r)
	}
	return nil
}

// learnRecord is where the finder comes to know a secret. The record has been opened.
func (f *File) learnRecord(r *form.Record) {
	known := &f.finder.Known
	known.learnMarked(inspect.Reveal(r.Value), true)
	for _, setting := range r.SecretConfig {
		known.learnConfig(inspect.Reveal(setting))
	}
	for _, field := range r.Fields {
		if field.Role == form.Settings {
			eachSecret(field.Value, known.learnConfig)
		}
	}
	if bytes.Contains(r.Piece.Text, []byte(`"`+secureKey+`"`)) {
		inspect.Reveal(r.Value).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
			if plaintext, ok := f.OpenSecure(n.Field(secureKey).Text()); ok {
				known.learnConfig(inspect.Reveal(codec.String(plaintext)))
			}
			return true
		})
	}
}

// OpenSecure decrypts a secure value of stack config, if that can be done.
func (f *File) OpenSecure(ciphertext string) (plaintext string, ok bool) {
	if !passphrase.LooksEncrypted(ciphertext) || ciphertext == passphrase.BlankCiphertext {
		return "", false
	}
	text, err := (&lazyKey{file: f}).Decrypt(ciphertext)
	return string(text), err == nil
}

// eachSecret calls f on each outermost secret, revealed.
func eachSecret(v codec.Value, f func(inspect.Node)) {
	inspect.Reveal(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		if n.IsSecret() {
			f(n)
		}
		return !n.IsSecret() && n.Value().ContainsSecret()
	})
}

// learnMarked notes each string that is directly wrapped as a secret. A string that is only
// inside a secret list or map is often public, such as the host beside a password.
func (k *Known) learnMarked(n inspect.Node, inStrings bool) {
	data := n.Data()
	switch data.Tag() {
	case inspect.Asset:
		if n.IsSecret() && stackref.Node.Refuses(data) == "" {
			k.texts.add(data.Field("text").Text())
			k.texts.add(data.Field("hash").Text())
		}
	case inspect.String, inspect.Bytes:
		text := data.Text()
		if n.IsSecret() {
			k.texts.add(text)
		}
		if inStrings && form.HoldsEnvelope(text) {
			k.learnMarked(decodeText(text, pvjson.Either), false)
		}
		return
	}
	for i := range data.Len() {
		k.learnMarked(data.Child(i), inStrings)
	}
}

// learnConfig notes every string in a secret setting, and in a string that is JSON text.
func (k *Known) learnConfig(setting inspect.Node) {
	eachText(setting, func(text string) {
		k.texts.add(text)
		eachText(decodeText(text, pvjson.RPC), k.texts.add)
	})
}

func eachText(n inspect.Node, f func(string)) {
	n.Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		if text := n.Data().Text(); text != "" {
			f(text)
		}
		return true
	})
}

// decodeText returns the value of JSON text, revealed, and null for any other text.
func decodeText(text string, spelling pvjson.Form) inspect.Node {
	v, _ := pvjson.Decode([]byte(text), spelling, codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {}))
	return inspect.Reveal(v)
}

// PrinterFor is [Finder.Printer] for printing only one part of a resource, which has been
// read from the file. It stays quick on a large encrypted state: there it makes the key only
// if a secret of the same resource has the length of a string in that part, and says so.
func (f *File) PrinterFor(part, resource codec.Value) (*render.Printer, error) {
	switch kind := part.Kind(); {
	case f.finder.output.ShowSecrets:
	case part.IsSecret() || kind == codec.KindNull || kind == codec.KindBool || kind == codec.KindNumber:
		// No text will be printed. A notice may quote a key, and then all is learned after all.
		f.learned = f.learned || len(f.Notices()) == 0 && f.IsLarge()
		return f.finder.output.Printer(&f.finder.Known), nil
	case f.Form.Is(form.NamesItsProvider) && f.IsLarge() && !f.ShowsSecrets():
		f.learnLookalikes(part, resource)
		f.learned = true
	}
	return f.finder.Printer()
}

func (f *File) learnLookalikes(part, resource codec.Value) {
	sizes := map[int]bool{}
	eachText(inspect.Of(part), func(text string) {
		if lint.IsCopyable(text) {
			quoted, _ := json.Marshal(text) // A string always marshals.
			sizes[len(quoted)] = true
		}
	})
	if len(sizes) > 0 && f.finder.Keys.canOpenAny() {
		f.finder.diagnostics.Warn("in a file this large, get masks only exact copies of the same resource's secrets; show masks all")
	}
	eachSecret(resource, func(n inspect.Node) {
		if size, ok := passphrase.PlaintextSize(n.Ciphertext()); ok && sizes[size] {
			opened, _ := f.Unseal(n.Value()) // As in learn, plain values need no key.
			n = inspect.Reveal(opened)
		}
		f.finder.Known.learnMarked(n, true)
	})
}
