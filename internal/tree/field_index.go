package tree

import (
	"slices"
	"strings"
)

// FieldIndex returns the position of a key among the entries of a map or envelope, or -1.
func (n Node) FieldIndex(key string) int {
	const few = 16
	entries := n.Entries()
	if len(entries) <= few {
		for i := range entries {
			if entries[i].Key() == key {
				return i
			}
		}
		return -1
	}
	at, found := slices.BinarySearchFunc(entries, key, func(e Entry, key string) int { return strings.Compare(e.Key(), key) })
	if !found {
		return -1
	}
	return at
}
