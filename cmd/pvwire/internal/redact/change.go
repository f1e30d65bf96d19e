package redact

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// change says what becomes of a value, so that all the rest of its text can stay as it is.
// A nil change is none.
type change struct {
	// key, if it is not empty, is the new key of a map's entry.
	key string
	// value takes the place of the old one, if replaces.
	value    inspect.Node
	replaces bool
	// parts are the changes in a list or map.
	parts []partChange
}

type partChange struct {
	// position is the part's own in a list, and that of its key among the sorted keys in a map.
	position int
	oldKey   string
	*change
}

func replaceWith(n inspect.Node) *change { return &change{value: n, replaces: true} }

func stepTo(parent inspect.Node, i int) codec.Step {
	if parent.Tag() == inspect.List {
		return codec.Step{Kind: codec.StepIndex, Index: i}
	}
	return codec.Step{Kind: codec.StepKey, Key: parent.Key(i)}
}

// apply makes the change in the value itself.
func (c *change) apply(n inspect.Node) inspect.Node {
	switch {
	case c != nil && c.replaces:
		return c.value
	case c == nil || c.parts == nil:
		return n
	}
	items, fields := make([]inspect.Node, n.Len()), make(map[string]inspect.Node)
	parts := c.parts
	for i, child := range n.Children() {
		key := n.Key(i)
		if len(parts) > 0 && parts[0].position == i {
			if child = parts[0].apply(child); parts[0].key != "" {
				key = parts[0].key
			}
			parts = parts[1:]
		}
		items[i], fields[key] = child, child
	}
	if n.Tag() == inspect.List {
		return inspect.NewList(items...)
	}
	return inspect.NewMap(fields)
}
