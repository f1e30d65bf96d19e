package changes

import (
	"iter"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pvwire/pvwire/codec/inspect"
)

// moves says where each item of a new list stood in the old one.
type moves struct {
	// from has an index of the old list, or absent, for each index of the new one.
	from []int
	// isTaken marks the old items that from has.
	isTaken []bool
}

// findMoves returns false unless items have changed places, and saying so is shorter than
// comparing the lists index by index.
func findMoves(a, b inspect.Node) (m moves, ok bool) {
	if min(a.Len(), b.Len()) < 2 {
		return m, false
	}
	x, y := fingerprints(a), fingerprints(b)
	m = moves{slices.Repeat([]int{absent}, len(y)), make([]bool, len(x))}
	inPlace, equal := m.matchEqual(x, y)
	matched := equal + m.matchSimilar(a, b)
	longer := max(len(x), len(y))
	if 1+longer-equal > longer-inPlace || slices.IsSorted(slices.DeleteFunc(slices.Clone(m.from), isAbsent)) {
		return m, false
	}
	// Equal items can be matched in several ways. If one way keeps their order, nothing has moved.
	for j, i := range m.from {
		if i != absent {
			y[j] = x[i]
		}
	}
	inOrder := len(x)
	for _, edit := range lcs.DiffRunes(x, y) {
		inOrder -= edit.End - edit.Start
	}
	if inOrder >= matched || len(Values(a.Value(), b.Value())) == 0 {
		return m, false
	}
	if len(x) == matched+1 && len(y) == matched+1 {
		m.match(slices.Index(m.isTaken, false), slices.Index(m.from, absent))
	}
	return m, true
}

func isAbsent(i int) bool { return i == absent }

func (m moves) match(i, j int) { m.from[j], m.isTaken[i] = i, true }

// matchEqual first matches the items that stayed in place.
func (m moves) matchEqual(x, y []rune) (inPlace, all int) {
	left := map[rune][]int{}
	for i, item := range x {
		if i < len(y) && y[i] == item {
			m.match(i, i)
			inPlace++
		} else {
			left[item] = append(left[item], i)
		}
	}
	all = inPlace
	for j, item := range y {
		if places := left[item]; m.from[j] == absent && len(places) > 0 {
			m.match(places[0], j)
			left[item], all = places[1:], all+1
		}
	}
	return inPlace, all
}

// matchSimilar matches the maps that were edited. It goes by the fields that only one of the
// unmatched old maps has, such as "name": "ALPHA", and takes the map with the most of them.
func (m moves) matchSimilar(a, b inspect.Node) (count int) {
	type field struct {
		key   string
		value uint64
	}
	fieldsOf := func(item inspect.Node) (fields []field) {
		if item = item.Data(); item.Tag() == inspect.Map {
			for i, value := range item.Children() {
				fields = append(fields, field{item.Key(i), fingerprint(value)})
			}
		}
		return fields
	}
	holders := map[field]int{}
	for i, item := range a.Children() {
		if m.isTaken[i] {
			continue
		}
		for _, f := range fieldsOf(item) {
			if _, isShared := holders[f]; isShared {
				holders[f] = absent
			} else {
				holders[f] = i
			}
		}
	}
	for j, item := range b.Children() {
		if m.from[j] != absent {
			continue
		}
		votes, best := map[int]int{}, absent
		for _, f := range fieldsOf(item) {
			if i, has := holders[f]; has && i != absent && !m.isTaken[i] {
				if votes[i]++; votes[i] > votes[best] || votes[i] == votes[best] && i == j {
					best = i
				}
			}
		}
		if best != absent {
			m.match(best, j)
			count++
		}
	}
	return count
}

// pairs yields the indexes as pairItems does: the new list's items, and then those that are gone.
func (m moves) pairs() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for j, i := range m.from {
			if !yield(i, j) {
				return
			}
		}
		for i, isTaken := range m.isTaken {
			if !isTaken && !yield(i, absent) {
				return
			}
		}
	}
}

// keepsAll reports whether the lists have the same items.
func (m moves) keepsAll(a, b inspect.Node) bool {
	for i, j := range m.pairs() {
		if i == absent || j == absent || Differ(a.Child(i).Value(), b.Child(j).Value()) {
			return false
		}
	}
	return true
}

// Reordered reports whether two values are lists whose items have changed places, and whether
// that is all. It is false of a secret whose parts may not be shown.
func Reordered(before, after Masked) (isReordered, hasSameItems bool) {
	a, b := before.raw.Data(), after.raw.Data()
	if a.Tag() != inspect.List || b.Tag() != inspect.List || !before.showsParts() || !after.showsParts() {
		return false, false
	}
	m, isReordered := findMoves(a, b)
	return isReordered, isReordered && m.keepsAll(a, b)
}
