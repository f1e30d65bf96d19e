package form

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"
)

// A batch ends when it has this many records or this much text. After one that has more
// text than hugeBatch, no other is cut until the caller is done with it.
const (
	batchRecords = 256
	batchText    = 256 << 10
	hugeBatch    = 4 << 20
)

var errStopped = errors.New("the caller stopped iterating")

// batch is some records in a row, and the error that follows them, if any.
type batch struct {
	records []*Record
	text    int
	err     error
	isLast  bool
}

// readAhead yields the records that split emits, once complete has decoded each.
//
// Two goroutines take turns. Each cuts a batch, decodes it while the other is busy, and then
// yields it when the batch before is done. So the caller's loop runs on either goroutine, but
// in order and never twice at once. That takes less time than one goroutine that decodes for
// another, because a record is used on the core whose cache has it. The second goroutine has
// ended when the iteration has.
func readAhead(split func(emit func(*Record) error) error, complete func(*Record) error) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		next, stop := iter.Pull(batches(split))
		defer stop()
		r := relay{next: next, complete: complete, yield: yield}
		defer r.second.Wait()
		r.run()
	}
}

func batches(split func(emit func(*Record) error) error) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		var b batch
		b.err = split(func(r *Record) error {
			if b.records, b.text = append(b.records, r), b.text+len(r.Piece.Text); len(b.records) < batchRecords && b.text < batchText {
				return nil
			}
			full := b
			if b = (batch{records: make([]*Record, 0, len(full.records))}); !yield(full) {
				return errStopped
			}
			return nil
		})
		if b.isLast = true; !errors.Is(b.err, errStopped) {
			yield(b)
		}
	}
}

// relay is what the two goroutines share.
type relay struct {
	complete func(*Record) error
	yield    func(*Record, error) bool
	second   sync.WaitGroup
	stopped  atomic.Bool

	// cutting guards the rest.
	cutting sync.Mutex
	next    func() (batch, bool)
	// latest is closed when the batch that was cut last has been yielded.
	latest chan struct{}
}

func (r *relay) run() {
	for r.takeTurn() {
	}
}

// takeTurn returns false when there is no more to do.
func (r *relay) takeTurn() bool {
	r.cutting.Lock()
	unlock := sync.OnceFunc(r.cutting.Unlock)
	defer unlock()
	if r.stopped.Load() {
		return false
	}
	b, ok := r.next()
	if !ok {
		return false
	}
	before, done := r.latest, make(chan struct{})
	defer close(done)
	if r.latest = done; before == nil && !b.isLast {
		r.second.Go(r.run)
	}
	if b.text <= hugeBatch {
		unlock()
	}
	b.decode(r.complete)
	if before != nil {
		<-before
	}
	// This is deferred, so that the other goroutine also stops if the caller's loop panics.
	goesOn := false
	defer func() { r.stopped.Store(!goesOn) }()
	goesOn = !r.stopped.Load() && b.yieldAll(r.yield)
	return goesOn
}

// decode ends the batch at the first record that cannot be decoded.
func (b *batch) decode(complete func(*Record) error) {
	for i, r := range b.records {
		if err := complete(r); err != nil {
			b.records, b.err = b.records[:i], err
			return
		}
	}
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
	return b.err == nil && !b.isLast
}
