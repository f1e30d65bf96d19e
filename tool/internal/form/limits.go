package form

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/tool/internal/source"
)

// The limits that keep a run within 4 GB of memory. A record's text is bounded by
// pvjson.MaxPieceSize.
const (
	// maxValues is for one record. It counts commas and opening brackets, also in strings,
	// because a secret's plaintext is JSON in a string.
	maxValues = 4_000_000
	// maxRecords is for one file.
	maxRecords = 5_000_000
	// maxHeld is for all the records that are kept of one file, as estimated by weight.
	maxHeld = 1 << 30
)

var (
	errTooManyValues  = errors.New("a single value has more parts than the limit of 4 million")
	errTooManyRecords = errors.New("the file has more entries than the limit of 5 million")
	errTooMuchToHold  = errors.New("the values that would have to be held at once take more than the limit of 1 GiB; pick one resource")
)

func countValues(text []byte) int {
	return bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))
}

// CheckSize returns an error for JSON text that has too many values to decode.
func CheckSize(text []byte) error {
	if len(text) > maxValues && countValues(text) > maxValues {
		return errTooManyValues
	}
	return nil
}

// weight estimates the bytes of memory that a decoded record takes.
func (r *Record) weight() int64 {
	const perRecord, perValue = 512, 40
	return perRecord + int64(len(r.Piece.Text)) + perValue*int64(countValues(r.Piece.Text))
}

// budget counts what is held of a file.
type budget int64

func (b *budget) spend(weight int64) error {
	if *b += budget(weight); *b > maxHeld {
		return errTooMuchToHold
	}
	return nil
}

// readWhole returns the text of a file that is one record.
func readWhole(file *source.File, limit int) (pvjson.Piece, error) {
	text, err := file.Head(limit + 1)
	if err == nil && len(text) > limit {
		err = fmt.Errorf("the file is larger than the limit of %d MiB for its form", limit>>20)
	}
	return pvjson.Piece{Text: text, Line: 1, Column: 1}, err
}
