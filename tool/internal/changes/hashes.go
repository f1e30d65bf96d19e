package changes

import (
	"hash/maphash"
	"math"

	"github.com/pvwire/pvwire/codec/inspect"
)

var seed = maphash.MakeSeed()

// fingerprintLevels keeps the work linear in deeply nested lists. A fingerprint only
// suggests which values to compare, so it need not see everything.
const fingerprintLevels = 8

// fingerprint hashes a revealed node's data.
func fingerprint(n inspect.Node) uint64 { return hash(n, fingerprintLevels, false) }

// Digest hashes all of a node, with its envelopes. Nodes with the same digest do not differ.
func Digest(n inspect.Node) uint64 { return hash(n.Reveal(), math.MaxInt, true) }

func hash(n inspect.Node, levels int, isExact bool) uint64 {
	if !isExact {
		n = n.Data()
	}
	sum := uint64(n.Tag())
	switch n.Tag() {
	case inspect.Number:
		number, _ := n.Value().AsNumber()
		return maphash.Comparable(seed, math.Float64bits(number))
	case inspect.Bool:
		truth, _ := n.Value().AsBool()
		return maphash.Comparable(seed, truth)
	case inspect.String, inspect.Bytes:
		return sum + maphash.String(seed, n.Text())
	case inspect.Sealed:
		// Each encryption of a secret gives another ciphertext.
		if !isExact {
			return sum
		}
		sum += maphash.String(seed, n.Ciphertext())
	}
	for i := 0; i < n.Len() && levels > 0; i++ {
		sum = maphash.Comparable(seed, [3]uint64{sum, maphash.String(seed, n.Key(i)), hash(n.Child(i), levels-1, isExact)})
	}
	return sum
}
