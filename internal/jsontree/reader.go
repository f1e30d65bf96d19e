package jsontree

import (
	"fmt"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/decimal"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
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
		builder: tree.NewBuilder(size / 9), form: form, options: options, settings: settings.Of(options),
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
	r := NewReader(form, len(text), options)
	defer r.Release()
	if len(text) > MaxFileSize {
		return codec.Value{}, ErrFileTooLarge
	}
	s := ScanBytes(text)
	defer s.release()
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
	if r.settings.OnLoss != nil {
		n = r.round(new(visit.Cursor), n, at)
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
func (r *Reader) round(c *visit.Cursor, n tree.Node, at codec.Path) tree.Node {
	switch {
	case !n.Has(tree.HasInvalid):
		return n
	case n.Len() == 0 && n.Reason().Cause == codec.ErrNumber: //nolint:errorlint // Set in number, unwrapped.
		r.settings.OnLoss(Under(at, c.Error(codec.ErrNumber, n.Reason().Detail)))
		return tree.NewNumber(n.Reason().Nearest)
	}
	return tree.MapChildren(n, func(i int, child tree.Node) tree.Node {
		c.Enter(n, i, false)
		defer c.Leave()
		return r.round(c, child, at)
	})
}

func (r *Reader) value(s *Scanner, level int) (tree.Node, error) {
	if kind := s.Peek(); kind == '{' || kind == '[' {
		if level >= r.settings.MaxDepth {
			return tree.Node{}, s.fail(codec.ErrTooDeep, fmt.Sprintf("nested deeper than the limit of %d levels", r.settings.MaxDepth))
		}
		if err := s.delimiter(); err != nil {
			return tree.Node{}, err
		}
		if kind == '{' {
			return r.object(s, level+1)
		}
		return r.array(s, level+1)
	}
	raw, err := s.Raw()
	if err != nil {
		return tree.Node{}, err
	}
	switch raw[0] {
	case '"':
		return r.text(r.keep(s.unquote(raw))), nil
	case 't', 'f':
		return tree.NewBool(raw[0] == 't'), nil
	case 'n':
		return tree.Node{}, nil
	}
	return number(raw), nil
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
	mark := r.builder.Mark()
	for s.Peek() != ']' {
		item, err := r.value(s, level)
		if err != nil {
			return item, err
		}
		r.builder.Push(item)
	}
	return r.builder.List(mark), s.delimiter()
}

func (r *Reader) object(s *Scanner, level int) (tree.Node, error) {
	mark := r.builder.Mark()
	for s.Peek() != '}' {
		raw, err := s.Raw()
		if err != nil {
			return tree.Node{}, err
		}
		key := r.keep(s.unquote(raw))
		value, err := r.value(s, level)
		if err != nil {
			return value, err
		}
		r.builder.PushEntry(key, value)
	}
	n, repeated := r.builder.Map(mark)
	if repeated {
		return n, s.fail(codec.ErrSyntax, "invalid JSON: a key is repeated in the object that ends")
	}
	if err := s.delimiter(); err != nil {
		return n, err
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
