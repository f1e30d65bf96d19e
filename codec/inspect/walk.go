package inspect

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
)

// Walk calls f on the node and, where f returns true, on the children of its
// [Node.Data], parents first. Each node comes with its wrappers. Walk enters
// secrets, but path stops at the edge of the outermost one, even after [Reveal].
//
// Paths begin with start. path is valid only during the call of f, and costs
// nothing unless it is called.
func (n Node) Walk(start codec.Path, f func(part Node, path func() codec.Path) (descend bool)) {
	cursor := &visit.Cursor{Start: start}
	n.walk(cursor, cursor.Path, f)
}

func (n Node) walk(cursor *visit.Cursor, path func() codec.Path, f func(Node, func() codec.Path) bool) {
	if !f(n, path) {
		return
	}
	data := n.Data()
	parent := data.node()
	if !Tag(parent.Tag()).IsPlainContainer() {
		return
	}
	below := data.state.below(parent)
	for i := range parent.Len() {
		cursor.Enter(parent, i, below&inSecret != 0)
		below.child(parent, i).walk(cursor, path, f)
		cursor.Leave()
	}
}

// ChildPath returns the path of the i-th child of a [List] or [Map] that stands at
// path. For any other node, and for a hidden one, it returns path itself.
func (n Node) ChildPath(path codec.Path, i int) codec.Path {
	if !n.Tag().IsPlainContainer() || n.state.hidden() || i < 0 || i >= n.Len() {
		return path
	}
	return visit.ChildPath(path, n.node(), i)
}
