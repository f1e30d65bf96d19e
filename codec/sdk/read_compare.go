package sdk

import (
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// meansTheSame compares by the rules of [ReadInputs]. They are looser than those of Diff, which must
// report all that the Go type can tell apart.
func meansTheSame(old, live *gotype.Input) bool {
	switch x, y := old.Data.Tag(), live.Data.Tag(); {
	case old.Go != nil && live.Go != nil && deep.Equal(old.Go, live.Go), old.Unset && live.Unset:
		return true
	case x == tree.Null || y == tree.Null:
		// A null among the values of a map or the items of a list is data.
		return (!old.Exists || !live.Exists) && isBlankInput(old) && isBlankInput(live)
	case x != y || old.Struct != live.Struct || changesMember(old, live):
		return false
	case x == tree.List:
		return len(old.Parts) == len(live.Parts) && !slices.ContainsFunc(pairItems(old, live), func(pair itemPair) bool { return !pair.same })
	case x == tree.Map:
		return countSameParts(old, live) == countParts(live) && countParts(old) == countParts(live)
	}
	return sameLeaf(old.Data, live.Data)
}

// changesMember reports whether a union has lost one member and gained another, which counts even
// if they are blank. Without a marshaler, only nested structs are taken for members.
func changesMember(old, live *gotype.Input) bool {
	hasOwnMember := func(in, other *gotype.Input) bool {
		return in.Struct != nil && slices.ContainsFunc(in.Parts, func(part gotype.Input) bool {
			twin := partByKey(other, part.Key)
			return !part.Unset && (part.Struct != nil || in.Go != nil) && twin != nil && isNull(twin.Data)
		})
	}
	return hasOwnMember(old, live) && hasOwnMember(live, old)
}

// countParts leaves out the keys that a marshaler does not write.
func countParts(in *gotype.Input) (count int) {
	for i := range in.Parts {
		if !in.Parts[i].Stray {
			count++
		}
	}
	return count
}

// countSameParts counts the keys under which two maps mean the same.
func countSameParts(old, live *gotype.Input) (count int) {
	if old.Data.Tag() != tree.Map || live.Data.Tag() != tree.Map {
		return 0
	}
	for i := range live.Parts {
		if part := partByKey(old, live.Parts[i].Key); part != nil && !live.Parts[i].Stray && meansTheSame(part, &live.Parts[i]) {
			count++
		}
	}
	return count
}

// isBlankInput is isBlank, and also true of a struct whose fields are all blank.
func isBlankInput(in *gotype.Input) bool {
	if in.Struct == nil {
		return in.Unset || isBlank(in.Data)
	}
	return !slices.ContainsFunc(in.Parts, func(part gotype.Input) bool { return part.Exists || !isBlankInput(&part) })
}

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
	waiting := map[uint64][]int{}
	for i := range old.Parts {
		sum := checksum(&old.Parts[i])
		waiting[sum] = append(waiting[sum], i)
	}
	for j := range pairs {
		pairs[j] = itemPair{old: len(old.Parts), live: j}
		sum := checksum(&live.Parts[j])
		if at := slices.IndexFunc(waiting[sum], func(i int) bool { return meansTheSame(&old.Parts[i], &live.Parts[j]) }); at >= 0 {
			pairs[j] = itemPair{waiting[sum][at], j, true}
			waiting[sum] = slices.Delete(waiting[sum], at, at+1)
		}
	}
	// An item that has drifted takes its spelling from the old item with the most fields in common.
	left := slices.Concat(slices.Collect(maps.Values(waiting))...)
	slices.Sort(left)
	for j := range pairs {
		if pairs[j].same || live.Parts[j].Struct == nil || len(left) == 0 {
			continue
		}
		pairs[j].old = slices.MaxFunc(left, func(a, b int) int {
			return countSameParts(&old.Parts[a], &live.Parts[j]) - countSameParts(&old.Parts[b], &live.Parts[j])
		})
		left = slices.DeleteFunc(left, func(i int) bool { return i == pairs[j].old })
	}
	slices.SortStableFunc(pairs, func(a, b itemPair) int { return a.old - b.old })
	return pairs
}

// checksum is the same for two parts that mean the same, so that few items of a set need comparing.
func checksum(in *gotype.Input) (sum uint64) {
	if in.Go != nil || isBlankInput(in) {
		return 0
	}
	for i := range in.Parts {
		sum += checksum(&in.Parts[i])
	}
	if in.Data.Tag() == tree.Number {
		return math.Float64bits(in.Data.Float())
	}
	if text, isText := in.Data.Text(); isText {
		return maphash.String(fingerprintSeed, text)
	}
	return sum
}
