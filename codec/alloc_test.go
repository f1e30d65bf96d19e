//go:build !race

package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/internal/test/workload"
)

// The race detector allocates, and empties pools at random.
func TestAllocations(t *testing.T) {
	for _, w := range workload.All(3) {
		most := map[string]float64{"ValueToBytes": 2}
		if w.Name == "small" {
			most = map[string]float64{
				"ValueToBytes": 2, "BytesToValue": 4, "StructToValue": 4, "ValueToStruct": 25, "StructToGo": 12, "GoToStruct": 28,
			}
		}
		for direction, limit := range most {
			run := operations(t, w)[direction]
			assert.LessOrEqual(t, testing.AllocsPerRun(10, func() { _ = run() }), limit, "%s on %s", direction, w.Name)
		}
	}
}
