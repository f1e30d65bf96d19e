package changes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// OptionsSide starts the printed path of an option, as in options.protect.
const OptionsSide form.Role = "options"

// WithOptions returns a resource's sides and options as one value. Two runs that did the same thing
// give the same value.
func WithOptions(r form.Resource) codec.Value {
	if kept := (Spelling{KeepsIDs: true}).Options(inspect.Of(r.Options)); len(kept) > 0 {
		r.Sides = maps.Clone(r.Sides)
		r.Sides[OptionsSide] = inspect.NewMap(kept).Value()
	}
	return r.Value()
}

// Spelling removes from options and calls whatever differs between two runs that did the same
// thing, such as a callback's port.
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
		if option = s.Option(all.Key(i), option); !IsDefault(option) {
			kept[all.Key(i)] = option
		}
	}
	return kept
}

// unordered are the options, and the members of calls, that are sets.
var unordered = []string{
	"dependencies", "propertyDependencies", "additionalSecretOutputs", "ignoreChanges", "replaceOnChanges", "replaceWith",
	"inputDependencies", "stateDependencies", "diffs", "replaces", "stables", "keys", "deletes", "diffReasons", "replaceReasons",
	"configSecretKeys", "argDependencies", "returnDependencies",
}

func namesProviders(name string) bool { return strings.HasPrefix(name, "provider") }

// IsSpelledWhole reports whether [Spelling.Option] needs a member's name to spell its parts.
func IsSpelledWhole(name string) bool {
	return namesProviders(name) || slices.Contains(unordered, name)
}

// DroppedIDs returns the IDs of providers that [Spelling.Option] takes out of a member.
func (s Spelling) DroppedIDs(name string, n inspect.Node) inspect.Node {
	if s.KeepsIDs || !namesProviders(name) {
		return inspect.Node{}
	}
	if n.Tag().IsPlainContainer() {
		return n.Rewrite(func(_ int, part inspect.Node) inspect.Node { return s.DroppedIDs(name, part) })
	}
	provider, err := resourceref.ParseProvider(n.Text())
	if err != nil {
		return inspect.Node{}
	}
	return inspect.Of(codec.String(strings.TrimPrefix(n.Text(), string(provider.URN)+"::")))
}

// Option also leaves out the members that are at their defaults, as some forms do.
func (s Spelling) Option(name string, n inspect.Node) inspect.Node {
	if n.Tag() == inspect.String {
		if text := s.urn(n.Text(), !s.KeepsIDs && namesProviders(name)); text != n.Text() {
			return inspect.Of(codec.String(text))
		}
	}
	if !n.Tag().IsPlainContainer() {
		return n
	}
	spelled := n.Rewrite(func(_ int, part inspect.Node) inspect.Node {
		if part = s.Option(name, part); n.Tag() == inspect.Map && IsDefault(part) {
			return inspect.Omit()
		}
		return part
	})
	if n.Tag() != inspect.List || n.Len() < 2 || !slices.Contains(unordered, name) {
		return spelled
	}
	var items []inspect.Node
	for _, item := range spelled.Children() {
		items = append(items, item)
	}
	SortByText(items, func(item inspect.Node) inspect.Node { return item })
	return inspect.NewList(slices.CompactFunc(items, func(a, b inspect.Node) bool { return a.Value().Equal(b.Value()) })...)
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

// IsDefault reports whether a node is null, false, 0, or empty.
func IsDefault(n inspect.Node) bool {
	switch tag := n.Tag(); tag {
	case inspect.Bool, inspect.Number:
		return n.Value().Equal(codec.Bool(false)) || n.Value().Equal(codec.Number(0))
	case inspect.String:
		return n.Value().Equal(codec.String(""))
	default:
		return tag == inspect.Null || tag.IsPlainContainer() && n.Len() == 0
	}
}

// SortByText puts items in the order in which their nodes print. It is stable.
func SortByText[T any](items []T, node func(T) inspect.Node) {
	type keyed struct {
		text string
		// contents orders secrets, which all print alike.
		contents uint64
		item     T
	}
	all := make([]keyed, len(items))
	for i, item := range items {
		all[i] = keyed{node(item).Value().String(), fingerprint(node(item).Reveal()), item}
	}
	slices.SortStableFunc(all, func(a, b keyed) int {
		return cmp.Or(strings.Compare(a.text, b.text), cmp.Compare(a.contents, b.contents))
	})
	for i := range all {
		items[i] = all[i].item
	}
}
