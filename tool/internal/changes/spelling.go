package changes

import (
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// OptionsSide stands beside a resource's sides in the paths that are printed.
const OptionsSide form.Role = "options"

// WithOptions returns a resource's sides and options as one value, spelled so that two runs
// that did the same give the same.
func WithOptions(r form.Resource) codec.Value {
	if kept := (Spelling{KeepsIDs: true}).Options(inspect.Of(r.Options)); len(kept) > 0 {
		r.Sides = maps.Clone(r.Sides)
		r.Sides[OptionsSide] = inspect.NewMap(kept).Value()
	}
	return r.Value()
}

// Spelling takes out of options and calls what differs between runs that did the same.
type Spelling struct {
	// Home starts the URNs of the file's own stack, if the other file is of another stack.
	Home string
	// KeepsIDs leaves the ID in the name of a provider.
	KeepsIDs bool
}

// Options returns the options in a map that are not at their defaults.
func (s Spelling) Options(all inspect.Node) map[string]inspect.Node {
	kept := map[string]inspect.Node{}
	for i, option := range all.Children() {
		switch all.Key(i) {
		case "packageRef", "aliasSpecs":
			// One is new in each run, and the other is a flag of the protocol.
			continue
		case "transforms", "stateMigrations":
			// Each callback has a new port and token.
			option = inspect.Of(codec.Number(float64(option.Len())))
		}
		if option = s.Option(all.Key(i), option); !isDefault(option) {
			kept[all.Key(i)] = option
		}
	}
	return kept
}

// unordered are the options, and the members of calls, that are sets.
var unordered = []string{
	"dependencies", "propertyDependencies", "additionalSecretOutputs", "ignoreChanges", "replaceOnChanges", "replaceWith",
	"inputDependencies", "stateDependencies", "diffs", "replaces", "stables",
}

// Option also leaves out the members that are at their defaults, as some forms do.
func (s Spelling) Option(name string, n inspect.Node) inspect.Node {
	if n.Tag() == inspect.String {
		return inspect.Of(codec.String(s.urn(n.Text(), !s.KeepsIDs && strings.HasPrefix(name, "provider"))))
	}
	if !n.Tag().IsPlainContainer() {
		return n
	}
	spelled := n.Rewrite(func(_ int, part inspect.Node) inspect.Node {
		if part = s.Option(name, part); n.Tag() == inspect.Map && isDefault(part) {
			return inspect.Omit()
		}
		return part
	})
	if n.Tag() != inspect.List || n.Len() < 2 || !slices.Contains(unordered, name) {
		return spelled
	}
	return inspect.NewList(slices.CompactFunc(SortedItems(spelled), func(a, b inspect.Node) bool { return a.Value().Equal(b.Value()) })...)
}

func (s Spelling) urn(text string, dropsID bool) string {
	if dropsID {
		if provider, err := resourceref.ParseProvider(text); err == nil {
			text = string(provider.URN)
		}
	}
	local, isHome := strings.CutPrefix(text, s.Home)
	if s.Home != "" && isHome && resourceref.URN(text).Type() == resourceref.StackType {
		// The root resource is named after its stack.
		return string(resourceref.StackType)
	}
	return local
}

func isDefault(n inspect.Node) bool {
	v := n.Value()
	return n.Tag() == inspect.Null || n.Tag().IsPlainContainer() && n.Len() == 0 ||
		v.Equal(codec.Bool(false)) || v.Equal(codec.String("")) || v.Equal(codec.Number(0))
}

// SortedItems returns a list's items in the order of their printed text.
func SortedItems(list inspect.Node) []inspect.Node {
	type keyed struct {
		text string
		item inspect.Node
	}
	all := make([]keyed, list.Len())
	for i, item := range list.Children() {
		all[i] = keyed{item.Value().String(), item}
	}
	slices.SortStableFunc(all, func(a, b keyed) int { return strings.Compare(a.text, b.text) })
	items := make([]inspect.Node, len(all))
	for i := range all {
		items[i] = all[i].item
	}
	return items
}
