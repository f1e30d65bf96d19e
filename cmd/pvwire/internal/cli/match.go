package cli

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
)

// splitPattern cuts a path before its first wildcard. rest is empty if it has none.
func splitPattern(pattern codec.Path) (fixed codec.Path, rest []codec.Step) {
	steps := pattern.Steps()
	i := slices.IndexFunc(steps, func(s codec.Step) bool { return s.Kind == codec.StepWildcard })
	if i < 0 {
		return pattern, nil
	}
	return codec.PathOf(steps[:i]...), steps[i:]
}

// matcher finds the parts of values that the steps of a pattern lead to.
type matcher struct {
	// found is called on each, until it returns an error.
	found func(codec.Value) error

	hits, misses int
}

// match takes a value that is ready to be printed. A secret or an unknown on the way is one
// match, because what is in it cannot be told.
func (m *matcher) match(v codec.Value, steps []codec.Step) error {
	n := inspect.Of(v)
	data := n.Data()
	switch {
	case len(steps) == 0 || n.IsSecret() || data.Tag() == inspect.Unknown || data.Text() == secret.Mask:
		m.hits++
		return m.found(v)
	case steps[0].Kind == codec.StepWildcard && data.Tag().IsPlainContainer():
		for _, child := range data.Children() {
			if err := m.match(child.Value(), steps[1:]); err != nil {
				return err
			}
		}
		return nil
	case steps[0].Kind != codec.StepWildcard:
		if part, err := v.Get(codec.PathOf(steps[0])); err == nil {
			return m.match(part, steps[1:])
		}
	}
	m.misses++
	return nil
}

// foundNothing reports whether there were values, and none had the rest of the path. A
// wildcard over an empty list is no mistake.
func (m *matcher) foundNothing() bool { return m.hits == 0 && m.misses > 0 }
