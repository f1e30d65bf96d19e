package tree

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// sorter orders a map's entries without comparing many strings, which is slow. It packs a
// few bytes of each key (a piece) and the entry's index into one 64-bit word, and sorts the
// words. Only keys whose pieces are equal need a closer look.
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
	// Keys that agree up to maxPieceOffset, and groups of up to fewTies keys, are compared as strings.
	maxPieceOffset = 48
	fewTies        = 4
)

// fewIndexMask covers the index in a word of orderFew.
const fewIndexMask = 0x1f

// orderFew insertion-sorts a small map's keys into words. It returns false on a duplicate.
func orderFew(entries []Entry, words []uint64) bool {
	for i := range entries {
		key := entries[i].Key()
		word := piece(key)&^fewIndexMask | uint64(i)
		j := makeRoom(words, i, word)
		for ; j > 0 && words[j-1]^word <= fewIndexMask; j-- {
			if other := entries[words[j-1]&fewIndexMask].Key(); other == key {
				return false
			} else if other < key {
				break
			}
			words[j] = words[j-1]
		}
		words[j] = word
	}
	return true
}

// makeRoom shifts the larger of the first n words up by one, and returns the gap for word.
func makeRoom(words []uint64, n int, word uint64) int {
	for ; n > 0 && words[n-1] > word|fewIndexMask; n-- {
		words[n] = words[n-1]
	}
	return n
}

// FewKeys sorts the keys of a small Go map as they are added, on the caller's stack.
type FewKeys struct {
	keys  [MaxFewKeys]string
	words [MaxFewKeys]uint64
	// NotUTF8 says that a key is not.
	NotUTF8 bool
}

// MaxFewKeys is how many keys FewKeys takes.
const MaxFewKeys = 8

// Add adds the i-th key.
func (f *FewKeys) Add(i int, key string) {
	word := piece(key)
	if (len(key) > 8 || word&highBits != 0) && !ValidUTF8(key) {
		f.NotUTF8 = true
	}
	word = word&^fewIndexMask | uint64(i)
	j := makeRoom(f.words[:], i, word)
	for ; j > 0 && f.words[j-1]^word <= fewIndexMask && f.keys[f.words[j-1]%MaxFewKeys] > key; j-- {
		f.words[j] = f.words[j-1]
	}
	f.keys[i], f.words[j] = key, word
}

// Sorted returns the key at a place in key order, and the i with which it was added.
func (f *FewKeys) Sorted(place int) (i int, key string) {
	i = int(f.words[place] % MaxFewKeys)
	return i, f.keys[i]
}

// order returns the indexes of the entries in key order. Of equal keys, it keeps the last.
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
	if ascending(entries) {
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
		key := entries[word&mask].Key()
		words[i] = piece(key[min(offset, len(key)):])&^mask | word&mask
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

// piece returns the first eight bytes of key, big-endian and padded with zeros.
func piece(key string) uint64 {
	var word uint64
	switch n := len(key); {
	case n >= 8:
		word = load64(key, 0)
	case n >= 4:
		word = uint64(load32(key)) | uint64(load32(key[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		word = uint64(key[0]) | uint64(key[n/2])<<(8*(n/2)&63) | uint64(key[n-1])<<(8*(n-1)&63)
	}
	return bits.ReverseBytes64(word)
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
