package form

import (
	"errors"
	"iter"
	"sync"
)

// A batch is sent on when it has this many records or this much text. After one that has
// more text than hugeBatch, reading waits until the caller is done with it.
const (
	batchRecords = 64
	batchText    = 256 << 10
	hugeBatch    = 4 << 20
	batchesAhead = 2
)

var errStopped = errors.New("the caller stopped iterating")

// readAhead runs read on a goroutine, so that it parses while the caller decrypts and
// checks. That goroutine has ended when the iteration has.
func readAhead(read func(emit func(*Record) error) error) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		q := queue{batches: make(chan []*Record, batchesAhead), stop: make(chan struct{})}
		var failure error
		var reading sync.WaitGroup
		defer reading.Wait()
		defer close(q.stop)
		reading.Go(func() {
			defer close(q.batches)
			failure = read(q.add)
			q.send(q.batch)
		})
		for batch := range q.batches {
			for i, r := range batch {
				if batch[i] = nil; !yield(r, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}

type queue struct {
	batches chan []*Record
	stop    chan struct{}
	batch   []*Record
	text    int
}

func (q *queue) add(r *Record) error {
	q.batch, q.text = append(q.batch, r), q.text+len(r.Piece.Text)
	if len(q.batch) < batchRecords && q.text < batchText {
		return nil
	}
	batch, isHuge := q.batch, q.text > hugeBatch
	q.batch, q.text = nil, 0
	sent := q.send(batch)
	// Once the channel has taken this many empty batches, the caller is past the huge one.
	for i := 0; sent && isHuge && i <= batchesAhead; i++ {
		sent = q.send(nil)
	}
	if !sent {
		return errStopped
	}
	return nil
}

func (q *queue) send(batch []*Record) bool {
	select {
	case q.batches <- batch:
		return true
	case <-q.stop:
		return false
	}
}
