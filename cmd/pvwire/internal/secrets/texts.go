package secrets

import (
	"encoding/binary"
	"slices"

	"github.com/pvwire/pvwire/codec/lint"
)

// textSet finds any of many texts inside another. It keeps only hashes and first bytes. An
// Aho-Corasick automaton would be as quick, but takes many times the memory of the secrets
// themselves, and cannot grow while a file is read. The zero textSet is empty.
type textSet struct {
	// origins is keyed by the hash of each text.
	origins map[uint64]origin
	// lengths has, for the first bytes of a text, the lengths that there are, longest first.
	lengths map[uint64][]length
	// alone has the list of each single length, which most first bytes share.
	alone map[int][]length
	// shortest is the least of the lengths.
	shortest int
	// filter has a bit for each key of lengths, and rules out most places quickly.
	filter []uint64
	// full says that a text was not taken, so that any text may hold a secret.
	full bool
}

// origin says where a text was learned, and how much a copy of it means.
type origin struct {
	file, record int32
	weight       weight
}

// length comes with the power of hashBase that shifts a hash by that many bytes.
type length struct {
	bytes int
	power uint64
}

const (
	startSize  = lint.MinCopyLength
	filterBits = 22
	// mostRemembered bounds the texts, and also the bare values, that one run knows.
	mostRemembered = 4_000_000
)

func filterSlot(start uint64) (word, bit uint64) {
	slot := start * 0x9e3779b97f4a7c15 >> (64 - filterBits)
	return slot / 64, 1 << (slot % 64)
}

// add notes a text of at least startSize bytes, and returns its hash. A text keeps its first
// origin of the greatest weight.
func (s *textSet) add(text string, from origin) (hash uint64) {
	if s.origins == nil {
		s.origins, s.lengths, s.alone = map[uint64]origin{}, map[uint64][]length{}, map[int][]length{}
		s.filter, s.shortest = make([]uint64, 1<<filterBits/64), len(text)
	}
	hash = extendHash(0, text)
	if old, known := s.origins[hash]; known {
		if from.weight > old.weight {
			s.origins[hash] = from
		}
		return hash
	}
	if s.full = len(s.origins) == mostRemembered; s.full {
		return hash
	}
	s.origins[hash], s.shortest = from, min(s.shortest, len(text))
	if s.alone[len(text)] == nil {
		s.alone[len(text)] = []length{{len(text), powerOfBase(len(text))}}
	}
	start := binary.LittleEndian.Uint64([]byte(text[:startSize]))
	word, bit := filterSlot(start)
	var lengths []length
	if s.filter[word]&bit != 0 {
		lengths = s.lengths[start]
	}
	if s.filter[word] |= bit; lengths == nil {
		s.lengths[start] = s.alone[len(text)]
		return hash
	}
	at, known := slices.BinarySearchFunc(lengths, len(text), func(l length, bytes int) int { return bytes - l.bytes })
	if !known {
		s.lengths[start] = slices.Insert(lengths, at, s.alone[len(text)][0])
	}
	return hash
}

// find appends the stretches of text that are in the set. A stretch that lies within an
// earlier one is left out, unless it weighs more.
//
// Time is linear. Only a great many secrets that start alike and differ in length could
// make it more, and a text that takes too many tries counts as one stretch.
func (s *textSet) find(text []byte, found []span) []span {
	const triesPerByte, spareTries = 8, 4096
	if s.filter == nil {
		return found
	}
	hashes := prefixHashes{text: text}
	filter := (*[1 << filterBits / 64]uint64)(s.filter)
	var last span
	tries := spareTries + triesPerByte*int64(len(text))
	for at := range len(text) - s.shortest + 1 {
		start := binary.LittleEndian.Uint64(text[at:])
		if word, bit := filterSlot(start); filter[word]&bit == 0 {
			continue
		}
		for _, l := range s.lengths[start] {
			end := at + l.bytes
			if tries--; tries < 0 || len(found) > mostSpans {
				return append(found, span{end: len(text), cause: unsearched})
			} else if end > len(text) {
				continue
			}
			hash := hashes.of(at, l)
			from, known := s.origins[hash]
			switch {
			case !known || end <= last.end && from.weight <= last.weight:
			case at < last.end && hash == last.hash:
				// A secret that repeats itself would give a stretch at every byte.
				last.end, found[len(found)-1].end = end, end
			default:
				last = span{start: at, end: end, cause: copied, hash: hash, weight: from.weight}
				found = append(found, last)
			}
		}
	}
	return found
}
