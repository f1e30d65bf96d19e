// Package jsontree reads JSON text into trees, whole or as a stream. It is the
// one place where the rules of the state form are read.
package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec"
)

// MaxFileSize is how much of a stream is read.
const MaxFileSize = 1 << 30

// ErrFileTooLarge is the error past [MaxFileSize].
var ErrFileTooLarge = &codec.Error{Err: codec.ErrTooLarge, Detail: "the file is larger than the limit of 1 GiB"}

// Scanner reads the tokens of JSON text. Its errors have a line and column, and
// quote nothing.
type Scanner struct {
	dec    *jsontext.Decoder
	source *source
	// jsontext reads a bytes.Buffer in place.
	inMemory bytes.Buffer
	// unquoted is scratch space for a string that has escapes.
	unquoted []byte
	// unescapedEnd is the offset of the next backslash after the last string, or less.
	unescapedEnd int
	// lasting, if it is set, is a copy of all the text, from which strings are sliced.
	lasting string
	// keys holds a hash of each key of the objects that Object is in.
	keys []uint64
	// truncated says that the last error was the text breaking off.
	truncated bool
}

// Repeated keys are found while sorting, which is much quicker than jsontext's check.
var tokenOptions = jsontext.AllowDuplicateNames(true)

// NewScanner reads a stream.
func NewScanner(r io.Reader) *Scanner {
	s := &Scanner{source: &source{reader: r}}
	s.dec = jsontext.NewDecoder(s.source, tokenOptions)
	s.source.consumed = s.dec.InputOffset
	return s
}

// ScanBytes reads text in memory, without copying it.
func ScanBytes(text []byte) *Scanner {
	s := byteScanners.Get().(*Scanner)
	s.reset(text)
	return s
}

var byteScanners = sync.Pool{New: func() any { return &Scanner{dec: new(jsontext.Decoder), source: new(source)} }}

// release gives back a Scanner from ScanBytes, with nothing of the text left in it.
func (s *Scanner) release() {
	// A decoder that stopped inside a value may have copied keys.
	if s.dec.StackDepth() > 0 {
		return
	}
	s.reset(nil)
	s.unquoted = nil
	byteScanners.Put(s)
}

func (s *Scanner) reset(text []byte) {
	*s.source, s.unescapedEnd, s.lasting, s.truncated = source{window: text}, 0, "", false
	s.inMemory = *bytes.NewBuffer(text)
	s.dec.Reset(&s.inMemory, tokenOptions)
}

// Peek returns the first byte of the next token, '0' for any number, or 0 at the
// end or at a fault, which the next read reports.
func (s *Scanner) Peek() byte { return byte(s.dec.PeekKind()) }

// Offset returns how many bytes have been read.
func (s *Scanner) Offset() int { return int(s.dec.InputOffset()) }

// Raw returns the text of the next value, which is valid until the next read.
func (s *Scanner) Raw() ([]byte, error) {
	raw, err := s.dec.ReadValue()
	if err != nil {
		return nil, s.explain(err)
	}
	return raw, nil
}

// Skip passes over the next value.
func (s *Scanner) Skip() error {
	_, err := s.Raw()
	return err
}

// Discard is Skip for a value of any size. It is slower, and holds one token at a time.
func (s *Scanner) Discard() error {
	if err := s.dec.SkipValue(); err != nil {
		return s.explain(err)
	}
	return nil
}

// Truncated reports whether reading failed because the text breaks off.
func (s *Scanner) Truncated() bool { return s.truncated }

// token reads one token. For a string or number it also returns the text, as a stretch
// of the input. One call into the decoder does what Peek and Raw do in two.
func (s *Scanner) token() (kind byte, start, end int, err error) {
	start = s.Offset()
	token, err := s.dec.ReadToken()
	if err != nil {
		return 0, 0, 0, s.explain(err)
	}
	kind, end = byte(token.Kind()), s.Offset()
	switch text := s.source.between(start, end); kind {
	case '"':
		if text[0] != '"' {
			if start++; text[1] != '"' {
				start += bytes.IndexByte(text[1:], '"')
			}
		}
	case '0':
		for len(text) > 0 && text[len(text)-1] > ' ' && text[len(text)-1] != ',' && text[len(text)-1] != ':' {
			text = text[:len(text)-1]
		}
		start += len(text)
	}
	return kind, start, end, nil
}

// hasEscape looks ahead past the string, so that one search clears many.
func (s *Scanner) hasEscape(start, end int) bool {
	if end > s.unescapedEnd {
		rest := s.source.between(start, int(s.source.end()))
		before, _, _ := bytes.Cut(rest, []byte{'\\'})
		s.unescapedEnd = start + len(before)
	}
	return end > s.unescapedEnd
}

// delimiter reads a bracket or brace that Peek has announced.
func (s *Scanner) delimiter() error {
	if _, err := s.dec.ReadToken(); err != nil {
		return s.explain(err)
	}
	return nil
}

