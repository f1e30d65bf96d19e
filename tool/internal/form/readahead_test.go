package form

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestReadingAheadKeepsTheOrderAndStopsAtTheFirstFault(t *testing.T) {
	errSplit, errDecode := errors.New("split"), errors.New("decode")
	huge := make([]byte, hugeBatch+1)
	rapid.Check(t, func(t *rapid.T) {
		place := rapid.IntRange(0, 8*batchRecords)
		count, undecodable, stop, hugeAt := place.Draw(t, "count"), place.Draw(t, "undecodable"), place.Draw(t, "stop"), place.Draw(t, "huge")
		splitEnded := false
		split := func(emit func(*Record) error) error {
			defer func() { splitEnded = true }()
			for i := range count {
				r := &Record{Index: i}
				if i == hugeAt {
					r.Piece.Text = huge
				}
				if err := emit(r); err != nil {
					return err
				}
			}
			return errSplit
		}
		complete := func(r *Record) error {
			if r.Index >= undecodable {
				return errDecode
			}
			r.Copy = "decoded"
			return nil
		}
		seen, inOrder := 0, true
		var faults []error
		for r, err := range readAhead(split, complete) {
			if seen == stop {
				break
			}
			if err != nil {
				faults = append(faults, err)
			} else {
				inOrder = inOrder && r.Index == seen && r.Copy == "decoded"
				seen++
			}
		}
		assert.True(t, inOrder)
		assert.True(t, splitEnded)
		assert.Equal(t, min(count, undecodable, stop), seen)
		switch {
		case seen == stop:
			assert.Empty(t, faults)
		case undecodable < count:
			assert.Equal(t, []error{errDecode}, faults)
		default:
			assert.Equal(t, []error{errSplit}, faults)
		}
	})
}
