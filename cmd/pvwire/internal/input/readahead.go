package input

import (
	"iter"
	"sync"

	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/resourceref"
)

// reading is one resource, and the secrets provider as it was known by then.
type reading struct {
	resource state.Resource
	provider state.SecretsProvider
	err      error
}

const (
	batchSize    = 64
	batchesAhead = 4
)

// readAhead parses on a goroutine while the caller decrypts and checks. That
// goroutine has ended when the iteration has.
func readAhead(reader *state.Reader, wanted func(resourceref.URN) bool) iter.Seq[reading] {
	return func(yield func(reading) bool) {
		batches, stop := make(chan []reading, batchesAhead), make(chan struct{})
		var parser sync.WaitGroup
		defer parser.Wait()
		defer close(stop)
		parser.Go(func() {
			defer close(batches)
			var batch []reading
			send := func() bool {
				select {
				case batches <- batch:
					batch = make([]reading, 0, batchSize)
					return true
				case <-stop:
					return false
				}
			}
			for resource, err := range reader.Resources(wanted) {
				if batch = append(batch, reading{resource, reader.Header().SecretsProvider, err}); len(batch) == batchSize && !send() {
					return
				}
			}
			send()
		})
		for batch := range batches {
			for _, next := range batch {
				if !yield(next) {
					return
				}
			}
		}
	}
}
