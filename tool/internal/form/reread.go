package form

import (
	"bufio"
	"errors"
	"io"
	"slices"

	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// extent is where a piece stands. Its numbers are small, because a file has at most 1 GiB.
type extent struct{ offset, size, line, column int32 }

func extentOf(piece pvjson.Piece) extent {
	return extent{int32(piece.Offset), int32(len(piece.Text)), int32(piece.Line), int32(piece.Column)}
}

// rereader cuts the pieces that an earlier reading found out of the text, with no scanning.
type rereader struct {
	text   *bufio.Reader
	offset int32
	piece  []byte
}

func newRereader(text io.Reader) *rereader { return &rereader{text: bufio.NewReaderSize(text, 16<<10)} }

// next takes the extents in order. The piece is valid until the next call.
func (r *rereader) next(at extent) (pvjson.Piece, error) {
	r.piece = slices.Grow(r.piece[:0], int(at.size))[:at.size]
	_, err := r.text.Discard(int(at.offset - r.offset))
	if r.offset = at.offset + at.size; err == nil {
		_, err = io.ReadFull(r.text, r.piece)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = source.ErrChanged
	}
	return pvjson.Piece{Text: r.piece, Offset: int64(at.offset), Line: int(at.line), Column: int(at.column)}, err
}

// finish reads on to the end, because only that tells that the file is still the same.
func (r *rereader) finish() error {
	_, err := io.Copy(io.Discard, r.text)
	return err
}

// WillReread says that the file will be read more than once, and that most records will be skipped.
// The first reading then remembers where each record is.
func (f *File) WillReread() { f.willReread.Store(true) }
