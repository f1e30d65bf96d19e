package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/pvwire/pvwire/codec"
)

// source feeds the decoder, and remembers enough to turn an offset into a line
// and column.
type source struct {
	reader   io.Reader
	consumed func() int64
	// window is the text from offset start on, of which sent has been handed over.
	window []byte
	start  int64
	sent   int
	// lines and lineStart describe the text before the offset counted.
	lines              int
	lineStart, counted int64
	// While holding, the text from counted on stays in the window.
	holding bool
	// bounded limits the window to MaxPieceSize.
	bounded bool
	// err is a failure of the reader itself.
	err error
}

const readSize = 64 << 10

func (s *source) Read(p []byte) (int, error) {
	if s.sent == len(s.window) {
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.window[s.sent:])
	s.sent += n
	return n, nil
}

func (s *source) fill() error {
	if !s.holding {
		s.countTo(s.consumed())
	}
	if done := int(min(s.counted, s.consumed()) - s.start); done > 0 {
		s.window = s.window[:copy(s.window, s.window[done:])]
		s.start, s.sent = s.start+int64(done), s.sent-done
	}
	if s.bounded && len(s.window) > MaxPieceSize {
		s.err = s.errorAt(s.start, codec.ErrTooLarge, "a single value is larger than the limit of 128 MiB; it starts")
		return s.err
	}
	if cap(s.window)-len(s.window) < readSize/2 {
		room := 2 * len(s.window)
		if s.bounded {
			room = min(room, MaxPieceSize)
		}
		s.window = append(make([]byte, 0, room+readSize), s.window...)
	}
	err := s.readMore()
	if s.end() > MaxFileSize {
		err = ErrFileTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return err
}

// readMore reads once, or inside a long value until the window is full. The decoder goes
// over all that it holds after each of its own reads, so those must then be few.
func (s *source) readMore() error {
	before := len(s.window)
	for {
		n, err := io.ReadAtLeast(s.reader, s.window[len(s.window):cap(s.window)], 1)
		switch s.window = s.window[:len(s.window)+n]; {
		case errors.Is(err, io.EOF) && len(s.window) > before:
			return nil
		case err != nil, before <= readSize, len(s.window) == cap(s.window):
			return err
		}
	}
}

func (s *source) end() int64 { return s.start + int64(len(s.window)) }

// between returns the text between two offsets, from the last token's start on.
func (s *source) between(start, end int) []byte {
	return s.window[start-int(s.start) : end-int(s.start)]
}

// position returns the line and column of an offset in the window, from counted on.
func (s *source) position(offset int64) (line, column int) {
	text := s.window[s.counted-s.start : offset-s.start]
	lineStart, newlines := s.lineStart, bytes.Count(text, []byte{'\n'})
	if newlines > 0 {
		lineStart = s.counted + int64(bytes.LastIndexByte(text, '\n')) + 1
	}
	return s.lines + newlines + 1, int(offset-lineStart) + 1
}

// countTo moves counted forward, after which the text before it may be dropped.
func (s *source) countTo(offset int64) {
	if offset > s.counted {
		line, column := s.position(offset)
		s.lines, s.lineStart, s.counted = line-1, offset-int64(column-1), offset
	}
}

func (s *source) errorAt(offset int64, cause error, problem string) error {
	line, column := s.position(min(max(offset, s.counted), s.end()))
	return &codec.Error{Err: cause, Detail: fmt.Sprintf("%s at line %d, column %d", problem, line, column)}
}

// endsAt reports whether only a line end is left from an offset on.
func (s *source) endsAt(offset int64) bool {
	rest := string(s.from(offset))
	return rest == "\n" || rest == "\r\n"
}

// from returns enough of the text at an offset to name a fault, wherever the last
// read happened to end.
func (s *source) from(offset int64) []byte {
	if s.reader != nil {
		var more [8]byte
		n, _ := io.ReadFull(s.reader, more[:]) // Less will do.
		s.window = append(s.window, more[:n]...)
	}
	return s.window[min(max(offset, s.start), s.end())-s.start:]
}

// wrapping names what the caller forgot to take off the text, if anything.
func (s *source) wrapping() string {
	text := s.from(0)
	switch starts := func(magic string) bool { return bytes.HasPrefix(text, []byte(magic)) }; {
	case starts("\xef\xbb\xbf"):
		return "starts with a byte order mark"
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return "is UTF-16 text"
	case starts("\x1f\x8b"), starts("\x28\xb5\x2f\xfd"):
		return "is compressed"
	}
	return ""
}

// slips names what people leave in JSON, by how it starts.
var slips = []struct{ start, name string }{
	{"```", "a Markdown fence"}, {"//", "a comment"}, {"/*", "a comment"}, {"#", "a comment"}, {"'", "single quotes"},
	{"“", "curly quotes"}, {"\u00a0", "a no-break space"}, {"NaN", "a bare NaN"}, {"Infinity", "a bare infinity"},
	{"...", "dots in place of text that was left out"}, {"…", "dots in place of text that was left out"},
	{",", "a comma too many"}, {"\n", "a line break in a string"}, {"\r", "a line break in a string"}, {"\x1b", "a terminal colour code"},
}

// slip names the fault at an offset, if it is a common one.
func (s *source) slip(offset int64) string {
	rest := s.from(offset)
	for _, slip := range slips {
		if bytes.HasPrefix(rest, []byte(slip.start)) {
			return ": " + slip.name
		}
	}
	return ""
}
