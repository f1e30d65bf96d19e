package jsontree

import "bytes"

// MaxPieceSize is how much text a Scanner holds at once after [Scanner.Bound].
const MaxPieceSize = 128 << 20

// Piece is the text of one value, and where it starts in the whole text.
type Piece struct {
	Text         []byte
	Offset       int64
	Line, Column int
}

// Bound makes it an error if a piece or a token is larger than [MaxPieceSize].
func (s *Scanner) Bound() { s.source.bounded = true }

// Capture runs read, which must read one value, and returns the text of that value.
// The text is valid until the next read.
func (s *Scanner) Capture(read func() error) (Piece, error) {
	if s.Peek() == 0 {
		return Piece{}, s.Skip()
	}
	// Peek has brought the value's first byte into the window.
	rest := s.source.between(s.Offset(), int(s.source.end()))
	start := s.source.end() - int64(len(bytes.TrimLeft(rest, " \t\r\n,:")))
	s.source.countTo(start)
	line, column := s.source.position(start)
	s.source.holding = true
	err := read()
	s.source.holding = false
	if err != nil {
		return Piece{}, err
	}
	return Piece{s.source.between(int(start), s.Offset()), start, line, column}, nil
}
