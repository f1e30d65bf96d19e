package changes

import (
	"iter"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pvwire/pvwire/codec/inspect"
)

// absent is the index of an item that a list does not have.
const absent = -1

// pairItems yields the indexes of the items of two lists that belong together, in order.
// It pairs them by position, unless insertions and removals explain more.
func pairItems(a, b inspect.Node, byPosition bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		i, j := 0, 0
		// pairUpTo pairs by position as far as both stretches go.
		pairUpTo := func(endA, endB int) bool {
			for i < endA || j < endB {
				x, y := absent, absent
				if i < endA {
					x, i = i, i+1
				}
				if j < endB {
					y, j = j, j+1
				}
				if !yield(x, y) {
					return false
				}
			}
			return true
		}
		var edits []lcs.Diff
		if !byPosition {
			edits = listEdits(a, b)
		}
		for _, edit := range edits {
			if !pairUpTo(edit.Start, edit.ReplStart) || !pairUpTo(edit.End, edit.ReplEnd) {
				return
			}
		}
		pairUpTo(a.Len(), b.Len())
	}
}

// listEdits returns nil if pairing by position gives no more changes than the edits would.
func listEdits(a, b inspect.Node) []lcs.Diff {
	if min(a.Len(), b.Len()) == 0 || max(a.Len(), b.Len()) == 1 {
		return nil
	}
	x, y := fingerprints(a), fingerprints(b)
	byPosition := max(len(x), len(y))
	for i := range min(len(x), len(y)) {
		if x[i] == y[i] {
			byPosition--
		}
	}
	if byPosition <= 1 {
		return nil
	}
	edits, byEdits := lcs.DiffRunes(x, y), 0
	for _, edit := range edits {
		byEdits += max(edit.End-edit.Start, edit.ReplEnd-edit.ReplStart)
	}
	if byEdits >= byPosition {
		return nil
	}
	return edits
}

// fingerprints gives each item a number, which equal items share. The library compares
// runes as plain numbers.
func fingerprints(list inspect.Node) []rune {
	numbers := make([]rune, list.Len())
	for i, item := range list.Children() {
		numbers[i] = rune(fingerprint(item))
	}
	return numbers
}
