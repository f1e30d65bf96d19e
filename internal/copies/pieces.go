package copies

import (
	"encoding/binary"
	"math/bits"
)

// pieceSet finds any 16 characters in a row of a random stretch. A piece is 12 characters, and one
// starts at every fifth character. So any 16 characters contain a whole piece. Only the pieces'
// hashes are kept.
type pieceSet struct {
	// slots is a hash table with linear probing. There are five pieces to a token, and a Go map
	// of them takes twice the memory and three times as long to fill.
	slots []pieceSlot
	count int
	// owners are the texts that the pieces were cut from.
	owners []ID
	filter filter
}

// pieceSlot has a hash in two halves, so that it takes 12 bytes. owner counts from 1, and is 0
// in an empty slot.
type pieceSlot struct{ high, low, owner uint32 }

// slotFor returns the slot that has a hash, or else the empty one that would.
func (s *pieceSet) slotFor(high, low uint32) *pieceSlot {
	for i := int(uint64(low) * uint64(len(s.slots)) >> 32); ; i++ {
		if i == len(s.slots) {
			i = 0
		}
		if slot := &s.slots[i]; slot.owner == 0 || slot.high == high && slot.low == low {
			return slot
		}
	}
}

// put gives a piece to the last owner.
func (s *pieceSet) put(hash uint64) {
	if old := s.slots; 4*s.count >= 3*len(old) {
		s.slots = make([]pieceSlot, len(old)*3/2+64)
		s.filter = newFilter(len(s.slots) * 3 / 4)
		for _, slot := range old {
			if slot.owner != 0 {
				*s.slotFor(slot.high, slot.low) = slot
				s.filter.add(uint64(slot.high)<<32 | uint64(slot.low))
			}
		}
	}
	slot := s.slotFor(uint32(hash>>32), uint32(hash))
	if slot.owner == 0 {
		s.count++
	}
	*slot = pieceSlot{uint32(hash >> 32), uint32(hash), uint32(len(s.owners))}
	s.filter.add(hash)
}

const (
	pieceLength, pieceStride = 12, 5
	shortestRow              = pieceLength + pieceStride - 1
)

func hashOfPiece(text []byte) uint64 {
	high, low := bits.Mul64(binary.LittleEndian.Uint64(text)^hashBase, uint64(binary.LittleEndian.Uint32(text[8:]))^0xe7037ed1a0b428db)
	return high ^ low
}

// add takes the text around a random stretch, which may be empty.
func (s *pieceSet) add(text string, owner ID) {
	if len(text) < shortestRow {
		return
	}
	s.owners = append(s.owners, owner)
	// The last piece ends where the text does, so that the end of a copy is covered too.
	for at := 0; at < len(text)-pieceLength+pieceStride; at += pieceStride {
		if piece := text[min(at, len(text)-pieceLength):][:pieceLength]; isVaried(piece) {
			s.put(hashOfPiece([]byte(piece)))
		}
	}
}

// find appends a span for each row of pieces. A row is overlapping pieces of one secret.
func (s *pieceSet) find(text []byte, found []span) []span {
	if s.count == 0 {
		return found
	}
	first := len(found)
	for at := 0; at+pieceLength <= len(text) && len(found) <= mostSpans; at++ {
		// No piece has white space or a control character, so the next one starts after it.
		if last := at + pieceLength - 1; text[last] <= ' ' {
			at = last
			continue
		}
		hash := hashOfPiece(text[at:])
		if !s.filter.mayHave(hash) {
			continue
		}
		slot := s.slotFor(uint32(hash>>32), uint32(hash))
		if slot.owner == 0 {
			continue
		}
		owner := s.owners[slot.owner-1]
		if len(found) == first || at > found[len(found)-1].end || owner != found[len(found)-1].id {
			found = append(found, span{start: at, cause: piece, id: owner})
		}
		row := &found[len(found)-1]
		row.end, row.matched = at+pieceLength, at+pieceLength-row.start
	}
	return found
}
