package inspect

import (
	"unicode/utf8"

	"github.com/pvwire/pvwire/internal/tree"
)

// NewList returns a list of the items. A hidden item goes in as a secret.
func NewList(items ...Node) Node {
	nodes := make([]tree.Node, len(items))
	for i, item := range items {
		nodes[i] = tree.Node(item.Value())
	}
	return Node{stored: tree.NewList(nodes...)}
}

// NewMap returns a map of the fields. With the signature key among them it is an
// envelope, read by the rules of the RPC form. Unlike package codec it changes no
// spelling, so it can build a secret that holds a secret. A hidden field goes in as
// a secret.
func NewMap(fields map[string]Node) Node {
	entries := make([]tree.Entry, 0, len(fields))
	for key, field := range fields {
		if !utf8.ValidString(key) {
			return Node{stored: tree.NewInvalid(&tree.Reason{Cause: tree.ErrMalformed, Detail: tree.KeyProblem(key)})}
		}
		entries = append(entries, tree.NewEntry(key, tree.Node(field.Value())))
	}
	return Node{stored: tree.Classify(tree.NewMap(entries...))}
}

// Omit returns the node with which a function given to [Node.Rewrite] removes a
// field. In a list it leaves a null.
func Omit() Node { return Node{state: omitted} }

// Rewrite returns the node with each item or field replaced by what f makes of it.
// It goes down one level, also into an envelope, and keeps all else as it is spelled.
// If f changes nothing, the result is the [Node.Same]. What was hidden stays hidden.
func (n Node) Rewrite(f func(i int, child Node) Node) Node {
	if n.Len() == 0 {
		return n
	}
	guarded := n.state.below(n.node()).hidden()
	result := tree.Rebuild(n.node(), func(i int, _ tree.Node) (tree.Node, bool) {
		child := f(i, n.Child(i))
		if guarded {
			return child.node(), child.state&omitted != 0
		}
		return tree.Node(child.Value()), child.state&omitted != 0
	})
	switch {
	case result.Same(n.node()):
		return n
	case n.state.hidden():
		return inSecret.child(tree.NewList(result), 0)
	}
	// Without Reveal, changing an envelope's own fields must not take its secrecy off.
	return Node{tree.Wrap(result, tree.Marks{Secret: guarded}), n.state}
}

// WithData returns the node with other data under the same wrappers. An output with
// no value stays as it is.
func (n Node) WithData(data Node) Node {
	if !n.Tag().IsWrapper() {
		return data
	}
	value := n.node().FieldIndex("value")
	return n.Rewrite(func(i int, field Node) Node {
		if i == value {
			return field.WithData(data)
		}
		return field
	})
}
