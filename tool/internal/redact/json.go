package redact

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// copyJSON prints each record redacted, and takes what lies between them from a second
// reading of the text.
func (r *redactor) copyJSON(text io.Reader) error {
	var offset int64
	var stretch bytes.Buffer
	e := recordEditor{redactor: r}
	for record, err := range r.file.Records(nil) {
		if err != nil {
			return err
		}
		piece := record.Piece
		if len(piece.Text) == 0 {
			continue
		}
		stretch.Reset()
		size := piece.Offset - offset + int64(len(piece.Text))
		if _, err := io.CopyN(&stretch, text, size); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		gap, isSame := bytes.CutSuffix(stretch.Bytes(), piece.Text)
		if !isSame {
			return source.ErrChanged
		}
		r.copyGap(gap, record.Index)
		if err := cmp.Or(e.edit(record), r.err); err != nil {
			return err
		}
		offset += size
	}
	rest, err := io.ReadAll(text)
	if r.file.IsCutOff() {
		// The incomplete last entry is left out, because it cannot be decoded to find its secrets.
		rest = rest[:len(rest)-len(bytes.TrimLeft(rest, " \t\r\n"))]
	}
	if err == nil {
		r.copyGap(rest, 0)
	}
	return cmp.Or(err, r.err)
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// copyGap prints the text between two records, in which every string is a key. A plan has
// URNs there.
func (r *redactor) copyGap(gap []byte, index int) {
	if bytes.IndexByte(gap, '"') >= 0 {
		gap = quoted.ReplaceAllFunc(gap, func(raw []byte) []byte {
			key := unquote(raw)
			if masked := r.known.Key(key, index); masked != key && !memberName.MatchString(key) {
				return quote(masked)
			}
			return raw
		})
	}
	r.write(gap)
}

func unquote(raw []byte) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return string(raw[1 : len(raw)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // The text has been read as JSON before.
	return string(text)
}

func quote(text string) []byte {
	raw, _ := jsontext.AppendQuote(nil, text) // The text is UTF-8.
	return raw
}

// recordEditor makes the changes of a record in its text.
type recordEditor struct {
	*redactor
	decoder jsontext.Decoder
	input   bytes.Buffer
	text    []byte
	// printed is how much of the text has been printed or replaced.
	printed int
	// spelled caches the last value that was written, because the next is usually the same.
	spelled struct {
		value    inspect.Node
		spelling pvjson.Form
		text     []byte
	}
}

func (e *recordEditor) edit(record *form.Record) error {
	e.text, e.printed = record.Piece.Text, 0
	e.mayHaveFloats = bytes.Contains(e.text, []byte(sig.Float))
	e.at.start(record)
	if record.IsText {
		e.known.GuessIn(string(e.text))
		e.write(e.plainText(string(e.text), record.Piece.Line))
		return e.err
	}
	n := inspect.Reveal(record.Value)
	if c := e.known.Hide(lastKey(e.at.keys()), n, e.redactor); c != nil && record.HasLoggedValues() {
		var err error
		e.text, err = record.Respell(c.Apply(n).Value())
		e.fail(err)
	} else if c != nil {
		e.input = *bytes.NewBuffer(e.text)
		e.decoder.Reset(&e.input, jsontext.AllowDuplicateNames(true))
		e.value(c, true)
	}
	if e.standIns != nil && e.standIns.count() > mostStandIns {
		e.fail(errTooManyStandIns)
	}
	if e.err == nil {
		e.write(e.text[e.printed:])
	}
	return e.err
}

// next reads a whole value or a key. The record has been decoded, so its text is valid.
func (e *recordEditor) next() []byte {
	raw, _ := e.decoder.ReadValue()
	return raw
}

// replace prints other text in place of what next has just read.
func (e *recordEditor) replace(raw, replacement []byte) {
	if e.err != nil {
		return
	}
	end := int(e.decoder.InputOffset())
	e.write(e.text[e.printed : end-len(raw)])
	e.write(replacement)
	e.printed = end
}

// value applies a change to the next value. After the last change of a record it stops reading.
func (e *recordEditor) value(c *secrets.Change, isLast bool) {
	switch {
	case c != nil && c.Parts == nil:
		raw := e.next()
		e.replace(raw, e.spell(c.Value, raw))
	case c != nil:
		e.container(c.Parts, isLast)
	default:
		e.next()
	}
}

func (e *recordEditor) container(parts []secrets.PartChange, isLast bool) {
	opening, _ := e.decoder.ReadToken()
	isMap, left := opening.Kind() == '{', len(parts)
	for i := 0; e.decoder.PeekKind() != '}' && e.decoder.PeekKind() != ']'; i++ {
		var raw []byte
		at := len(parts) - left
		isChanged := left > 0 && parts[at].Position == i
		if isMap {
			raw = e.next()
			at, isChanged = slices.BinarySearchFunc(parts, unquote(raw), func(p secrets.PartChange, key string) int { return cmp.Compare(p.OldKey, key) })
		}
		if !isChanged {
			e.next()
			continue
		}
		if left--; parts[at].NewKey != parts[at].OldKey {
			e.replace(raw, quote(parts[at].NewKey))
		}
		if e.value(parts[at].Change, isLast && left == 0); isLast && left == 0 {
			return
		}
	}
	if _, _ = e.decoder.ReadToken(); left > 0 {
		e.fail(errors.New("a value to redact was not found in the text"))
	}
}

// spell returns the text of a value that takes the place of other text.
func (e *recordEditor) spell(n inspect.Node, old []byte) []byte {
	// A secret that had no envelope, such as config in a gRPC log, gets none.
	if n.Tag() == inspect.Secret && (old[0] != '{' || !bytes.Contains(old, []byte(sig.Secret))) {
		n = n.Reveal().Inner()
	}
	switch n.Tag() {
	case inspect.String:
		return quote(n.Text())
	case inspect.Number:
		// A float's envelope stays as it is spelled, unless it has extra fields.
		if before, err := pvjson.Decode(old, e.file.Form.Spelling, readOptions...); err == nil && before.Equal(n.Value()) && bytes.Count(old, []byte(":")) <= 2 {
			return old
		}
	}
	spelling := e.spellingOf(old)
	if e.spelled.text == nil || !n.Same(e.spelled.value) || spelling != e.spelled.spelling {
		text, err := pvjson.Encode(n.Value(), spelling, codec.RevealSecrets(), codec.DropDependencies())
		e.fail(err)
		e.spelled.value, e.spelled.spelling, e.spelled.text = n, spelling, text
	}
	return e.spelled.text
}

var readOptions = []codec.Option{codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {})}

// spellingOf returns the form in which the envelopes in some text are spelled.
func (e *recordEditor) spellingOf(old []byte) pvjson.Form {
	if !e.file.Form.Is(form.SpellsRPC) {
		return pvjson.State
	}
	if !bytes.Contains(old, []byte("text")) && !e.mayHaveFloats {
		return pvjson.RPC
	}
	asRPC, _ := pvjson.Decode(old, pvjson.RPC, readOptions...)
	if asEither, _ := pvjson.Decode(old, pvjson.Either, readOptions...); asRPC.Equal(asEither) {
		return pvjson.RPC
	}
	return pvjson.State
}
