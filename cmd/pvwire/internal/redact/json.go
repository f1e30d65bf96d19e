package redact

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
)

var readOptions = []codec.Option{codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {})}

func (r *redactor) json(text []byte) ([]byte, error) {
	whole, err := r.file.Whole(text)
	if err != nil {
		return nil, err
	}
	// The first scan is for the secrets outside property bags, whose copies the second masks.
	spans, err := r.scan(text, tree.Node(whole))
	if err != nil {
		return nil, err
	}
	for _, s := range spans {
		r.learn(s, text[s.start:s.end])
	}
	if spans, err = r.scan(text, tree.Node(whole)); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	done := 0
	for _, s := range spans {
		out.Write(text[done:s.start])
		out.Write(r.replacement(s, text[s.start:s.end]))
		done = s.end
	}
	out.Write(text[done:])
	return out.Bytes(), nil
}

func (r *redactor) learn(s span, original []byte) {
	switch s.kind {
	case spanEnvelope:
		n, _ := r.read(original)
		_, err := r.file.Unseal(codec.Value(n))
		r.fail(err)
	case spanSecure:
		r.Secrets++
		if key, err := r.file.Key(); err == nil {
			if plaintext, err := key.Decrypt(s.replacement); err == nil {
				r.secrets.AddConfig(string(plaintext))
				return
			}
		}
		if s.replacement != blankCiphertext {
			r.Sealed++
		}
	}
}

// read returns a value, and the form in which its secrets are spelled.
func (r *redactor) read(text []byte) (tree.Node, pvjson.Form) {
	v, err := jsontree.Decode(text, jsontree.Either, readOptions)
	r.fail(err)
	if r.file.Form == input.Fragment || r.file.Form == input.GRPCLog {
		if asRPC, _ := jsontree.Decode(text, jsontree.RPC, readOptions); tree.Identical(tree.Node(asRPC), tree.Node(v)) && asRPC.Equal(v) {
			return tree.Node(v), pvjson.RPC
		}
	}
	if r.file.Form == input.State {
		v, _ = jsontree.Decode(text, jsontree.State, readOptions) // It has the same syntax.
	}
	return tree.Node(v), pvjson.State
}

func (r *redactor) replacement(s span, original []byte) []byte {
	var n tree.Node
	form := pvjson.RPC
	switch s.kind {
	case spanSecure:
		n = tree.NewString(blankCiphertext)
	case spanText:
		if n = tree.NewString(strings.ToValidUTF8(s.replacement, "?")); !slices.Contains([]string{blankSalt, blankDataKey}, s.replacement) {
			r.Copies++
		}
	case spanBare:
		r.Secrets++
		n, _ = r.read(original)
		n = blank(n)
	default:
		var before tree.Node
		before, form = r.read(original)
		if n = r.value(before); n.Same(before) {
			return original
		}
	}
	text, err := pvjson.Encode(codec.Value(n), form, codec.RevealSecrets(), codec.DropDependencies())
	r.fail(err)
	return text
}
