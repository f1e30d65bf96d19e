package redact

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/sig"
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
		if err := cmp.Or(e.edit(record), r.printer.Err()); err != nil {
			return err
		}
		offset += size
	}
	if r.file.IsCutOff() {
		// The entry that breaks off is left out, since its secrets cannot be told.
		r.printer.Printf("\n")
		return nil
	}
	rest, err := io.ReadAll(text)
	if err == nil {
		r.copyGap(rest, 0)
	}
	return err
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// copyGap prints the text between two records, in which every string is a key. A plan has
// URNs there.
func (r *redactor) copyGap(gap []byte, index int) {
	if bytes.IndexByte(gap, '"') >= 0 {
		gap = quoted.ReplaceAllFunc(gap, func(raw []byte) []byte {
			key := unquote(raw)
			if masked := r.Key(key, index); masked != key {
				return quote(masked)
			}
			return raw
		})
	}
	r.printer.Verbatim(gap)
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

// recordEditor goes through a record's text beside its value, which has the marks that the
// text lacks.
type recordEditor struct {
	*redactor
	decoder jsontext.Decoder
	text    []byte
	// printed is how much of the text has been printed or replaced.
	printed int
	// keys are those of the maps around the current value. A list has an empty one.
	keys []string
	// keepText is set in a state's secrets provider, which is of no use with its type masked.
	keepText bool
}

func (e *recordEditor) edit(record *form.Record) error {
	e.text, e.printed, e.keys = record.Piece.Text, 0, e.keys[:0]
	for _, step := range record.Path.Steps() {
		e.keys = append(e.keys, step.Key)
	}
	e.keepText = e.file.Form.Is(form.NamesItsProvider) && slices.Contains(e.keys, "secrets_providers")
	e.decoder.Reset(bytes.NewBuffer(e.text), jsontext.AllowDuplicateNames(true))
	if e.value(inspect.Of(record.Value)); e.err == nil {
		e.printer.Verbatim(e.text[e.printed:])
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
	e.printer.Verbatim(e.text[e.printed : end-len(raw)])
	e.printer.Verbatim(replacement)
	e.printed = end
}

func (e *recordEditor) value(known inspect.Node) {
	switch kind := e.decoder.PeekKind(); {
	case e.err != nil:
		e.next()
	case known.IsSecret(), kind == '{' && known.Tag() != inspect.Map:
		e.envelope(known)
	case kind == '{' || kind == '[':
		e.container(known)
	case kind == '"':
		raw := e.next()
		text := unquote(raw)
		if e.keepText && secrets.MaterialAt(e.keys, text) == secrets.NoMaterial {
			return
		}
		if edited := e.Text(e.keys, text); edited != text {
			e.replace(raw, quote(edited))
		}
	default:
		e.next()
	}
}

func (e *recordEditor) container(known inspect.Node) {
	opening, _ := e.decoder.ReadToken()
	isMap := opening.Kind() == '{'
	for i := 0; e.decoder.PeekKind() != '}' && e.decoder.PeekKind() != ']'; i++ {
		key, child := "", known.Child(i)
		if isMap {
			raw := e.next()
			key = unquote(raw)
			child = known.Field(key)
			if masked := e.Key(key, i); masked != key {
				e.replace(raw, quote(masked))
			}
		}
		e.keys = append(e.keys, key)
		e.value(child)
		e.keys = e.keys[:len(e.keys)-1]
	}
	_, _ = e.decoder.ReadToken()
}

var readOptions = []codec.Option{codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {})}

// envelope rewrites an envelope, or a secret that has none, such as config in a gRPC log.
func (e *recordEditor) envelope(known inspect.Node) {
	raw := e.next()
	before, err := pvjson.Decode(raw, e.file.Form.Spelling, readOptions...)
	e.fail(err)
	var after codec.Value
	if known.IsSecret() && !before.IsSecret() {
		e.Secrets++
		after = blank(inspect.Reveal(before)).Value()
	} else {
		after = e.Value(before)
		// A float's envelope is read as a number, so whatever else it holds was not looked at.
		hidesMore := before.Kind() == codec.KindNumber && bytes.Count(raw, []byte(sig.Key)) > 1
		if inspect.Of(after).Same(inspect.Of(before)) && !hidesMore {
			return
		}
	}
	text, err := pvjson.Encode(after, e.spellingOf(raw, before), codec.RevealSecrets(), codec.DropDependencies())
	e.fail(err)
	e.replace(raw, text)
}

// spellingOf returns the form in which an envelope's secrets are spelled.
func (e *recordEditor) spellingOf(raw []byte, v codec.Value) pvjson.Form {
	if !e.file.Form.Is(form.SpellsRPC) {
		return pvjson.State
	}
	if asRPC, _ := pvjson.Decode(raw, pvjson.RPC, readOptions...); asRPC.Equal(v) {
		return pvjson.RPC
	}
	return pvjson.State
}
