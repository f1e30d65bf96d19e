package codec

import (
	"errors"
	"iter"

	"github.com/pvwire/pvwire/internal/tree"
)

// Walk yields v and then each of its parts, parents first and keys in order. It
// yields a secret but does not enter it. Each part has the dependencies of all that
// is around it.
func (v Value) Walk() iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) { walk(Path{}, v, yield) }
}

func walk(at Path, v Value, yield func(Path, Value) bool) bool {
	if !yield(at, v) {
		return false
	}
	data, marks := v.visible(), v.node().Marks()
	for i, child := range data.Children() {
		if !walk(at.child(data, i), Value(tree.Inherit(child, marks)), yield) {
			return false
		}
	}
	return true
}

// Match yields each part that a pattern matches, with its path and marks. Keys
// and indexes lead into a secret, but a wildcard matches nothing there, because
// it would tell the secret's keys.
func (v Value) Match(pattern Path) iter.Seq2[Path, Value] {
	return func(yield func(Path, Value) bool) { match(Path{}, v, pattern.Steps(), yield) }
}

func match(at Path, v Value, steps []Step, yield func(Path, Value) bool) bool {
	if len(steps) == 0 {
		return yield(at, v)
	}
	if steps[0].Kind != StepWildcard {
		child, ok := v.lookup(steps[0])
		return !ok || match(at.with(steps[0]), child, steps[1:], yield)
	}
	data, marks := v.visible(), v.node().Marks()
	for i, child := range data.Children() {
		if !match(at.child(data, i), Value(tree.Inherit(child, marks)), steps[1:], yield) {
			return false
		}
	}
	return true
}

// Omit is returned by the function given to [Value.Transform] to remove a map's
// entry. In a list or at the top it leaves a null, so indexes never shift.
var Omit = errors.New("omit this value") //nolint:revive,staticcheck // A signal, like fs.SkipDir.

// Transform returns v with each part replaced by what f makes of it, children
// first. Marks only accumulate: the result keeps the secrecy and dependencies of
// the part that it replaces, and what is not changed keeps its exact spelling.
//
// Transform does enter secrets, without opening them. There f gets each part as
// a secret, with the path of the outermost secret, and an error from f is
// replaced by [ErrWithheld]. A part comes with its own dependencies only.
// The result has the limits that [Value.Set] describes.
func (v Value) Transform(f func(Path, Value) (Value, error)) (Value, error) {
	t := transformer{f: f}
	n, _ := t.part(v.node(), Path{}, false)
	if t.err != nil {
		return Value{}, t.err
	}
	return withinHighestLimits(n)
}

type transformer struct {
	f   func(Path, Value) (Value, error)
	err error
}

func (t *transformer) part(n tree.Node, at Path, inSecret bool) (result tree.Node, omit bool) {
	secret := inSecret || n.IsSecret()
	if data := n.Data(); data.Tag() == tree.List || data.Tag() == tree.Map {
		n = t.children(n, at, secret)
	}
	if t.err != nil {
		return n, false
	}
	given := tree.Wrap(n, tree.Marks{Secret: inSecret})
	replacement, err := t.f(at, Value(given))
	switch {
	case errors.Is(err, Omit):
		return tree.Node{}, true
	case err != nil && secret:
		t.err = &Error{Path: at, Err: ErrWithheld, Detail: "the transform failed on a secret; its error is withheld"}
	case err != nil:
		t.err = &Error{Path: at, Err: err, Detail: err.Error()}
	case replacement.node().Same(given):
	case inSecret:
		return tree.Strip(tree.Wrap(replacement.node(), n.Marks()), tree.HasOpenSecret), false
	default:
		return tree.Wrap(replacement.node(), n.Marks()), false
	}
	return n, false
}

func (t *transformer) children(n tree.Node, at Path, secret bool) tree.Node {
	data := n.Data()
	if secret {
		// Stripping inner secrets once, here, lets each part inside be wrapped in constant time.
		data = tree.Strip(data, tree.HasOpenSecret)
	}
	rebuilt := tree.Rebuild(data, func(i int, child tree.Node) (tree.Node, bool) {
		switch {
		case t.err != nil:
			return child, false
		case secret:
			return t.part(child, at, true)
		}
		return t.part(child, at.child(data, i), false)
	})
	if rebuilt.Same(data) {
		return n
	}
	return tree.WithData(n, rebuilt)
}
