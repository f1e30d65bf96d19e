package compare

import (
	"maps"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// sharedOptions mean the same in every form that has them.
var sharedOptions = []string{
	"parent", "provider", "protect", "dependencies", "retainOnDelete", "deletedWith", "ignoreChanges", "additionalSecretOutputs",
}

// commonOptions returns the options of a resource that can be compared.
func (c *Comparison) commonOptions(then, now form.Resource) (before, after codec.Value) {
	if then.Options.Kind() != codec.KindMap || now.Options.Kind() != codec.KindMap {
		if hasOptions(then) || hasOptions(now) {
			c.skipped.count("the options of ", ", which only one file has")
		}
		return before, after
	}
	// A provider's ID is new in every stack, and unknown in its first preview.
	keepsIDs := then.URN == now.URN && !c.old.Form.Omits(form.SomeSides) && !c.new.Form.Omits(form.SomeSides)
	a := changes.Spelling{Home: homeOf(then.URN, now.URN), KeepsIDs: keepsIDs}.Options(inspect.Of(then.Options))
	b := changes.Spelling{Home: homeOf(now.URN, then.URN), KeepsIDs: keepsIDs}.Options(inspect.Of(now.Options))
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

func hasOptions(r form.Resource) bool {
	return len(changes.Spelling{}.Options(inspect.Of(r.Options))) > 0
}

func homeOf(own, other resourceref.URN) string {
	if own.Stack() == other.Stack() && own.Project() == other.Project() {
		return ""
	}
	return "urn:pulumi:" + own.Stack() + "::" + own.Project() + "::"
}
