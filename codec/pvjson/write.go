package pvjson

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// writer turns a tree into JSON text. For the state form, fitState comes first.
type writer struct {
	form     Form
	settings *settings.Settings
	reveal   bool
	// secretField is the key under which the state form has a secret's JSON.
	secretField string
	// secrets counts the open secrets around the cursor.
	secrets int
	cursor  visit.Cursor
	err     error
}

func (w *writer) write(v codec.Value) ([]byte, error) {
	n := tree.Node(v)
	if w.form == State && w.reveal {
		if err := checkEscapes(n, w.settings); err != nil {
			return nil, err
		}
	}
	text := w.value(make([]byte, 0, n.Size()), n)
	if w.err != nil {
		return nil, w.err
	}
	return text, nil
}

func (w *writer) fail(cause error, detail string) {
	if w.err == nil {
		w.err = w.cursor.Error(cause, detail)
	}
}

func (w *writer) value(b []byte, n tree.Node) []byte {
	if n.IsSecret() && n.Data().Tag() != tree.Sealed && !w.reveal {
		w.fail(codec.ErrSecret, "the secret would be written in the clear; seal it first, or give the option RevealSecrets")
	}
	if w.err != nil {
		return b
	}
	switch n.Tag() {
	case tree.Null:
		return append(b, "null"...)
	case tree.Bool:
		return strconv.AppendBool(b, n.Bool())
	case tree.Number:
		return w.number(b, n.Float())
	case tree.String:
		return quote(b, n.Raw())
	case tree.Unknown:
		if w.form == State {
			return quote(b, sig.Unknown)
		}
		return quote(b, n.Raw())
	case tree.Bytes:
		// In state the typed sentinels are ordinary strings.
		if text, _ := n.Text(); w.form == State && text != sig.Unknown && utf8.ValidString(text) {
			return quote(b, text)
		}
	case tree.Secret:
		if w.form == State {
			return w.container(b, w.stateSecret(n))
		}
	case tree.Sealed:
		if w.form == RPC || w.secrets > 0 {
			w.fail(codec.ErrSealed, "a secret that is still encrypted cannot stand in the RPC form or inside another secret; open it with Unseal")
		}
		if n.IsSealedText() {
			w.fail(codec.ErrSealed, "config is encrypted differently from state; open the secret with Unseal, and seal it again")
		}
	}
	return w.container(b, n)
}

func (w *writer) container(b []byte, n tree.Node) []byte {
	open, end := byte('{'), byte('}')
	if n.Tag() == tree.List {
		open, end = '[', ']'
	}
	b = append(b, open)
	for i := range n.Len() {
		if i > 0 {
			b = append(b, ',')
		}
		if open == '{' {
			b = append(quote(b, n.Entries()[i].Key()), ':')
		}
		if n.Tag() == tree.Output && !n.IsSecret() && n.Entries()[i].Key() == "value" {
			b = w.value(b, n.Child(i))
			continue
		}
		w.cursor.Enter(n, i, false)
		b = w.value(b, n.Child(i))
		w.cursor.Leave()
	}
	return append(b, end)
}

func (w *writer) number(b []byte, f float64) []byte {
	switch {
	case !math.IsNaN(f) && !math.IsInf(f, 0):
		return decimal.Append(b, f)
	case w.form == RPC:
		w.fail(codec.ErrNumber, "JSON in the RPC form cannot hold NaN or an infinity; the state form and protobuf can")
	}
	return fmt.Appendf(b, `{"%s":"%s","value":"%016x"}`, sig.Key, sig.Float, math.Float64bits(f))
}

// stateSecret returns the fields of an open secret in the state form.
func (w *writer) stateSecret(n tree.Node) tree.Node {
	return tree.NewSealed(w.stateFields(n, w.secretField, string(w.plaintext(n))))
}

// plaintext returns the JSON text of what a secret envelope holds.
func (w *writer) plaintext(n tree.Node) []byte {
	w.secrets++
	w.cursor.Enter(n, 0, true)
	text := w.value(nil, n.Inner())
	w.cursor.Leave()
	w.secrets--
	return text
}

// stateFields returns a secret envelope's fields with text in place of its value.
func (w *writer) stateFields(n tree.Node, key, text string) tree.Node {
	fields := []tree.Entry{tree.NewEntry(key, tree.NewString(text))}
	for _, e := range n.Entries() {
		switch e.Key() {
		case "value":
		case "plaintext", "ciphertext":
			w.fail(codec.ErrMalformed, "the secret has an extra field that the state form needs for itself")
		default:
			fields = append(fields, e)
		}
	}
	return tree.NewMap(fields...)
}

func quote(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // Strings in a tree are UTF-8.
	return b
}
