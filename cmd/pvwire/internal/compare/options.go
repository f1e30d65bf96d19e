package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// options stands beside a resource's sides in the paths that are printed.
const options form.Role = "options"

// sharedOptions mean the same in every form that has them.
var sharedOptions = []string{
	"parent", "provider", "protect", "dependencies", "retainOnDelete", "deletedWith", "ignoreChanges", "additionalSecretOutputs",
}

// commonOptions returns the options of a resource that can be compared.
func (c *Files) commonOptions(then, now form.Resource) (before, after codec.Value) {
	if then.Options.Kind() != codec.KindMap || now.Options.Kind() != codec.KindMap {
		if hasOptions(then) || hasOptions(now) {
			c.skipped.count("the options of ", ", which only one file has")
		}
		return before, after
	}
	// A provider's ID is new in every stack, and unknown in its first preview.
	keepsIDs := then.URN == now.URN && !c.old.Form.Omits(form.SomeSides) && !c.new.Form.Omits(form.SomeSides)
	a := spelling{home: homeOf(then.URN, now.URN), keepsIDs: keepsIDs}.options(inspect.Of(then.Options))
	b := spelling{home: homeOf(now.URN, then.URN), keepsIDs: keepsIDs}.options(inspect.Of(now.Options))
	if c.old.Form != c.new.Form && (c.old.Form.Omits(form.SomeOptions) || c.new.Form.Omits(form.SomeOptions)) {
		all := len(a) + len(b)
		for _, both := range [][2]map[string]inspect.Node{{a, b}, {b, a}} {
			maps.DeleteFunc(both[0], func(name string, _ inspect.Node) bool {
				_, inBoth := both[1][name]
				return !inBoth || !slices.Contains(sharedOptions, name)
			})
		}
		if len(a)+len(b) < all {
			c.skipped.note("options that are in one file only, or that the two forms spell differently")
		}
	}
	return inspect.NewMap(a).Value(), inspect.NewMap(b).Value()
}

// WithOptions returns a resource's sides and options as one value, spelled so that two runs
// that did the same give the same.
func WithOptions(r form.Resource) codec.Value {
	if kept := (spelling{keepsIDs: true}).options(inspect.Of(r.Options)); len(kept) > 0 {
		r.Sides = maps.Clone(r.Sides)
		r.Sides[options] = inspect.NewMap(kept).Value()
	}
	return r.Value()
}

func hasOptions(r form.Resource) bool { return len(spelling{}.options(inspect.Of(r.Options))) > 0 }

// spelling takes out of options and calls what differs between runs that did the same.
type spelling struct {
	// home starts the URNs of the file's own stack, if the other file is of another stack.
	home     string
	keepsIDs bool
}

func homeOf(own, other resourceref.URN) string {
	if own.Stack() == other.Stack() && own.Project() == other.Project() {
		return ""
	}
	return "urn:pulumi:" + own.Stack() + "::" + own.Project() + "::"
}

func (s spelling) options(all inspect.Node) map[string]inspect.Node {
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
		if option = s.option(all.Key(i), option); !isDefault(option) {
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

// option also leaves out the members that are at their defaults, as some forms do.
func (s spelling) option(name string, n inspect.Node) inspect.Node {
	if n.Tag() == inspect.String {
		return inspect.Of(codec.String(s.urn(n.Text(), !s.keepsIDs && strings.HasPrefix(name, "provider"))))
	}
	if !n.Tag().IsPlainContainer() {
		return n
	}
	spelled := n.Rewrite(func(_ int, part inspect.Node) inspect.Node {
		if part = s.option(name, part); n.Tag() == inspect.Map && isDefault(part) {
			return inspect.Omit()
		}
		return part
	})
	if n.Tag() != inspect.List || n.Len() < 2 || !slices.Contains(unordered, name) {
		return spelled
	}
	return inspect.NewList(slices.CompactFunc(sortedItems(spelled), func(a, b inspect.Node) bool { return a.Value().Equal(b.Value()) })...)
}

func (s spelling) urn(text string, dropsID bool) string {
	if dropsID {
		if provider, err := resourceref.ParseProvider(text); err == nil {
			text = string(provider.URN)
		}
	}
	local, isHome := strings.CutPrefix(text, s.home)
	if s.home != "" && isHome && resourceref.URN(text).Type() == resourceref.StackType {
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

// sortedItems returns a list's items in the order of their printed text.
func sortedItems(list inspect.Node) []inspect.Node {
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
