package sdk

import (
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/tree"
)

// pairing is one round of finding each new item of a set its old one. Only items with the same
// fingerprint are compared, so a round takes linear time unless many items share one.
type pairing uint8

const (
	// pairAlike finds items that are written alike.
	pairAlike pairing = iota
	// pairEqual finds those that are equal in spite of their spelling, such as times and assets.
	pairEqual
	// pairUpdated finds those that an update turns into each other.
	pairUpdated
)

// setSide is the old or the new list of a set.
type setSide struct {
	items []gotype.Input
	// partner holds the index of each item in the other list, or -1. needs holds what the two need.
	partner []int
	needs   []need
}

func newSetSide(items []gotype.Input) setSide {
	return setSide{items, slices.Repeat([]int{-1}, len(items)), make([]need, len(items))}
}

// compareSets reports an item that is gone at its old index, and one that is new at its new index.
// What the whole needs does not depend on the order of either list.
func (d *differ) compareSets(olds, news []gotype.Input, at place) (needed need) {
	before, after := newSetSide(olds), newSetSide(news)
	for _, round := range []pairing{pairAlike, pairEqual, pairUpdated} {
		d.pair(before, after, round, at)
	}
	for i := range max(len(olds), len(news)) {
		child, compared := at.child(codec.Step{Kind: codec.StepIndex, Index: i})
		x, y := before.changed(i), after.changed(i)
		switch {
		case !compared || x == absent && y == absent:
		case x != absent && y != absent && (before.partner[i] == i || before.partner[i] < 0 && after.partner[i] < 0):
			needed = max(needed, d.compare(x, y, child))
		default:
			first, one := len(d.changes), needsNothing
			if x != absent {
				one = d.needOfItem(before, i, x, absent, child)
			}
			if y != absent {
				one = max(one, d.needOfItem(after, i, absent, y, child))
			}
			d.reportWhole(first, child, kindOf(x, y), one)
			needed = max(needed, one)
		}
	}
	return needed
}

// changed returns the i-th item, unless the other list has the same.
func (s setSide) changed(i int) *gotype.Input {
	if i >= len(s.items) || s.partner[i] >= 0 && s.needs[i] == needsNothing {
		return absent
	}
	return &s.items[i]
}

func (d *differ) needOfItem(side setSide, i int, x, y *gotype.Input, at place) need {
	if side.partner[i] >= 0 {
		return side.needs[i]
	}
	return d.compareItem(x, y, at)
}

// pair gives partners to the items that have none yet.
func (d *differ) pair(before, after setSide, round pairing, at place) {
	tolerated := needsNothing
	if round == pairUpdated {
		tolerated = needsUpdate
	}
	try := func(i, j int) bool {
		child, _ := at.child(codec.Step{Kind: codec.StepIndex, Index: j})
		needed := d.try(&before.items[i], &after.items[j], child)
		if needed <= tolerated {
			before.partner[i], after.partner[j], before.needs[i], after.needs[j] = j, i, needed, needed
		}
		return needed <= tolerated
	}
	for i := range min(len(before.items), len(after.items)) {
		if before.partner[i] < 0 && after.partner[i] < 0 {
			try(i, i)
		}
	}
	waiting := map[uint64][]int{}
	for i, fingerprint := range before.unpaired(round, at) {
		waiting[fingerprint] = append(waiting[fingerprint], i)
	}
	for j, fingerprint := range after.unpaired(round, at) {
		candidates := waiting[fingerprint]
		if found := slices.IndexFunc(candidates, func(i int) bool { return try(i, j) }); found >= 0 {
			candidates[found] = candidates[0]
			waiting[fingerprint] = candidates[1:]
		}
	}
}

// try returns what a change needs, without reporting it.
func (d *differ) try(x, y *gotype.Input, at place) need {
	needed, found := d.trials[[2]*gotype.Input{x, y}]
	if found {
		return needed
	}
	first := len(d.changes)
	needed = d.compare(x, y, at)
	if d.changes = d.changes[:first]; d.trials == nil {
		d.trials = map[[2]*gotype.Input]need{}
	}
	if isContainer(x) {
		d.trials[[2]*gotype.Input{x, y}] = needed
	}
	return needed
}

// unpaired yields the index and the fingerprint of each item that has no partner.
func (s setSide) unpaired(round pairing, at place) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		for i := range s.items {
			if s.partner[i] >= 0 {
				continue
			}
			child, compared := at.child(codec.Step{Kind: codec.StepIndex, Index: i})
			if compared && !yield(i, fingerprint(&s.items[i], round, child)) {
				return
			}
		}
	}
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for any two items that the round should pair. It is a sum, so that the
// order of a nested set does not count, and what the round overlooks adds nothing.
func fingerprint(in *gotype.Input, round pairing, at place) (sum uint64) {
	at.replaces = at.replaces || in.Replaces
	if in.Unset || in.Empty || (in.Go != nil || in.AsDecoded != nil) && round != pairAlike {
		return 0
	}
	for i := range partsOf(in) {
		child, compared := at.child(stepTo(in, i))
		if part := fingerprint(&in.Parts[i], round, child); compared && part != 0 {
			sum += withKey(part, in.Parts[i].Key)
		}
	}
	if isContainer(in) || round == pairUpdated && !at.replaces {
		return sum
	}
	return fingerprintOfLeaf(in.Data, round == pairAlike)
}

func withKey(fingerprint uint64, key string) uint64 {
	return maphash.Comparable(fingerprintSeed, [2]uint64{fingerprint, maphash.String(fingerprintSeed, key)})
}

// fingerprintOfLeaf covers an asset's hash only if spelledAlike, since an equal asset may lack it.
func fingerprintOfLeaf(data tree.Node, spelledAlike bool) uint64 {
	switch tag := data.Tag(); {
	case tag == tree.Ref:
		return maphash.String(fingerprintSeed, string(data.Ref().URN))
	case (tag == tree.Asset || tag == tree.Archive) && spelledAlike:
		return maphash.String(fingerprintSeed, data.TextField("hash"))
	case tag == tree.Bool:
		return maphash.Comparable(fingerprintSeed, data.Bool())
	case tag == tree.Number:
		if math.IsNaN(data.Float()) {
			return 1
		}
		return maphash.Comparable(fingerprintSeed, data.Float())
	}
	text, _ := data.Text()
	return maphash.String(fingerprintSeed, text)
}
