package copies

// filter rules out most hashes that are not in a set, with one look at memory. One that is too
// full rules out nothing, so a set makes a larger one as it grows.
type filter []uint64

const (
	hashesPerWord = 4
	// A small filter costs nothing, and the emptier it is, the more it rules out.
	leastFilterWords = 1 << 12
)

// newFilter returns an empty filter with room for so many hashes.
func newFilter(hashes int) filter { return make(filter, max(hashes/hashesPerWord+1, leastFilterWords)) }

func (f filter) room() int { return len(f) * hashesPerWord }

// slot picks the word by the low half of the hash, as a pieceSet picks its slot. So the pieces of a
// table that grows fill the new filter in order.
func (f filter) slot(hash uint64) (word *uint64, bits uint64) {
	return &f[uint64(uint32(hash))*uint64(len(f))>>32], 1<<(hash>>58) | 1<<(hash>>52%64) | 1<<(hash>>46%64)
}

func (f filter) add(hash uint64) {
	word, bits := f.slot(hash)
	*word |= bits
}

func (f filter) mayHave(hash uint64) bool {
	word, bits := f.slot(hash)
	return *word&bits == bits
}
