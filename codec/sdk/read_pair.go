package sdk

import (
	"slices"

	"github.com/pvwire/pvwire/internal/gotype"
)

// itemPair holds the index of a live item, and of the old item that it stands for. That is past the
// end of the old list if there is none.
type itemPair struct {
	old, live int
	same      bool
}

// pairItems returns a pair for each live item, in the order of the old list.
func pairItems(old, live *gotype.Input) []itemPair {
	pairs := make([]itemPair, len(live.Parts))
	if !live.Set {
		for i := range pairs {
			pairs[i] = itemPair{i, i, i < len(old.Parts) && meansTheSame(&old.Parts[i], &live.Parts[i])}
		}
		return pairs
	}
	for j := range pairs {
		pairs[j] = itemPair{old: len(old.Parts), live: j}
	}
	s := setPairs{old.Parts, live.Parts, pairs, make([]bool, len(old.Parts))}
	s.pairSame(true)
	s.pairSame(false)
	s.pairDrifted()
	slices.SortStableFunc(pairs, func(a, b itemPair) int { return a.old - b.old })
	return pairs
}

// setPairs finds the old item of each live item of a set. It compares only items that have a
// checksum in common, since comparing all with all would take minutes for a large set.
type setPairs struct {
	old, live []gotype.Input
	// pairs has one for each live item, and taken says which old items are in one.
	pairs []itemPair
	taken []bool
}

// pairSame pairs the items that mean the same. With spelledAlike it is quick, but misses equal values
// that a marshaler writes differently, such as one time in two zones.
func (s setPairs) pairSame(spelledAlike bool) {
	waiting := map[uint64][]int{}
	for i := range s.old {
		if !s.taken[i] {
			sum := checksum(&s.old[i], spelledAlike)
			waiting[sum] = append(waiting[sum], i)
		}
	}
	for j := range s.live {
		if s.pairs[j].same {
			continue
		}
		sum := checksum(&s.live[j], spelledAlike)
		candidates := waiting[sum]
		if at := slices.IndexFunc(candidates, func(i int) bool { return meansTheSame(&s.old[i], &s.live[j]) }); at >= 0 {
			s.pairs[j], s.taken[candidates[at]] = itemPair{candidates[at], j, true}, true
			copy(candidates[1:], candidates[:at])
			waiting[sum] = candidates[1:]
		}
	}
}

// pairDrifted gives each struct that is left the old item with the most fields in common, from
// which it takes its spelling.
func (s setPairs) pairDrifted() {
	byField := map[uint64][]int{}
	for i := range s.old {
		if !s.taken[i] {
			for _, sum := range fieldChecksums(&s.old[i]) {
				byField[sum] = append(byField[sum], i)
			}
		}
	}
	for j := range s.live {
		if s.pairs[j].same || s.live[j].Struct == nil {
			continue
		}
		var candidates []int
		for _, sum := range fieldChecksums(&s.live[j]) {
			var first []int
			first, byField[sum] = s.firstFree(byField[sum])
			candidates = append(candidates, first...)
		}
		slices.Sort(candidates)
		most := -1
		for _, i := range slices.Compact(candidates) {
			if count := countSameParts(&s.old[i], &s.live[j]); count > most {
				s.pairs[j].old, most = i, count
			}
		}
		if most >= 0 {
			s.taken[s.pairs[j].old] = true
		}
	}
}

// firstFree returns the first few items that are not taken. A few are enough, because a field that
// many items share cannot tell them apart. rest replaces items, so that the next call need not pass
// over the same taken ones again.
func (s setPairs) firstFree(items []int) (first, rest []int) {
	const few = 16
	seen := 0
	for ; seen < len(items) && len(first) < few; seen++ {
		if !s.taken[items[seen]] {
			first = append(first, items[seen])
		}
	}
	rest = items[seen-len(first):]
	copy(rest, first)
	return first, rest
}

// fieldChecksums returns one for each field that is not blank, and 0, which all items share.
func fieldChecksums(in *gotype.Input) []uint64 {
	sums := []uint64{0}
	for i := range in.Parts {
		if sum := checksumWithKey(&in.Parts[i], true); sum != 0 {
			sums = append(sums, sum)
		}
	}
	return sums
}

// checksum is the same for two parts that mean the same, and 0 for a blank one. With spelledAlike
// it also covers what a marshaler writes, which may differ for values that are equal.
func checksum(in *gotype.Input, spelledAlike bool) (sum uint64) {
	if in.Go != nil && !spelledAlike || isBlankInput(in) {
		return 0
	}
	if !isContainer(in) {
		return fingerprintOfLeaf(in.Data, spelledAlike)
	}
	for i := range in.Parts {
		sum += checksumWithKey(&in.Parts[i], spelledAlike)
	}
	return sum
}

func checksumWithKey(in *gotype.Input, spelledAlike bool) uint64 {
	if sum := checksum(in, spelledAlike); sum != 0 {
		return withKey(sum, in.Key)
	}
	return 0
}
