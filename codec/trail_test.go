package codec_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
)

// freshMaps becomes that many levels of maps, each made after a garbage collection. Nothing of
// ours holds a map while its child is written, so the child could get its address.
type freshMaps int

func (levels freshMaps) MarshalProperty() (any, error) {
	if levels == 0 {
		return true, nil
	}
	runtime.GC()
	return map[string]freshMaps{"child": levels - 1}, nil
}

func TestAFreedAddressIsNotTakenForACycle(t *testing.T) {
	for range 3 {
		_, err := codec.Encode(freshMaps(12))
		require.NoError(t, err)
	}
}
