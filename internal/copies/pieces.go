package copies

import (
	"encoding/binary"
	"math/bits"
)

// pieceSet finds any 16 characters in a row of a random stretch. It keeps the hash of the 12
// characters that start at every fifth place, since any 16 hold one of those whole.
type pieceSet struct {
	// owners has, for the hash of each piece, the text that it was cut from.
	owners map[uint64]ID
	filter *filter
}

const pieceLength, pieceStride = 12, 5

func hashOfPiece(text []byte) uint64 {
	high, low := bits.Mul64(binary.LittleEndian.Uint64(text)^hashBase, uint64(binary.LittleEndian.Uint32(text[8:]))^0xe7037ed1a0b428db)
	return high ^ low
}

// add takes the text around a random stretch, which may be empty.
func (s *pieceSet) add(text string, owner ID) {
	if len(text) < pieceLength+pieceStride-1 {
		return
	}
	if s.owners == nil {
		s.owners, s.filter = map[uint64]ID{}, new(filter)
	}
	// The last piece ends where the text does, so that the end of a copy is covered too.
	for at := 0; at < len(text)-pieceLength+pieceStride; at += pieceStride {
		if piece := text[min(at, len(text)-pieceLength):][:pieceLength]; isVaried(piece) {
			hash := hashOfPiece([]byte(piece))
			s.owners[hash] = owner
			s.filter.add(hash)
		}
	}
}

// find appends a span for each row of pieces of one secret that overlap.
func (s *pieceSet) find(text []byte, found []span) []span {
	if s.owners == nil {
		return found
	}
	first := len(found)
	for at := 0; at+pieceLength <= len(text) && len(found) <= mostSpans; at++ {
		hash := hashOfPiece(text[at:])
		if !s.filter.mayHave(hash) {
			continue
		}
		owner, isKnown := s.owners[hash]
		if !isKnown {
			continue
		}
		if len(found) == first || at > found[len(found)-1].end || owner != found[len(found)-1].id {
			found = append(found, span{start: at, cause: piece, id: owner})
		}
		row := &found[len(found)-1]
		row.end, row.matched = at+pieceLength, at+pieceLength-row.start
	}
	return found
}

// filter rules out most hashes that are not in a set, with one look at memory.
type filter [1 << 16]uint64

func (f *filter) slot(hash uint64) (word *uint64, bits uint64) {
	return &f[hash>>48], 1<<(hash>>42%64) | 1<<(hash>>36%64)
}

func (f *filter) add(hash uint64) {
	word, bits := f.slot(hash)
	*word |= bits
}

func (f *filter) mayHave(hash uint64) bool {
	word, bits := f.slot(hash)
	return *word&bits == bits
}
