// Package visit walks and rewrites trees for the packages around codec. Unlike
// codec's own walks it sees inside secrets, while its paths still stop at their edge.
package visit

import (
	"errors"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// Cursor is the place of a node during a walk. The zero Cursor is at the top.
type Cursor struct {
	// Start is the path of the top.
	Start codec.Path
	steps []step
	// hidden counts the steps taken inside a secret.
	hidden int
}

type step struct {
	parent tree.Node
	at     int
	// path is filled in on demand, so that siblings share their parents' paths.
	path codec.Path
}

// InSecret reports whether anything around the node is secret.
func (c *Cursor) InSecret() bool { return c.hidden > 0 }

// Path leads to the node, or to the outermost secret around it.
func (c *Cursor) Path() codec.Path {
	from := len(c.steps)
	for from > 0 && c.steps[from-1].path.Len() == 0 {
		from--
	}
	path := c.Start
	if from > 0 {
		path = c.steps[from-1].path
	}
	for i := from; i < len(c.steps); i++ {
		path = ChildPath(path, c.steps[i].parent, c.steps[i].at)
		c.steps[i].path = path
	}
	return path
}

// ChildPath goes on from a list or map to its i-th child. It copies the key, so
// that a path keeps no message alive.
func ChildPath(path codec.Path, parent tree.Node, i int) codec.Path {
	if parent.Tag() == tree.List {
		return path.Index(i)
	}
	return path.Key(strings.Clone(parent.Entries()[i].Key()))
}

// Error returns an error at the cursor's place.
func (c *Cursor) Error(cause error, detail string) *codec.Error {
	return &codec.Error{Path: c.Path(), Err: cause, Detail: detail}
}

// Enter moves to the i-th child of a container. The path stays where it is if the
// container is secret (hidden), or is an envelope.
func (c *Cursor) Enter(parent tree.Node, i int, hidden bool) {
	if hidden || c.hidden > 0 || parent.Tag() > tree.Map {
		c.hidden++
	} else {
		c.steps = append(c.steps, step{parent: parent, at: i})
	}
}

// Leave undoes Enter.
func (c *Cursor) Leave() {
	if c.hidden > 0 {
		c.hidden--
	} else {
		c.steps = c.steps[:len(c.steps)-1]
	}
}

// Walk calls f on a node, with its wrappers, and if f says so on its parts.
func (c *Cursor) Walk(n tree.Node, f func(n tree.Node) (descend bool)) {
	if !f(n) {
		return
	}
	data := n.Data()
	if data.Tag() != tree.List && data.Tag() != tree.Map {
		return
	}
	for i := range data.Len() {
		c.Enter(data, i, n.IsSecret())
		c.Walk(data.Child(i), f)
		c.Leave()
	}
}

// Rewrite replaces each part, with its wrappers, by what f makes of it, children
// first. f may return codec.Omit.
func Rewrite(v codec.Value, f func(c *Cursor, n tree.Node) (tree.Node, error)) (codec.Value, error) {
	var c Cursor
	n, err := c.rewrite(tree.Node(v), f)
	if errors.Is(err, codec.Omit) {
		return codec.Value{}, nil
	}
	if err != nil {
		return codec.Value{}, err
	}
	return codec.Value(n), nil
}

func (c *Cursor) rewrite(n tree.Node, f func(*Cursor, tree.Node) (tree.Node, error)) (tree.Node, error) {
	var failure error
	if data := n.Data(); data.Tag() == tree.List || data.Tag() == tree.Map {
		n = tree.WithData(n, tree.Rebuild(data, func(i int, child tree.Node) (tree.Node, bool) {
			if failure != nil {
				return child, false
			}
			c.Enter(data, i, n.IsSecret())
			defer c.Leave()
			result, err := c.rewrite(child, f)
			if err != nil && !errors.Is(err, codec.Omit) {
				failure = err
			}
			return result, err != nil
		}))
	}
	if failure != nil {
		return n, failure
	}
	return f(c, n)
}
