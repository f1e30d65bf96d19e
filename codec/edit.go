package codec

import (
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/internal/tree"
)

// Get returns the part at a path, with the marks of all that is around it. The
// cause of an error is [ErrMissing], or [ErrUnknown], [ErrSealed] or
// [ErrMalformed] where the path runs into such a value. For a path with
// wildcards, use [Value.Match].
func (v Value) Get(path Path) (Value, error) {
	n, secret := v.node(), false
	var deps tree.DepSet
	var shown Path
	for _, step := range path.Steps() {
		marks := n.Marks()
		deps.AddList(marks.Deps)
		secret = secret || marks.Secret
		child, ok := step.in(n.Data())
		if !ok {
			return Value{}, stepError(shown, n.Data(), step, secret)
		}
		if n = child; !secret {
			shown = shown.with(step)
		}
	}
	return Value(tree.Wrap(n, tree.Marks{Secret: secret, Deps: deps.List()})), nil
}

// stepError says why a step leads nowhere from data, which is at a path.
func stepError(at Path, data tree.Node, step Step, secret bool) *Error {
	switch tag := data.Tag(); {
	case tag == tree.Unknown:
		return &Error{Path: at, Err: ErrUnknown, Detail: "the path runs into a value that is not known yet"}
	case tag == tree.Sealed:
		return &Error{Path: at, Err: ErrSealed, Detail: sealedDetail}
	case tag == tree.Malformed:
		return &Error{Path: at, Err: data.Reason().Cause, Detail: data.Reason().Detail}
	case step.Kind == StepWildcard:
		return &Error{Path: at, Err: ErrMissing, Detail: "a wildcard names no single value"}
	case secret:
		return &Error{Path: at, Err: ErrMissing, Detail: "the secret holds nothing at the rest of the path"}
	case step.Kind == StepKey && tag == tree.Map:
		return &Error{Path: at.with(step), Err: ErrMissing, Detail: "there is no such key"}
	case step.Kind == StepIndex && tag == tree.List:
		return &Error{Path: at.with(step), Err: ErrMissing, Detail: fmt.Sprintf("the list has length %d", data.Len())}
	case step.Kind == StepKey:
		return &Error{Path: at, Err: ErrMissing, Detail: "the path needs a map here, found " + Value(data).Kind().String()}
	}
	return &Error{Path: at, Err: ErrMissing, Detail: "the path needs a list here, found " + Value(data).Kind().String()}
}

// Set returns v with part at a path. It makes the maps and lists that are
// missing on the way, and an index just past the end appends. A wildcard stands
// for every child that is there.
//
// Marks only accumulate: the secrets and outputs around the part stay, and so do
// the marks of the value that it replaces. To be rid of those, delete it first.
//
// A result of over 9,000 levels or 2 GiB, which no option could allow, is an error.
func (v Value) Set(path Path, part Value) (Value, error) {
	if path.Len() > highestLimits.MaxDepth {
		return Value{}, tooDeep(&highestLimits)
	}
	e := editor{leaf: func(old tree.Node) (tree.Node, bool) { return tree.Wrap(part.node(), old.Marks()), false }, create: true}
	return e.run(v, path)
}

// Delete returns v without the parts that a path matches. A list's item becomes
// null, so indexes never shift. It is no error if nothing is there, or if the
// path runs into an unknown.
func (v Value) Delete(path Path) (Value, error) {
	e := editor{leaf: func(tree.Node) (tree.Node, bool) { return tree.Node{}, true }}
	return e.run(v, path)
}

type editor struct {
	leaf   func(old tree.Node) (result tree.Node, omit bool)
	create bool
	// afterWildcards counts the steps that follow the last wildcard. Only they make anything.
	afterWildcards int
	err            *Error
}

func (e *editor) run(v Value, path Path) (Value, error) {
	steps := path.Steps()
	for e.afterWildcards < len(steps) && steps[len(steps)-1-e.afterWildcards].Kind != StepWildcard {
		e.afterWildcards++
	}
	n, _ := e.edit(v.node(), steps, Path{}, false)
	if e.err != nil {
		return Value{}, e.err
	}
	return withinHighestLimits(n)
}

func (e *editor) edit(n tree.Node, steps []Step, at Path, secret bool) (tree.Node, bool) {
	if len(steps) == 0 {
		return e.leaf(n)
	}
	step, data := steps[0], n.Data()
	secret = secret || n.IsSecret()
	if _, found := step.in(data); !found && step.Kind != StepWildcard && e.create {
		if len(steps) > e.afterWildcards && data.Tag() < tree.Sealed {
			return n, false
		}
		data = e.makeRoom(data, step, at, secret)
	}
	if data.Tag() >= tree.Sealed && e.err == nil {
		e.err = stepError(at, data, step, secret)
	}
	if e.err != nil || data.Tag() != tree.List && data.Tag() != tree.Map {
		return n, false
	}
	return tree.WithData(n, tree.Rebuild(data, func(i int, child tree.Node) (tree.Node, bool) {
		if !step.matches(data, i) {
			return child, false
		}
		if secret {
			return e.edit(child, steps[1:], at, true)
		}
		return e.edit(child, steps[1:], at.child(data, i), false)
	})), false
}

// makeRoom returns data with a null at a step that it lacks.
func (e *editor) makeRoom(data tree.Node, step Step, at Path, secret bool) tree.Node {
	switch tag := data.Tag(); {
	case e.err != nil:
	case step.Kind == StepKey && tree.KeyProblem(step.Key) != "":
		e.err = &Error{Path: at, Err: ErrMalformed, Detail: tree.KeyProblem(step.Key)}
	case step.Kind == StepKey && tag == tree.Null:
		return tree.NewMap(tree.NewEntry(step.Key, tree.Node{}))
	case step.Kind == StepKey && tag == tree.Map:
		return tree.NewMap(append(slices.Clone(data.Entries()), tree.NewEntry(step.Key, tree.Node{}))...)
	case step.Kind == StepIndex && tag == tree.Null && step.Index == 0:
		return tree.NewList(tree.Node{})
	case step.Kind == StepIndex && tag == tree.List && step.Index == data.Len():
		return tree.NewList(append(slices.Clone(data.Items()), tree.Node{})...)
	default:
		e.err = stepError(at, data, step, secret)
	}
	return data
}
