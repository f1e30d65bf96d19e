package secrets

import (
	"cmp"

	"github.com/pvwire/pvwire/codec/inspect"
)

// Change lists only the parts of a value that change, so that the rest of its text can be copied as
// it is. A nil Change changes nothing.
type Change struct {
	// Parts are the changes in a list or map, in order. Without any, Value replaces the whole.
	Parts []PartChange
	Value inspect.Node
}

// PartChange is the change of one item or entry, of its key, or of both.
type PartChange struct {
	// Position is the index of an item in a list, or of a key among a map's sorted keys.
	Position       int
	OldKey, NewKey string
	Change         *Change
}

// ReplaceWith returns the change that puts a node in place of a whole value.
func ReplaceWith(n inspect.Node) *Change { return &Change{Value: n} }

// Between returns the change from one node to another, which is nil if they are the same node.
func Between(before, after inspect.Node) *Change {
	if after.Same(before) {
		return nil
	}
	return ReplaceWith(after)
}

// Apply makes the change in the value itself.
func (c *Change) Apply(n inspect.Node) inspect.Node {
	switch {
	case c == nil:
		return n
	case c.Parts == nil:
		return c.Value
	}
	parts, newKeys := c.Parts, map[int]string{}
	n = n.Rewrite(func(i int, child inspect.Node) inspect.Node {
		if len(parts) == 0 || parts[0].Position != i {
			return child
		}
		part := parts[0]
		if parts = parts[1:]; part.NewKey != part.OldKey {
			newKeys[i] = part.NewKey
		}
		return part.Change.Apply(child)
	})
	if len(newKeys) == 0 {
		return n
	}
	fields := make(map[string]inspect.Node, n.Len())
	for i := range n.Len() {
		fields[cmp.Or(newKeys[i], n.Key(i))] = n.Child(i)
	}
	return inspect.NewMap(fields).Reveal()
}
