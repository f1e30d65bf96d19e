package form

import (
	"errors"
	"iter"
	"sync"
)

// A batch ends when it has this many records or this much text. A batch with more text than
// hugeBatch must be finished by the caller before the next is cut, to bound the memory.
const (
	batchRecords = 256
	batchText    = 128 << 10
	hugeBatch    = 4 << 20
)

var errStopped = errors.New("the caller stopped iterating")

// batch is some records in a row, and the error that follows them, if any.
type batch struct {
	records   []*Record
	text      int
	err       error
	isDecoded bool
}

// readAhead yields the records that split emits, once complete has decoded each.
//
// The caller's loop runs on the caller's goroutine, so that it may panic or call t.Fatal. A
// second goroutine cuts the text into batches. It also decodes a batch if the caller has other
// work waiting, so that both stay busy. It has ended when the iteration has.
func readAhead(split func(emit func(*Record) error) error, complete func(*Record) error) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		c := cutter{complete: complete, batches: make(chan batch, 1), stop: make(chan struct{})}
		var cutting sync.WaitGroup
		defer cutting.Wait()
		defer close(c.stop)
		cutting.Go(func() { c.run(split) })
		for b := range c.batches {
			if b.decode(complete); !b.yieldAll(yield) {
				return
			}
		}
	}
}

type cutter struct {
	complete func(*Record) error
	batches  chan batch
	stop     chan struct{}
}

func (c *cutter) run(split func(emit func(*Record) error) error) {
	defer close(c.batches)
	var b batch
	b.err = split(func(r *Record) error {
		if b.records, b.text = append(b.records, r), b.text+len(r.Piece.Text); len(b.records) < batchRecords && b.text < batchText {
			return nil
		}
		full := b
		if b = (batch{records: make([]*Record, 0, len(full.records))}); !c.hand(full) {
			return errStopped
		}
		return nil
	})
	c.hand(b)
}

// hand gives a batch to the caller, and returns false if that has stopped.
func (c *cutter) hand(b batch) bool {
	if b.text > hugeBatch {
		// The channel holds one batch. So when two empty batches have been sent, the caller has
		// finished with b.
		return c.send(b) && c.send(batch{}) && c.send(batch{})
	}
	if len(c.batches) > 0 {
		b.decode(c.complete)
	}
	return c.send(b)
}

func (c *cutter) send(b batch) bool {
	select {
	case c.batches <- b:
		return true
	case <-c.stop:
		return false
	}
}

// decode ends the batch at the first record that cannot be decoded.
func (b *batch) decode(complete func(*Record) error) {
	for i := 0; i < len(b.records) && !b.isDecoded; i++ {
		if err := complete(b.records[i]); err != nil {
			b.records, b.err = b.records[:i], err
		}
	}
	b.isDecoded = true
}

// yieldAll reports whether more is to be yielded after the batch.
func (b *batch) yieldAll(yield func(*Record, error) bool) bool {
	for i, r := range b.records {
		if b.records[i] = nil; !yield(r, nil) {
			return false
		}
	}
	if b.err != nil {
		yield(nil, b.err)
	}
	return b.err == nil
}
