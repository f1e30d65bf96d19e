package codec

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

const unknownMask = "[unknown]"

// String returns the data on one line, like JSON, with [secret.Mask] for a secret and
// [unknown] for an unknown. It is for people: use package pvjson for text that reads back.
func (v Value) String() string { return string(printer{}.value(nil, v.node())) }

// Format writes [Value.String] for every verb.
func (v Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, v.String()) }

// LogValue gives slog [Value.String].
func (v Value) LogValue() slog.Value { return slog.StringValue(v.String()) }

// MarshalJSON writes the data as plain JSON, for people and logs. A secret becomes the
// string [secret.Mask]. Unknowns, NaN and infinities become the strings "[unknown]", "NaN"
// and "±Inf", bytes become b"<base64>", and an asset, archive or reference is an
// object under that word.
func (v Value) MarshalJSON() ([]byte, error) { return printer{json: true}.value(nil, v.node()), nil }

type printer struct{ json bool }

func (p printer) value(b []byte, n tree.Node) []byte {
	if n.IsSecret() {
		return p.word(b, secret.Mask)
	}
	switch n = n.Data(); n.Tag() {
	case tree.Null:
		return append(b, "null"...)
	case tree.Bool:
		return strconv.AppendBool(b, n.Bool())
	case tree.Number:
		if f := n.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return p.word(b, strconv.FormatFloat(f, 'g', -1, 64))
		}
		return decimal.Append(b, n.Float())
	case tree.String, tree.Bytes:
		text, _ := n.Text()
		return p.text(b, text)
	case tree.Unknown:
		return p.word(b, unknownMask)
	case tree.List:
		b = append(b, '[')
		for i, item := range n.Items() {
			b = p.value(p.comma(b, i), item)
		}
		return append(b, ']')
	case tree.Map:
		return p.entries(b, n.Entries())
	}
	return p.entries(b, []tree.Entry{tree.NewEntry(Value(n).Kind().String(), envelopeFields(n))})
}

func envelopeFields(n tree.Node) tree.Node {
	var fields []tree.Entry
	for _, e := range n.Entries() {
		if e.Key() != sig.Key {
			fields = append(fields, e)
		}
	}
	return tree.NewMap(fields...)
}

func (p printer) entries(b []byte, entries []tree.Entry) []byte {
	b = append(b, '{')
	for i, e := range entries {
		b = append(p.text(p.comma(b, i), e.Key()), ':')
		b = p.value(p.space(b), e.Value)
	}
	return append(b, '}')
}

func (p printer) comma(b []byte, i int) []byte {
	if i == 0 {
		return b
	}
	return p.space(append(b, ','))
}

func (p printer) space(b []byte) []byte {
	if p.json {
		return b
	}
	return append(b, ' ')
}

func (p printer) word(b []byte, word string) []byte {
	if p.json {
		return p.text(b, word)
	}
	return append(b, word...)
}

func (p printer) text(b []byte, s string) []byte {
	if !p.json {
		return strconv.AppendQuote(b, s)
	}
	if !utf8.ValidString(s) {
		s = `b"` + base64.StdEncoding.EncodeToString([]byte(s)) + `"`
	}
	quoted, _ := json.Marshal(s) // A string always marshals.
	return append(b, quoted...)
}
