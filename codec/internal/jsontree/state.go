package jsontree

import (
	"errors"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// MaxSecretNesting bounds secrets in secrets, each of which is parsed again. The
// engine's escaping doubles with every level, so no real file comes near it.
const MaxSecretNesting = 32

// stateEnvelope turns the envelopes that differ in the state form into those of
// the RPC form.
func (r *Reader) stateEnvelope(n tree.Node, signature string, level int) tree.Node {
	switch signature {
	case sig.Secret:
		return r.secret(n, level)
	case sig.Float:
		bits, err := strconv.ParseUint(n.TextField("value"), 16, 64)
		if err != nil {
			return tree.NewMalformed(n, `the "value" of a float is not 64 bits in hex`)
		}
		return tree.NewNumber(math.Float64frombits(bits))
	case sig.Output:
		if r.form == State {
			return tree.NewMalformed(n, "an output value belongs in the RPC form, not in state")
		}
	case sig.Reference:
		if id, _ := n.Field("id"); id.Tag() == tree.Map {
			return tree.Classify(withLegacyID(n, id))
		} else if id.Tag() == tree.Unknown && r.form == State {
			return tree.NewMalformed(n, `in state, the unknown "id" of a reference is an empty string`)
		}
	}
	return tree.Classify(n)
}

// withLegacyID reads the {"V": ...} that old engines wrote for an ID.
func withLegacyID(ref, legacy tree.Node) tree.Node {
	id, _ := legacy.Field("V")
	if id.Tag() == tree.Map {
		id = tree.NewString("")
	}
	return tree.Rebuild(ref, func(i int, field tree.Node) (tree.Node, bool) {
		if ref.Entries()[i].Key() != "id" {
			return field, false
		}
		return id, id.Tag() == tree.Null
	})
}

func (r *Reader) secret(n tree.Node, level int) tree.Node {
	plaintext, _ := n.Field("plaintext")
	ciphertext, _ := n.Field("ciphertext")
	_, hasValue := n.Field("value")
	text := plaintext
	if text.Tag() == tree.Null {
		text = ciphertext
	}
	switch {
	case hasValue && text.Tag() == tree.Null && r.form == Either:
		return tree.Classify(n)
	case hasValue || text.Tag() != tree.String || text.Len() == 0 || plaintext.Tag() != tree.Null && ciphertext.Tag() != tree.Null:
		return tree.NewMalformed(n, `a secret in state needs text in exactly one of "plaintext" and "ciphertext", and no "value"`)
	case plaintext.Tag() == tree.Null && r.secrets == 0:
		return tree.NewSealed(n)
	}
	// Inside another secret, "ciphertext" is not encrypted again.
	if contents, ok := simpleString(text.Raw()); ok && r.secrets < MaxSecretNesting {
		return r.opened(n, r.text(contents))
	}
	return r.Open(n, []byte(text.Raw()), level)
}

// simpleString reads the commonest plaintext, a string with no escapes, from UTF-8 text.
func simpleString(text string) (string, bool) {
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return "", false
	}
	text = text[1 : len(text)-1]
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '"' || c == '\\' {
			return "", false
		}
	}
	return text, true
}

// Open returns the open secret for a state file's envelope and its plaintext.
func (r *Reader) Open(envelope tree.Node, plaintext []byte, level int) tree.Node {
	if r.secrets == MaxSecretNesting {
		return tree.NewInvalid(&tree.Reason{Cause: codec.ErrTooDeep, Detail: "secrets are nested more than 32 deep"})
	}
	// A long text is most likely no simple string, and is then not copied.
	if len(plaintext) < 256 && r.secrets == 0 && utf8.Valid(plaintext) {
		if contents, ok := simpleString(string(plaintext)); ok {
			return r.opened(envelope, r.text(contents))
		}
	}
	if r.secrets == len(r.inner) {
		r.inner = append(r.inner, ScanBytes(nil))
	}
	s, mark := r.inner[r.secrets], r.builder.Mark()
	s.reset(plaintext)
	r.secrets++
	value, err := r.value(s, level)
	r.secrets--
	if err == nil {
		err = s.End()
	}
	r.builder.Drop(mark)
	switch {
	case errors.Is(err, codec.ErrTooDeep):
		return tree.NewInvalid(&tree.Reason{Cause: codec.ErrTooDeep, Detail: "the secret is nested deeper than the limit"})
	case err != nil:
		return tree.NewMalformed(envelope, "the plaintext of a secret is not JSON")
	}
	return r.opened(envelope, value)
}

// opened returns a state file's envelope with a value in place of its text.
func (r *Reader) opened(envelope, value tree.Node) tree.Node {
	mark := r.builder.Mark()
	for _, e := range envelope.Entries() {
		if e.Key() != "plaintext" && e.Key() != "ciphertext" {
			r.builder.PushEntry(e.Key(), e.Value)
		}
	}
	r.builder.PushEntry("value", value)
	n, _ := r.builder.Map(mark)
	return tree.Classify(n)
}
