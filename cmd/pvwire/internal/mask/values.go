package mask

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// Value applies Text to every string and key of a value that is not in a secret.
// If there is nothing to mask, the result is the same node.
func (s *Set) Value(n tree.Node) tree.Node {
	if text, ok := n.Text(); ok {
		if masked := s.Text(text); masked != text {
			return tree.NewString(masked)
		}
		return n
	}
	if n.IsSecret() || n.Tag() < tree.List {
		return n
	}
	masked := tree.Rebuild(n, func(i int, child tree.Node) (tree.Node, bool) {
		if n.Tag() > tree.Map && n.Entries()[i].Key() == sig.Key {
			return child, false
		}
		return s.Value(child), false
	})
	switch {
	case n.Tag() == tree.Map:
		return s.keys(masked)
	case !masked.Same(n) && (n.Tag() == tree.Asset || n.Tag() == tree.Archive):
		// The hash of contents that hold a secret would confirm a guess at it.
		return tree.Rebuild(masked, func(i int, field tree.Node) (tree.Node, bool) { return field, masked.Entries()[i].Key() == "hash" })
	}
	return masked
}

func (s *Set) keys(n tree.Node) tree.Node {
	if !slices.ContainsFunc(n.Entries(), func(e tree.Entry) bool { return s.Text(e.Key()) != e.Key() }) {
		return n
	}
	entries := slices.Clone(n.Entries())
	for i, e := range entries {
		entries[i] = tree.NewEntry(s.Key(e.Key(), i), e.Value)
	}
	return tree.NewMap(entries...)
}

// Key is Text for the i-th key of a map. A masked key gets that number, to stay unique.
func (s *Set) Key(key string, i int) string {
	if masked := s.Text(key); masked != key {
		return strings.ToValidUTF8(masked, "?") + "#" + strconv.Itoa(i+1)
	}
	return key
}

// Path applies Text to each key of a path.
func (s *Set) Path(path codec.Path) (masked codec.Path) {
	for _, step := range path.Steps() {
		if step.Kind == codec.StepIndex {
			masked = masked.Index(step.Index)
		} else {
			masked = masked.Key(s.Text(step.Key))
		}
	}
	return masked
}
