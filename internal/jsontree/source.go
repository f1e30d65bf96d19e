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
	// lines and lineStart describe the text before the window.
	lines     int
	lineStart int64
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
	if done := int(s.consumed() - s.start); done > 0 {
		s.lines, s.lineStart = s.count(s.window[:done])
		s.window = s.window[:copy(s.window, s.window[done:])]
		s.start, s.sent = s.start+int64(done), s.sent-done
	}
	if cap(s.window)-len(s.window) < readSize/2 {
		s.window = append(make([]byte, 0, 2*len(s.window)+readSize), s.window...)
	}
	n, err := io.ReadAtLeast(s.reader, s.window[len(s.window):cap(s.window)], 1)
	if s.window = s.window[:len(s.window)+n]; s.end() > MaxFileSize {
		err = ErrFileTooLarge
	}
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return err
}

func (s *source) end() int64 { return s.start + int64(len(s.window)) }

// between returns the text between two offsets, from the last token's start on.
func (s *source) between(start, end int) []byte {
	return s.window[start-int(s.start) : end-int(s.start)]
}

// count adds the start of the window to lines and lineStart.
func (s *source) count(text []byte) (lines int, lineStart int64) {
	newlines := bytes.Count(text, []byte{'\n'})
	if newlines == 0 {
		return s.lines, s.lineStart
	}
	return s.lines + newlines, s.start + int64(bytes.LastIndexByte(text, '\n')) + 1
}

func (s *source) errorAt(offset int64, cause error, problem string) error {
	offset = min(max(offset, s.start), s.end())
	lines, lineStart := s.count(s.window[:offset-s.start])
	return &codec.Error{Err: cause, Detail: fmt.Sprintf("%s at line %d, column %d", problem, lines+1, offset-lineStart+1)}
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
