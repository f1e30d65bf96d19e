package refs

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// timeline compares each update with the last one that could be read, which is all that it holds.
type timeline struct {
	masker secrets.Masker
	// resource and path pick the changes, as [History] says. metResource says that an update had the resource.
	resource    string
	path        codec.Path
	metResource bool

	config    version
	resources []version
}

// version is the config, or one resource, as an update left it. It is zero where there was none.
type version struct {
	// key tells a resource apart from the others, and stays the same if the stack is renamed.
	key, title string
	value      codec.Value
	// bag is set for the config and the stack, and is the key under which their entries stand.
	bag string
}

const configKey = "config"

func (t *timeline) wants(urn resourceref.URN) bool {
	if t.resource != "" {
		return form.IsNamed(urn, t.resource)
	}
	return t.path.Len() == 0 || urn.Type() == resourceref.StackType
}

func (t *timeline) nextConfig(settings inspect.Node) []compare.Change {
	if t.resource != "" {
		return nil
	}
	if settings.Tag() == inspect.Null {
		settings = inspect.NewMap(nil)
	}
	before := t.config
	t.config = version{key: configKey, bag: configKey, value: inspect.NewMap(map[string]inspect.Node{configKey: settings}).Value()}
	return t.between(before, t.config)
}

func (t *timeline) nextResources(resources []form.Resource) (all []compare.Change) {
	earlier := make(map[string]version, len(t.resources))
	for _, v := range t.resources {
		earlier[v.key] = v
	}
	var now []version
	copies := map[string]int{}
	for _, r := range resources {
		v := version{key: fmt.Sprintf("%q %q %q %q", r.URN.ParentTypes(), r.URN.Type(), r.URN.Name(), r.Copy), title: r.Title(), value: changes.WithOptions(r)}
		if r.IsStack {
			v.key, v.bag = "stack", string(form.Outputs)
		} else if t.resource == "" && t.path.Len() > 0 {
			continue
		}
		copies[v.key]++
		v.key += strconv.Itoa(copies[v.key])
		now, all = append(now, v), append(all, t.between(earlier[v.key], v)...)
		delete(earlier, v.key)
	}
	for _, v := range t.resources {
		if _, isGone := earlier[v.key]; isGone {
			all = append(all, t.between(v, version{})...)
		}
	}
	t.resources, t.metResource = now, t.metResource || now != nil
	// The config has gone before, and the stack's outputs come next.
	slices.SortStableFunc(all, func(a, b compare.Change) int { return rankOf(a) - rankOf(b) })
	return all
}

func rankOf(c compare.Change) int {
	if resourceref.URN(c.Resource).Type() == resourceref.StackType {
		return 0
	}
	return 1
}

// between returns the changes that are wanted from one version to the next.
func (t *timeline) between(before, after version) (all []compare.Change) {
	subject, whole := after, codec.Difference(0)
	switch nothing := inspect.NewMap(nil).Value(); {
	case before.key == "":
		before.value, whole = nothing, codec.Added
	case after.key == "":
		subject, after.value, whole = before, nothing, codec.Removed
	}
	patterns := t.patterns(subject)
	switch {
	case whole == 0 || t.path.Len() > 0:
	case subject.bag == "" || t.resource != "":
		return []compare.Change{{Resource: t.masker.Text(subject.title), What: whole, Words: []string{whole.String()}}}
	default:
		patterns = []codec.Path{codec.Path{}.Key(subject.bag).Wildcard()}
	}
	for _, pattern := range patterns {
		steps := pattern.Steps()
		// This is exact also inside a secret, where a change is told only for the whole secret.
		old, wasThere := partsAt(inspect.Reveal(before.value), steps)
		now, isThere := partsAt(inspect.Reveal(after.value), steps)
		if !wasThere && !isThere || !changes.Differ(old.Value(), now.Value()) {
			continue
		}
		// An index names a position, so an item that has moved there is a change.
		view := changes.View{Within: pattern, Literal: slices.ContainsFunc(steps, func(s codec.Step) bool { return s.Kind == codec.StepIndex })}
		for c := range view.Between(t.masker, changes.Mask(t.masker, before.value), changes.Mask(t.masker, after.value)) {
			c.Resource = t.masker.Text(subject.title)
			all = append(all, compare.Change(c))
		}
	}
	return all
}

// patterns returns the places in a version that the user's path may mean.
func (t *timeline) patterns(v version) []codec.Path {
	all, sides := []codec.Path{t.path}, []string{string(form.Inputs), string(form.Outputs)}
	if t.path.Len() == 0 {
		return all
	}
	if t.resource == "" {
		if sides = []string{v.bag}; t.path.Steps()[0].Key != v.bag {
			all = nil
		}
	}
	for _, side := range sides {
		all = append(all, codec.Path{}.Key(side).Join(t.path))
	}
	return all
}

// partsAt cuts a revealed value down to what a pattern leads to, with the marks on the way there.
// A sealed secret on the way stays whole.
func partsAt(n inspect.Node, steps []codec.Step) (_ inspect.Node, found bool) {
	data := n.Data()
	if len(steps) == 0 || data.Tag() == inspect.Sealed {
		return n, true
	}
	kept := map[string]inspect.Node{}
	for i := range data.Len() {
		step := codec.Step{Key: data.Key(i)}
		if data.Tag() == inspect.List {
			step = codec.Step{Kind: codec.StepIndex, Index: i}
		}
		if steps[0].Kind != codec.StepWildcard && steps[0] != step {
			continue
		}
		if part, found := partsAt(data.Child(i), steps[1:]); found {
			kept[fmt.Sprint(step)] = part
		}
	}
	return n.WithData(inspect.NewMap(kept)), len(kept) > 0
}
