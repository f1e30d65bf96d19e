package copies

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// textSet finds any of many texts inside another. It keeps only hashes and first bytes. An
// Aho-Corasick automaton would be as quick, but takes many times the memory of the secrets
// themselves, and cannot grow while a file is read. The zero textSet is empty.
type textSet struct {
	// origins is keyed by the hash of each text.
	origins map[ID]origin
	// lengths has, for the first bytes of a text, the lengths that there are, longest first.
	lengths map[uint64]*[]length
	// alone has, for each length, a list with only that length. Most entries of lengths share one
	// of these.
	alone map[int]*[]length
	// shortest is the least of the lengths.
	shortest int
	// filter has the keys of lengths, and rules out most places quickly.
	filter filter
}

// origin says where a text was learned, and how much a copy of it means.
type origin struct {
	file, record int32
	weight       Weight
	// length is that of the text, as far as it fits.
	length uint16
}

// length comes with the power of hashBase that shifts a hash by that many bytes.
type length struct {
	bytes int
	power uint64
}

// spread makes each half of the result depend on all the bytes.
func spread(start uint64) uint64 {
	high, low := bits.Mul64(start, 0x9e3779b97f4a7c15)
	return high ^ low
}

// add notes a text of at least MinLength bytes. A text keeps its first origin of the greatest weight.
func (s *textSet) add(text string, from origin) ID {
	if s.origins == nil {
		s.origins, s.lengths, s.alone = map[ID]origin{}, map[uint64]*[]length{}, map[int]*[]length{}
		s.filter, s.shortest = newFilter(0), len(text)
	}
	id := IDOf(text)
	if old, known := s.origins[id]; known {
		if from.weight > old.weight {
			s.origins[id] = from
		}
		return id
	}
	s.origins[id], s.shortest = from, min(s.shortest, len(text))
	alone := s.alone[len(text)]
	if alone == nil {
		alone = &[]length{{len(text), powerOfBase(len(text))}}
		s.alone[len(text)] = alone
	}
	if len(s.lengths) >= s.filter.room() {
		s.filter = newFilter(4 * len(s.lengths))
		for start := range s.lengths {
			s.filter.add(spread(start))
		}
	}
	start := binary.LittleEndian.Uint64([]byte(text[:MinLength]))
	var lengths *[]length
	if s.filter.mayHave(spread(start)) {
		lengths = s.lengths[start]
	}
	if s.filter.add(spread(start)); lengths == nil {
		s.lengths[start] = alone
		return id
	}
	// A list of one length is shared, and is full, so Insert copies it.
	if at, known := slices.BinarySearchFunc(*lengths, len(text), func(l length, bytes int) int { return bytes - l.bytes }); !known {
		s.lengths[start] = new(slices.Insert(*lengths, at, (*alone)[0]))
	}
	return id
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
	var lastWeight Weight
	var last span
	tries := spareTries + triesPerByte*int64(len(text))
	for at := range len(text) - s.shortest + 1 {
		start := binary.LittleEndian.Uint64(text[at:])
		if !s.filter.mayHave(spread(start)) || s.lengths[start] == nil {
			continue
		}
		for _, l := range *s.lengths[start] {
			end := at + l.bytes
			if tries--; tries < 0 || len(found) > mostSpans {
				return append(found, span{end: len(text), cause: unsearched})
			} else if end > len(text) {
				continue
			}
			id := ID(hashes.of(at, l))
			from, known := s.origins[id]
			switch {
			case !known || end <= last.end && from.weight <= lastWeight:
			case at < last.end && id == last.id:
				// A secret that repeats itself would give a stretch at every byte.
				last.end, found[len(found)-1].end = end, end
			default:
				last, lastWeight = span{start: at, end: end, cause: copied, id: id}, from.weight
				found = append(found, last)
			}
		}
	}
	return found
}
