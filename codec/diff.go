package codec

import (
	"math"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Change is one difference between two values.
type Change struct {
	// Path stops at the edge of a secret on either side.
	Path Path
	What Difference
	// Old and New are the two sides, and null where there is none. If either
	// holds a secret, both are secret.
	Old, New Value
}

// Difference is a set of the ways in which two values differ.
type Difference uint8

// The differences.
const (
	Added Difference = 1 << iota
	Removed
	DataChanged
	SecrecyChanged
	DependenciesChanged
	// NotComparable: a sealed secret stands against anything but the same
	// ciphertext, so the data may or may not differ.
	NotComparable
)

// String names the differences, such as "changed, secrecy changed".
func (d Difference) String() string {
	var names []string
	for bit, name := range []string{"added", "removed", "changed", "secrecy changed", "dependencies changed", "not comparable"} {
		if d&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Equal reports whether both have the same data, secrecy and dependencies in
// every part, however they are spelled. NaN equals NaN, all unknowns are equal,
// sealed secrets compare by ciphertext, and assets by source and recorded hash.
func (v Value) Equal(other Value) bool {
	d := differ{firstOnly: true}
	return d.compare(v.node(), other.node(), Path{}, false) == 0
}

// Diff lists, in path order, the changes from before to after. It is empty
// exactly when they are [Value.Equal]. Lists are compared index by index.
func Diff(before, after Value) []Change {
	var d differ
	d.compare(before.node(), after.node(), Path{}, false)
	return d.changes
}

type differ struct {
	changes   []Change
	firstOnly bool
	// inherited holds the dependencies of the enclosing values, which are not reported again.
	inherited map[resourceref.URN]bool
}

func (d *differ) compare(a, b tree.Node, at Path, inSecret bool) Difference {
	if a.Same(b) {
		return 0
	}
	var own Difference
	if !inSecret && a.IsSecret() != b.IsSecret() {
		own |= SecrecyChanged
	}
	if a.IsWrapper() || b.IsWrapper() {
		fresh, changed := d.inherit(a.Marks(), b.Marks())
		defer d.forget(fresh)
		own |= changed
	}
	secret, x, y := inSecret || a.IsSecret() || b.IsSecret(), a.Data(), b.Data()
	switch {
	case x.Tag() != y.Tag() || x.Tag() != tree.List && x.Tag() != tree.Map:
		own |= compareLeaves(x, y)
	case secret:
		own |= d.compareChildren(x, y, at, true)
	default:
		return d.report(at, own, a, b, false) | d.compareChildren(x, y, at, false)
	}
	return d.report(at, own, a, b, inSecret)
}

func (d *differ) report(at Path, what Difference, a, b tree.Node, inSecret bool) Difference {
	if inSecret && what&(Added|Removed) != 0 {
		return DataChanged
	}
	if what != 0 && !inSecret && !d.firstOnly {
		mask := tree.Marks{Secret: what&(Added|Removed) == 0 && (a.Has(tree.HasSecret) || b.Has(tree.HasSecret))}
		d.changes = append(d.changes, Change{at, what, Value(tree.Wrap(a, mask)), Value(tree.Wrap(b, mask))})
	}
	return what
}

// inherit compares the dependencies that the two sides add, and records them
// for their parts.
func (d *differ) inherit(a, b tree.Marks) (fresh []resourceref.URN, changed Difference) {
	known := func(urn resourceref.URN) bool { return d.inherited[urn] }
	x, y := slices.DeleteFunc(a.URNs(), known), slices.DeleteFunc(b.URNs(), known)
	if !slices.Equal(x, y) {
		changed = DependenciesChanged
	}
	if fresh = append(x, y...); len(fresh) > 0 && d.inherited == nil { //nolint:gocritic // x is ours.
		d.inherited = map[resourceref.URN]bool{}
	}
	for _, urn := range fresh {
		d.inherited[urn] = true
	}
	return fresh, changed
}

func (d *differ) forget(urns []resourceref.URN) {
	for _, urn := range urns {
		delete(d.inherited, urn)
	}
}

// compareChildren merges two lists by index, or two maps by key.
func (d *differ) compareChildren(a, b tree.Node, at Path, inSecret bool) Difference {
	step := func(n tree.Node, i int) Path {
		if inSecret || d.firstOnly {
			return at
		}
		return at.child(n, i)
	}
	var all Difference
	for i, j := 0, 0; (i < a.Len() || j < b.Len()) && (all == 0 || !d.firstOnly); {
		switch order := compareChildNames(a, b, i, j); {
		case order < 0:
			all |= d.report(step(a, i), Removed, a.Child(i), tree.Node{}, inSecret)
			i++
		case order > 0:
			all |= d.report(step(b, j), Added, tree.Node{}, b.Child(j), inSecret)
			j++
		default:
			all |= d.compare(a.Child(i), b.Child(j), step(a, i), inSecret)
			i, j = i+1, j+1
		}
	}
	return all
}

func compareChildNames(a, b tree.Node, i, j int) int {
	switch {
	case i == a.Len():
		return 1
	case j == b.Len():
		return -1
	case a.Tag() == tree.List:
		return 0
	}
	return strings.Compare(a.Entries()[i].Key(), b.Entries()[j].Key())
}

func compareLeaves(a, b tree.Node) Difference {
	switch {
	case Value(a).Kind() == Value(b).Kind() && equalLeaves(a, b):
		return 0
	case a.Tag() == tree.Sealed || b.Tag() == tree.Sealed:
		return NotComparable
	}
	return DataChanged
}

func equalLeaves(a, b tree.Node) bool {
	switch a.Tag() {
	case tree.Null, tree.Unknown:
		return true
	case tree.Number:
		return a.Float() == b.Float() || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	case tree.String, tree.Bytes:
		x, _ := a.Text()
		y, _ := b.Text()
		return x == y
	case tree.Asset:
		return a.Asset().Equal(b.Asset())
	case tree.Archive:
		return a.Archive().Equal(b.Archive())
	case tree.Ref:
		return a.EssentialRef() == b.EssentialRef()
	case tree.Sealed:
		return a.TextField("ciphertext") == b.TextField("ciphertext")
	}
	return tree.Identical(a, b)
}
