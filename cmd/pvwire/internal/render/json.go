package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON prints a result as indented JSON.
func (p *Printer) JSON(result any) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return p.JSONText(text)
}

// JSONText prints compact JSON text, indented.
func (p *Printer) JSONText(text []byte) error { return p.indent(p.encoder(), text) }

// JSONList is a result whose items are printed as they come.
type JSONList struct {
	printer *Printer
	encoder *jsontext.Encoder
	closing []jsontext.Token
	err     error
}

// JSONList starts a list. With a key, the list stands under it in an object.
func (p *Printer) JSONList(key string) *JSONList {
	list := &JSONList{printer: p, encoder: p.encoder(), closing: []jsontext.Token{jsontext.EndArray}}
	if key != "" {
		list.write(jsontext.BeginObject, jsontext.String(key))
		list.closing = append(list.closing, jsontext.EndObject)
	}
	list.write(jsontext.BeginArray)
	return list
}

// JSONListAfter starts an object with the members of head, and then a list under a key.
func (p *Printer) JSONListAfter(head any, key string) *JSONList {
	return (&JSONList{printer: p, encoder: p.encoder()}).ListAfter(head, key)
}

// ListAfter adds an item as [Printer.JSONListAfter] starts one. The item's list must be
// ended before the next item is added.
func (l *JSONList) ListAfter(head any, key string) *JSONList {
	inner := &JSONList{printer: l.printer, encoder: l.encoder, closing: []jsontext.Token{jsontext.EndArray, jsontext.EndObject}}
	text, err := json.Marshal(head)
	inner.err = cmp.Or(l.err, err)
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for inner.err == nil && (decoder.StackDepth() != 1 || decoder.PeekKind() != '}') {
		var token jsontext.Token
		token, inner.err = decoder.ReadToken()
		inner.write(token)
	}
	inner.write(jsontext.String(key), jsontext.BeginArray)
	return inner
}

func (l *JSONList) write(tokens ...jsontext.Token) {
	for _, token := range tokens {
		if l.err == nil {
			l.err = l.encoder.WriteToken(token)
		}
	}
}

// Add prints one item. It returns false after an error, which End reports.
func (l *JSONList) Add(item any) bool {
	var text []byte
	if l.err == nil {
		text, l.err = json.Marshal(item)
	}
	if l.err == nil {
		l.err = l.printer.indent(l.encoder, text)
	}
	return l.err == nil
}

// End closes the list.
func (l *JSONList) End() error {
	l.write(l.closing...)
	return cmp.Or(l.printer.Err(), l.err)
}

// EndWith closes a list that has a key, and puts one more member after it.
func (l *JSONList) EndWith(key string, member any) error {
	l.write(jsontext.EndArray, jsontext.String(key))
	l.Add(member)
	l.closing = l.closing[1:]
	return l.End()
}

// encoder writes whole tokens, so it never splits a character. It also undoes the
// escaping of <, > and & that encoding/json does.
func (p *Printer) encoder() *jsontext.Encoder {
	return jsontext.NewEncoder(writerFunc(func(text []byte) (int, error) {
		p.Verbatim(text)
		return len(text), p.Err()
	}), jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true))
}

// indent goes token by token through all but short text, because indenting a deep value
// can make it a thousand times as long.
func (p *Printer) indent(encoder *jsontext.Encoder, text []byte) (err error) {
	const short = 4 << 10
	if len(text) <= short {
		err = encoder.WriteValue(text)
	} else {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
		for err == nil {
			var token jsontext.Token
			if token, err = decoder.ReadToken(); err == nil {
				err = encoder.WriteToken(token)
			}
		}
	}
	if p.Err() != nil || err == nil || errors.Is(err, io.EOF) {
		return p.Err()
	}
	// The library's errors quote the text.
	return errors.New("the result is nested too deep for JSON")
}
