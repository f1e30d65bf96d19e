package sdk

import (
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
