package pvjson

import (
	"io"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
)

// MaxPieceSize is the most text that one [Piece] may have: 128 MiB.
const MaxPieceSize = jsontree.MaxPieceSize

// Piece is the text of one JSON value, and where it starts in a longer text.
type Piece struct {
	// Text is as the file has it, so it may hold secrets in the clear.
	Text []byte
	// Offset counts bytes from 0. Line and Column count from 1, and Column is in bytes.
	Offset       int64
	Line, Column int
}

// Decode is [Decode] of the piece's text. A syntax error has its place in the longer text.
func (p Piece) Decode(form Form, opts ...codec.Option) (codec.Value, error) {
	return jsontree.Piece(p).Decode(form.rules(), opts)
}

// Scanner cuts up to 1 GiB of JSON text into pieces, so that a log or a large
// document can be read without holding all of it. The text may be many values, one
// after another. Errors give the line and column, and quote nothing.
type Scanner struct {
	s *jsontree.Scanner
	// key is scratch space for NextMembers.
	key []byte
}

// NewScanner returns a Scanner of UTF-8 text.
func NewScanner(text io.Reader) *Scanner {
	s := jsontree.NewScanner(text)
	s.Bound()
	return &Scanner{s: s}
}

// Peek returns the first byte of the next value, or '0' for any number. It returns 0
// at the end, and at a fault, which the next read reports.
func (s *Scanner) Peek() byte { return s.s.Peek() }

// Next reads one value. The piece's text is valid until the next call of any method.
func (s *Scanner) Next() (Piece, error) {
	piece, err := s.s.Capture(s.s.Skip)
	return Piece(piece), err
}

// NextMembers is Next, and in the same pass shows member each key of an object with the text
// of its value. Both are valid only during that call. Any other value has no members.
func (s *Scanner) NextMembers(member func(key, value []byte)) (Piece, error) {
	if s.Peek() != '{' {
		return s.Next()
	}
	piece, err := s.s.Capture(func() error {
		return s.s.Object("the value", func(fleeting []byte) error {
			s.key = append(s.key[:0], fleeting...)
			value, err := s.s.Raw()
			if err == nil {
				member(s.key, value)
			}
			return err
		})
	})
	return Piece(piece), err
}

// Skip passes over one value, of any size.
func (s *Scanner) Skip() error { return s.s.Discard() }

// Object calls member for each key of the next value, and member must read that
// key's value. A null is an empty object, and a repeated key is an error.
func (s *Scanner) Object(member func(key string) error) error {
	return s.s.Object("the value", func(key []byte) error { return member(string(key)) })
}

// Array calls item for each element of the next value, and item must read it. A null
// is an empty array.
func (s *Scanner) Array(item func() error) error { return s.s.Array("the value", item) }

// More reports whether another value follows at the top level.
func (s *Scanner) More() (bool, error) { return s.s.More() }

// Truncated reports whether the last error was the text breaking off inside a value.
func (s *Scanner) Truncated() bool { return s.s.Truncated() }
