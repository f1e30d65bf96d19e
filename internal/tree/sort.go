package tree

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// sorter orders a map's entries. Comparing strings is what sorting would spend
// its time on, so it sorts words that hold a piece of each key above the
// entry's index, and looks further only where those pieces tie.
type sorter struct {
	words []uint64
	used  int
	// indexMask covers the low bits of a word, and repeated says that two keys
	// were found equal.
	indexMask uint64
	repeated  bool
}

const (
	// Up to this many words, insertion sort is the quickest.
	fewWords = 24
	// Past this offset, or for this few keys, a tie is settled by comparing.
	maxPieceOffset = 48
	fewTies        = 4
)

// order returns the indexes of the entries by key, the last of equal keys only.
func (s *sorter) order(entries []Entry) []uint64 {
	n := len(entries)
	if cap(s.words) < 2*n {
		s.words = make([]uint64, 2*n+2*fewWords)
	}
	s.used = max(s.used, 2*n)
	s.indexMask, s.repeated = 1<<bits.Len(uint(n))-1, false
	words := s.words[:n]
	for i := range words {
		words[i] = uint64(i)
	}
	if n < 2 || n > fewWords && ascending(entries) {
		return words
	}
	s.sort(entries, words, s.words[n:2*n], 0)
	for i := range words {
		words[i] &= s.indexMask
	}
	if !s.repeated {
		return words
	}
	kept := words[:0]
	for i, at := range words {
		if i == n-1 || entries[at].Key() != entries[words[i+1]].Key() {
			kept = append(kept, at)
		}
	}
	return kept
}

func (s *sorter) wipe() {
	clear(s.words[:s.used])
	s.used = 0
}

func ascending(entries []Entry) bool {
	for i := 1; i < len(entries); i++ {
		if entries[i-1].Key() >= entries[i].Key() {
			return false
		}
	}
	return true
}

// sort orders words whose keys agree before offset.
func (s *sorter) sort(entries []Entry, words, spare []uint64, offset int) {
	mask := s.indexMask
	for i, word := range words {
		words[i] = piece(entries[word&mask].Key(), offset)&^mask | word&mask
	}
	sortWords(words, spare)
	for start, end := 0, 1; start < len(words)-1; start, end = end, end+1 {
		for end < len(words) && words[start]^words[end] <= mask {
			end++
		}
		switch ties := words[start:end]; {
		case len(ties) == 1:
		case len(ties) > fewTies && offset < maxPieceOffset:
			s.sort(entries, ties, spare, offset+bits.LeadingZeros64(mask)/8)
		default:
			s.sortByComparing(entries, ties)
		}
	}
}

func (s *sorter) sortByComparing(entries []Entry, words []uint64) {
	slices.SortFunc(words, func(a, b uint64) int {
		order := strings.Compare(entries[a&s.indexMask].Key(), entries[b&s.indexMask].Key())
		s.repeated = s.repeated || order == 0
		return cmp.Or(order, cmp.Compare(a, b))
	})
}

// piece returns eight bytes of key from offset, big-endian and padded with zeros.
func piece(key string, offset int) uint64 {
	key = key[min(offset, len(key)):]
	n := len(key)
	switch {
	case n >= 8:
		return uint64(bigEndian32(key))<<32 | uint64(bigEndian32(key[4:]))
	case n >= 4:
		return uint64(bigEndian32(key))<<32 | uint64(bigEndian32(key[n-4:]))<<(64-8*n)
	}
	var word uint64
	for i := range n {
		word |= uint64(key[i]) << (56 - 8*i)
	}
	return word
}

func bigEndian32(s string) uint32 {
	_ = s[3]
	return uint32(s[0])<<24 | uint32(s[1])<<16 | uint32(s[2])<<8 | uint32(s[3])
}

// sortWords is a radix sort from the highest bit in which the words differ.
func sortWords(words, spare []uint64) {
	if len(words) <= fewWords {
		insertionSort(words)
		return
	}
	var differing uint64
	for _, word := range words {
		differing |= word ^ words[0]
	}
	width := min(bits.Len(uint(len(words))), 8)
	shift, digits := max(bits.Len64(differing)-width, 0), uint64(1)<<width-1
	var ends [256]int32
	for _, word := range words {
		ends[byte(word>>shift&digits)]++
	}
	var total int32
	for digit, count := range ends[:digits+1] {
		ends[digit], total = total, total+count
	}
	for _, word := range words {
		end := &ends[byte(word>>shift&digits)]
		spare[*end] = word
		*end++
	}
	copy(words, spare)
	var start int32
	for _, end := range ends[:digits+1] {
		if end-start > 1 {
			sortWords(words[start:end], spare)
		}
		start = end
	}
}

func insertionSort(words []uint64) {
	for i := 1; i < len(words); i++ {
		word, j := words[i], i
		for ; j > 0 && words[j-1] > word; j-- {
			words[j] = words[j-1]
		}
		words[j] = word
	}
}
