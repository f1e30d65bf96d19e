package tree

import (
	"slices"
	"strings"
)

// FieldIndex returns the position of a key among the entries of a map or envelope, or -1.
func (n Node) FieldIndex(key string) int {
	at, found := slices.BinarySearchFunc(n.Entries(), key, func(e Entry, key string) int { return strings.Compare(e.Key(), key) })
	if !found {
		return -1
	}
	return at
}
