package jsontree

import (
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// Form says by which rules envelopes are read.
type Form uint8

// The forms.
const (
	RPC Form = 1 << iota
	State
	// Either takes the envelopes of both, for text of unknown origin.
	Either = RPC | State
)

// Reader turns JSON values into trees. Release it after use.
type Reader struct {
	builder  *tree.Builder
	form     Form
	options  []codec.Option
	settings *settings.Settings
	// strings holds the text of many strings in one allocation.
	strings   strings.Builder
	chunkSize int
	// inner holds a scanner for each level of secret, whose plaintext is JSON again.
	inner   []*Scanner
	secrets int
}

const maxStringChunk = 32 << 10

// NewReader returns a Reader for about that many bytes of text.
func NewReader(form Form, size int, options []codec.Option) *Reader {
	return &Reader{
		builder: tree.NewBuilder(size/28 + min(size/13, 80)), form: form, options: options, settings: settings.Of(options),
		chunkSize: min(size, maxStringChunk),
	}
}

// Release frees the Reader's scratch space.
func (r *Reader) Release() {
	r.builder.Release()
	for _, s := range r.inner {
		s.release()
	}
}

// Decode reads text that holds exactly one value.
func Decode(text []byte, form Form, options []codec.Option) (codec.Value, error) {
	return Piece{Text: text, Line: 1, Column: 1}.Decode(form, options)
}

// Decode reads the piece's value. A syntax error has its place in the whole text.
func (p Piece) Decode(form Form, options []codec.Option) (codec.Value, error) {
	text := p.Text
	r := NewReader(form, len(text), options)
	defer r.Release()
	if len(text) > MaxFileSize {
		return codec.Value{}, ErrFileTooLarge
	}
	s := ScanBytes(text)
	defer s.release()
	s.source.lines, s.source.lineStart = max(p.Line, 1)-1, int64(1-max(p.Column, 1))
	s.lasting, r.chunkSize = string(text), len(text)/16
	n, err := r.Read(s)
	if err == nil {
		err = s.End()
	}
	if err != nil {
		return codec.Value{}, err
	}
	return r.Check(n, codec.Path{})
}

// Read reads the next value. Its error means that the text cannot be read on; the
// faults of the value itself are left for [Reader.Check].
func (r *Reader) Read(s *Scanner) (tree.Node, error) {
	r.builder.Separate()
	return r.value(s, 0)
}

// Check applies the options and limits to what was read, which stands at a path.
func (r *Reader) Check(n tree.Node, at codec.Path) (codec.Value, error) {
	if r.settings.OnLoss != nil && n.Has(tree.HasInvalid) {
		n = r.round(&visit.Cursor{Start: at}, n)
	}
	v, err := codec.ValueOf(codec.Value(n), r.options...)
	if err == nil && !r.settings.Lenient {
		err = v.Err()
	}
	if err != nil {
		return codec.Value{}, Under(at, err)
	}
	return v, nil
}

// Under puts a path before that of a *codec.Error.
func Under(at codec.Path, err error) error {
	if all := codec.Errors(err); len(all) == 1 && at.Len() > 0 {
		return &codec.Error{Path: at.Join(all[0].Path), Err: all[0].Err, Detail: all[0].Detail}
	}
	return err
}

// round reports each number that a double cannot hold, and puts the nearest one in its place.
func (r *Reader) round(c *visit.Cursor, n tree.Node) tree.Node {
	switch {
	case !n.Has(tree.HasInvalid):
		return n
	case n.Len() == 0 && n.Reason().Cause == codec.ErrNumber: //nolint:errorlint // Set in number, unwrapped.
		r.settings.OnLoss(c.Error(codec.ErrNumber, n.Reason().Detail))
		return tree.NewNumber(n.Reason().Nearest)
	}
	return tree.MapChildren(n, func(i int, child tree.Node) tree.Node {
		c.Enter(n, i, false)
		defer c.Leave()
		return r.round(c, child)
	})
}

func (r *Reader) value(s *Scanner, level int) (tree.Node, error) {
	n, _, err := r.valueOrEnd(s, level)
	return n, err
}

// valueOrEnd reads a value, or the bracket that ends a list.
func (r *Reader) valueOrEnd(s *Scanner, level int) (n tree.Node, isEnd bool, err error) {
	kind, start, end, err := s.token()
	switch kind {
	case '"':
		n = r.text(r.string(s, start, end))
	case '0':
		n = number(s.source.between(start, end))
	case 't', 'f':
		n = tree.NewBool(kind == 't')
	case '{':
		n, err = r.object(s, level+1)
	case '[':
		n, err = r.array(s, level+1)
	}
	return n, kind == ']', err
}

func (r *Reader) tooDeep(s *Scanner) error {
	return s.fail(codec.ErrTooDeep, fmt.Sprintf("nested deeper than the limit of %d levels", r.settings.MaxDepth))
}

func (r *Reader) string(s *Scanner, start, end int) string {
	switch {
	case s.hasEscape(start, end):
		return r.keep(s.unquote(s.source.between(start, end)))
	case s.lasting != "":
		return s.lasting[start+1 : end-1]
	}
	return r.keep(s.source.between(start+1, end-1))
}

func number(raw []byte) tree.Node {
	f, exact := decimal.Parse(raw)
	if !exact {
		return tree.NewInvalid(&tree.Reason{Cause: codec.ErrNumber, Detail: "a double cannot hold this number exactly", Nearest: f})
	}
	return tree.NewNumber(f)
}

func (r *Reader) text(s string) tree.Node {
	n := tree.FromWire(s)
	if n.Tag() == tree.Unknown && r.form == State && s != sig.Unknown {
		return tree.NewString(s)
	}
	return n
}

// keep returns a lasting copy of text.
func (r *Reader) keep(text []byte) string {
	if r.strings.Cap()-r.strings.Len() < len(text) {
		if len(text) > maxStringChunk/8 {
			return string(text)
		}
		r.strings = strings.Builder{}
		r.strings.Grow(max(r.chunkSize, len(text)))
		r.chunkSize = min(2*r.chunkSize, maxStringChunk)
	}
	start := r.strings.Len()
	r.strings.Write(text)
	return r.strings.String()[start:]
}

func (r *Reader) array(s *Scanner, level int) (tree.Node, error) {
	if level > r.settings.MaxDepth {
		return tree.Node{}, r.tooDeep(s)
	}
	for mark := r.builder.Mark(); ; {
		item, isEnd, err := r.valueOrEnd(s, level)
		switch {
		case err != nil:
			return item, err
		case isEnd:
			return r.builder.List(mark), nil
		}
		r.builder.Push(item)
	}
}

func (r *Reader) object(s *Scanner, level int) (tree.Node, error) {
	if level > r.settings.MaxDepth {
		return tree.Node{}, r.tooDeep(s)
	}
	mark := r.builder.Mark()
	for {
		kind, start, end, err := s.token()
		if err != nil {
			return tree.Node{}, err
		}
		if kind == '}' {
			break
		}
		key := r.string(s, start, end)
		value, _, err := r.valueOrEnd(s, level)
		if err != nil {
			return value, err
		}
		r.builder.PushEntry(key, value)
	}
	n, repeated := r.builder.Map(mark)
	if repeated {
		return n, s.fail(codec.ErrSyntax, "invalid JSON: a key is repeated in the object that ends")
	}
	signature, isEnvelope := n.Signature()
	switch {
	case !isEnvelope:
		return n, nil
	case r.form == RPC:
		return tree.Classify(n), nil
	}
	return r.stateEnvelope(n, signature, level), nil
}