// unquote returns the contents of a valid JSON string, until the next call.
func (s *Scanner) unquote(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	s.unquoted, _ = jsontext.AppendUnquote(s.unquoted[:0], raw) // The decoder has checked it.
	return s.unquoted
}

// Object calls member for each key, which must read the value. key is valid until
// it does. A null is an empty object, and a repeated key is an error.
func (s *Scanner) Object(what string, member func(key []byte) error) error {
	seen := keySet{first: len(s.keys)}
	defer func() { s.keys = s.keys[:seen.first] }()
	return s.each('{', '}', what, " is not an object", func() error {
		raw, err := s.Raw()
		if err != nil {
			return err
		}
		key := s.unquote(raw)
		if !seen.add(&s.keys, key) {
			return s.source.errorAt(s.dec.InputOffset()-int64(len(raw)), codec.ErrSyntax, "invalid JSON: a key is repeated")
		}
		return member(key)
	})
}

// Array calls item for each element, which must read it. A null is an empty array.
func (s *Scanner) Array(what string, item func() error) error {
	return s.each('[', ']', what, " is not a list", item)
}

func (s *Scanner) each(open, end byte, what, problem string, element func() error) error {
	if s.Peek() != open {
		_, err := s.expect("n", what, problem)
		return err
	}
	err := s.delimiter()
	for err == nil && s.Peek() != end {
		err = element()
	}
	if err != nil {
		return err
	}
	return s.delimiter()
}

// String reads a string. A null is empty.
func (s *Scanner) String(what string) (string, error) { return s.StringLike(what, "") }

// StringLike is String for text that is likely to be the given one, and is then not copied.
func (s *Scanner) StringLike(what, likely string) (string, error) {
	raw, err := s.expect(`"n`, what, " is not a string")
	if err != nil || raw[0] == 'n' {
		return "", err
	}
	if text := s.unquote(raw); string(text) != likely {
		return string(text), nil
	}
	return likely, nil
}

// Bool reads a bool. A null is false.
func (s *Scanner) Bool(what string) (bool, error) {
	raw, err := s.expect("tfn", what, " is not a bool")
	return err == nil && raw[0] == 't', err
}

func (s *Scanner) expect(firstBytes, what, problem string) ([]byte, error) {
	raw, err := s.Raw()
	if err == nil && strings.IndexByte(firstBytes, raw[0]) < 0 {
		err = s.source.errorAt(s.dec.InputOffset()-int64(len(raw)), codec.ErrType, what+problem)
	}
	return raw, err
}

// More reports whether anything but white space is left.
func (s *Scanner) More() (bool, error) {
	if s.Peek() != 0 {
		return true, nil
	}
	if _, err := s.dec.ReadToken(); !errors.Is(err, io.EOF) {
		return false, s.explain(err)
	}
	return false, nil
}

// End checks that nothing but white space is left.
func (s *Scanner) End() error {
	more, err := s.More()
	if more {
		return s.fail(codec.ErrSyntax, "invalid JSON: more text follows the value that ends")
	}
	return err
}

func (s *Scanner) fail(cause error, problem string) error {
	return s.source.errorAt(s.dec.InputOffset(), cause, problem)
}

func (s *Scanner) breaksOff(offset int64) error {
	s.truncated = true
	return s.source.errorAt(offset, codec.ErrSyntax, "the JSON is truncated: it breaks off")
}

// explain rewords jsontext's errors, which quote the input.
func (s *Scanner) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case s.source.err != nil:
		return s.source.err
	case errors.Is(err, io.EOF):
		return &codec.Error{Err: codec.ErrSyntax, Detail: "there is no JSON: the input is empty"}
	case !errors.As(err, &syntax):
		return s.fail(codec.ErrSyntax, "invalid JSON")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return s.breaksOff(s.source.end())
	case s.source.endsAt(syntax.ByteOffset):
		// An editor adds a line end to text that was cut off inside a string.
		return s.breaksOff(syntax.ByteOffset)
	}
	cause, problem := codec.ErrSyntax, "invalid JSON"
	switch text := fmt.Sprint(syntax.Err); {
	case syntax.ByteOffset == 0 && s.source.wrapping() != "":
		return &codec.Error{Err: cause, Detail: "not JSON: the input " + s.source.wrapping()}
	case strings.HasPrefix(text, "invalid UTF-8"):
		problem += ": text that is not UTF-8"
	case strings.HasPrefix(text, "invalid surrogate"), strings.HasPrefix(text, "invalid escape"):
		problem += ": a bad escape in a string"
	case strings.HasPrefix(text, "exceeded max depth"):
		cause, problem = codec.ErrTooDeep, "the JSON is nested too deep"
	default:
		problem += s.source.slip(syntax.ByteOffset)
	}
	return s.source.errorAt(syntax.ByteOffset, cause, problem)
}
