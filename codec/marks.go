package codec

import (
	"iter"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// IsSecret reports whether the value as a whole is secret. Sealed and malformed
// values are.
func (v Value) IsSecret() bool { return v.node().IsSecret() }

// ContainsSecret reports whether the value is or holds a secret, at any depth.
func (v Value) ContainsSecret() bool { return v.node().Has(tree.HasSecret) }

// ContainsUnknown reports whether the value is or holds an unknown, at any
// depth. A reference whose ID is unknown is itself known.
func (v Value) ContainsUnknown() bool { return v.node().Has(tree.HasUnknown) }

// Dependencies returns the resources that the value as a whole depends on, sorted.
func (v Value) Dependencies() []resourceref.URN { return v.node().Marks().URNs() }

// AllDependencies returns the dependencies of the value and of all its parts, sorted.
func (v Value) AllDependencies() []resourceref.URN { return v.node().AllMarks().URNs() }

// WithSecret returns the value as a secret. Secrets inside it merge into this
// one, because the Node SDK misreads a secret that holds another.
func (v Value) WithSecret() Value { return Value(tree.Wrap(v.node(), tree.Marks{Secret: true})) }

// WithDependencies returns the value with more dependencies.
func (v Value) WithDependencies(urns ...resourceref.URN) Value {
	return Value(tree.Wrap(v.node(), tree.Marks{Deps: tree.NewDeps(urns)}))
}

// Reveal returns the value with its secrecy taken off at every depth, so that it
// can be read and printed. Dependencies stay, and so do sealed and malformed
// values.
func (v Value) Reveal() Value { return Value(tree.Strip(v.node(), tree.HasOpenSecret)) }

// RevealMarks takes off both secrecy and dependencies, at every depth, and
// returns where they were. A provider can then work on plain Go values, and keep
// its outputs secret with [Marks.Apply].
func (v Value) RevealMarks() (Value, Marks) {
	return Value(tree.Strip(v.node(), tree.HasOpenSecret|tree.HasOutput)), Marks{v}
}

// Marks records where a value had secrets and dependencies.
type Marks struct{ from Value }

// SecretPaths yields the path of each outermost secret.
func (m Marks) SecretPaths() iter.Seq[Path] {
	return func(yield func(Path) bool) { secretPaths(Path{}, m.from.node(), yield) }
}

func secretPaths(at Path, n tree.Node, yield func(Path) bool) bool {
	if n.IsSecret() {
		return yield(at)
	}
	data := n.Data()
	for i, child := range data.Children() {
		if child.Has(tree.HasSecret) && !secretPaths(at.child(data, i), child, yield) {
			return false
		}
	}
	return true
}

// Apply puts the marks on v, each at its path. A mark whose key is gone is
// dropped. Where v has another shape on the way to a mark, or a list of another
// length, that whole part gets the mark. Marks follow paths, not data: a secret
// that was copied to another place needs [Value.WithSecret] there.
func (m Marks) Apply(v Value) Value { return Value(applyMarks(m.from.node(), v.node())) }

func applyMarks(from, to tree.Node) tree.Node {
	if !from.Has(tree.HasSecret | tree.HasOutput) {
		return to
	}
	source, target := from.Data(), to.Data()
	switch {
	case source.Tag() == tree.Map && target.Tag() == tree.Map:
		target = tree.MapChildren(target, func(i int, child tree.Node) tree.Node {
			marked, _ := source.Field(target.Entries()[i].Key())
			return applyMarks(marked, child)
		})
	case source.Tag() == tree.List && target.Tag() == tree.List && source.Len() == target.Len():
		target = tree.MapChildren(target, func(i int, child tree.Node) tree.Node {
			return applyMarks(source.Child(i), child)
		})
	default:
		return tree.Wrap(to, from.AllMarks())
	}
	return tree.Wrap(tree.WithData(to, target), from.Marks())
}
