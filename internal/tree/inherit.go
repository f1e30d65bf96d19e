package tree

// mostMerged is the longest list of dependencies that Inherit merges at once.
const mostMerged = 16

// Inherit is Wrap for a child that gets the marks of its parent. Merging a long list of
// dependencies into that of every child would take quadratic time, so the two lists are
// paired instead. [DepSet] reads such a pair, and [Settle] merges it.
func Inherit(child Node, m Marks) Node {
	if !m.HasDeps() || m.Deps.Len() <= mostMerged && !m.Deps.Has(HasPairedDeps) {
		return Wrap(child, m)
	}
	own := child.Marks()
	if own.HasDeps() && !own.Deps.Same(m.Deps) {
		pair := NewList(m.Deps, own.Deps)
		m.Deps = pair.retagged(List, pair.flags()|HasPairedDeps|isPair)
	}
	m.Secret = m.Secret || own.Secret
	return Wrap(child.Data(), m)
}

// Settle merges the dependencies that [Inherit] has paired, so that the node can be written.
func Settle(n Node) Node {
	switch {
	case !n.Has(HasPairedDeps):
		return n
	case n.Has(isPair):
		return NewDeps(Marks{Deps: n}.URNs())
	}
	return MapChildren(n, func(_ int, child Node) Node { return Settle(child) })
}
