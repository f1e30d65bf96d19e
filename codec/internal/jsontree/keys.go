package jsontree

import (
	"hash/maphash"
	"slices"
)

// keySet finds a repeated key in an object that is read member by member. It keeps
// 64-bit hashes under a random seed, so no input can be made to collide.
type keySet struct {
	// The first few hashes are on a stack that nested objects share, from first on.
	first int
	more  map[uint64]struct{}
}

const fewKeys = 32

var keySeed = maphash.MakeSeed()

// add returns false if the key was there already.
func (s *keySet) add(stack *[]uint64, key []byte) bool {
	hash, few := maphash.Bytes(keySeed, key), (*stack)[s.first:]
	if _, repeated := s.more[hash]; repeated || slices.Contains(few, hash) {
		return false
	}
	switch {
	case len(few) < fewKeys:
		*stack = append(*stack, hash)
	case s.more == nil:
		s.more = map[uint64]struct{}{hash: {}}
	default:
		s.more[hash] = struct{}{}
	}
	return true
}
