package pvjson

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// fitState takes out of a value what the state form cannot hold, as far as the
// options allow, and spells references as the engine's state reader needs them.
func fitState(v codec.Value, s *settings.Settings) (codec.Value, error) {
	var c visit.Cursor
	var failure error
	lose := func(cause error, detail string) {
		switch {
		case s.OnLoss != nil:
			s.OnLoss(c.Error(cause, detail))
		case failure == nil:
			failure = c.Error(cause, detail)
		}
	}
	c.Walk(tree.Node(v), func(n tree.Node) bool {
		if n.Marks().HasDeps() && !s.DropDependencies {
			lose(codec.ErrDependencies, "the state form cannot hold dependencies")
		}
		if data := n.Data(); data.Tag() == tree.Ref && data.EssentialRef().Name+string(data.EssentialRef().Type) != "" {
			lose(codec.ErrMalformed, "the state form cannot hold a reference's name or type apart from its URN")
		}
		return true
	})
	if failure != nil {
		return codec.Value{}, failure
	}
	return codec.Value(withStateRefs(tree.Strip(tree.Node(v), tree.HasOutput))), nil
}

// withStateRefs keeps every other envelope as it is, so nested secrets stay nested.
func withStateRefs(n tree.Node) tree.Node {
	switch {
	case n.Tag() < tree.List || n.Tag() >= tree.Sealed:
		return n
	case n.Tag() != tree.Ref:
		return tree.MapChildren(n, func(_ int, child tree.Node) tree.Node { return withStateRefs(child) })
	}
	fields := []tree.Entry{tree.NewEntry("packageVersion", tree.NewString(n.TextField("packageVersion")))}
	for _, e := range n.Entries() {
		switch e.Key() {
		case "name", "type", "packageVersion":
		case "id":
			fields = append(fields, tree.NewEntry("id", tree.NewString(n.TextField("id"))))
		default:
			fields = append(fields, tree.NewEntry(e.Key(), withStateRefs(e.Value)))
		}
	}
	return tree.Classify(tree.NewMap(fields...))
}
