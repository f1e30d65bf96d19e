package copies

import (
	"encoding/binary"
	"math/bits"
	"strings"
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

// find appends a span for each row of pieces that overlap. With widen, it takes in the rest
// of their token: what is next to a piece of a secret is most likely more of it.
func (s *pieceSet) find(text []byte, found []span, widen bool) []span {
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
		if len(found) == first || at > found[len(found)-1].end || !widen && owner != found[len(found)-1].id {
			found = append(found, span{start: at, cause: piece, id: owner})
			if widen {
				found[len(found)-1].start = startOfToken(text, at)
			}
		}
		row := &found[len(found)-1]
		if row.end = at + pieceLength; widen {
			row.end = endOfToken(text, row.end)
			at = row.end - pieceLength
		}
		row.matched = row.end - row.start
	}
	return found
}

// joiners may stand inside a token. One that has a word beyond it ends the token.
const joiners = "-_+/."

func isMoreOfToken(run []byte) bool {
	return len(run) > 0 && kindOf(string(run)) != word
}

func endOfToken(text []byte, end int) int {
	endOfRun := func(at int) int {
		for at < len(text) && isAlphanumeric(text[at]) {
			at++
		}
		return at
	}
	if isAlphanumeric(text[end-1]) {
		end = endOfRun(end)
	} else if strings.IndexByte(joiners, text[end-1]) >= 0 && isMoreOfToken(text[end:endOfRun(end)]) {
		end = endOfRun(end)
	}
	for end < len(text) && strings.IndexByte(joiners, text[end]) >= 0 && isMoreOfToken(text[end+1:endOfRun(end+1)]) {
		end = endOfRun(end + 1)
	}
	return end
}

func startOfToken(text []byte, from int) int {
	startOfRun := func(at int) int {
		for at > 0 && isAlphanumeric(text[at-1]) {
			at--
		}
		return at
	}
	start := from
	if isAlphanumeric(text[start]) || strings.IndexByte(joiners, text[start]) >= 0 && isMoreOfToken(text[startOfRun(start):start]) {
		start = startOfRun(start)
	}
	for start > 0 && strings.IndexByte(joiners, text[start-1]) >= 0 && isMoreOfToken(text[startOfRun(start-1):start-1]) {
		start = startOfRun(start - 1)
	}
	// The n of \n and the 20 of %20 belong to their escapes.
	for _, e := range escapings {
		if start > 0 && text[start-1] == e.starts[0] {
			_, width := e.step(nil, text[start-1:])
			return min(start-1+width, from)
		}
	}
	return start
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
