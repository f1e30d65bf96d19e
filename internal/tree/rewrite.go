package tree

import (
	"iter"
	"slices"
	"strings"
)

// Children yields the items of a List or the values of a Map, with their
// places. Envelopes have none.
func (n Node) Children() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		if tag := n.Tag(); tag != List && tag != Map {
			return
		}
		for i := range n.Len() {
			if !yield(i, n.Child(i)) {
				return
			}
		}
	}
}

// Child returns the i-th item or value of any container.
func (n Node) Child(i int) Node {
	if n.Tag() == List {
		return n.Items()[i]
	}
	return n.Entries()[i].Value
}

// KeyAt returns the key of the i-th entry of a map, and nothing for a list.
func (n Node) KeyAt(i int) string {
	if n.Tag() == List {
		return ""
	}
	return n.Entries()[i].Key()
}

// Rebuild returns a container like n with what f makes of each item or field.
// Where f says to omit one, a map loses the entry and a list gets a null, so
// that indexes never shift. If nothing changes the result is n itself.
func Rebuild(n Node, f func(i int, child Node) (result Node, omit bool)) Node {
	if n.Tag() == List {
		return rebuildList(n, f)
	}
	entries := n.Entries()
	// slots is made at the first change. It has the map's own slot, and then its entries.
	var slots []Node
	for i, e := range entries {
		result, omit := f(i, e.Value)
		if slots == nil && (omit || !result.Same(e.Value)) {
			slots = make([]Node, 1+2*i, 1+2*len(entries))
			copy(asEntries(slots[1:]), entries)
		}
		if slots != nil && !omit {
			slots = append(slots, e.key, result)
		}
	}
	if slots == nil {
		return n
	}
	return likeMap(n, newMap(slots))
}

func rebuildList(n Node, f func(int, Node) (Node, bool)) Node {
	var changed []Node
	for i, item := range n.Items() {
		result, omit := f(i, item)
		if omit {
			result = Node{}
		}
		if changed == nil && !result.Same(item) {
			changed = slices.Clone(n.Items())
		}
		if changed != nil {
			changed[i] = result
		}
	}
	if changed == nil {
		return n
	}
	return NewList(changed...)
}

func likeMap(n, m Node) Node {
	switch n.Tag() {
	case Map:
		return m
	case Sealed:
		sealed := NewSealed(m)
		return sealed.retagged(Sealed, sealed.flags()|n.flags()&isSealedText)
	case Malformed:
		if n.Len() == 0 {
			return n
		}
		return withReason(m, 0, n.Reason())
	}
	return Classify(m)
}

// MapChildren is Rebuild for a function that omits nothing.
func MapChildren(n Node, f func(i int, child Node) Node) Node {
	return Rebuild(n, func(i int, child Node) (Node, bool) { return f(i, child), false })
}

// WithData returns n with other data under its marks, or n itself if the data
// is the same.
func WithData(n, data Node) Node {
	if data.Same(n.Data()) {
		return n
	}
	return Wrap(data, n.Marks())
}

// Clone returns a copy that shares no memory with n.
func Clone(n Node) Node {
	switch tag := n.Tag(); {
	case tag == String || tag == Unknown:
		return textNode(tag, n.flags(), strings.Clone(n.Raw()))
	case tag == List:
		items := slices.Clone(n.Items())
		for i, item := range items {
			items[i] = Clone(item)
		}
		return NewList(items...)
	case tag >= Map:
		entries := slices.Clone(n.Entries())
		for i, e := range entries {
			entries[i] = Entry{Clone(e.key), Clone(e.Value)}
		}
		return likeMap(n, NewMap(entries...))
	}
	return n
}

// Identical reports whether the two would be the same bytes on the wire.
func Identical(a, b Node) bool {
	switch tag := a.Tag(); {
	case a.Same(b):
		return true
	case tag == Null && b.Tag() == Null:
		return a.NullEnum() == b.NullEnum()
	case tag != b.Tag() || tag < String || a.Len() != b.Len():
		return false
	case tag < List:
		return a.Raw() == b.Raw()
	case tag == List:
		return slices.EqualFunc(a.Items(), b.Items(), Identical)
	}
	return slices.EqualFunc(a.Entries(), b.Entries(), func(x, y Entry) bool {
		return x.Key() == y.Key() && Identical(x.Value, y.Value)
	})
}
