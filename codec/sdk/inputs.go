package sdk

import (
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Inputs is what a registration sends for a resource's inputs.
type Inputs struct {
	// Properties is the bag, downgraded for the peer.
	Properties codec.Value
	// PropertyDependencies has a sorted list, perhaps empty, for each property.
	PropertyDependencies map[string][]resourceref.URN
	// Dependencies is the union of those lists.
	Dependencies []resourceref.URN
}

// ExcludeReferences makes [ResourceInputs] and [SplitDependencies] leave the resources that are merely
// referenced, outside any secret or output, out of the dependencies, provided the
// peer accepts references. Remote components and method calls use it.
func ExcludeReferences() codec.Option {
	return func(s *settings.Settings) { s.ExcludeReferences = true }
}

// ResourceInputs prepares a struct, map or Value for a registration. It leaves out
// the top-level id and urn, collects each property's dependencies, and then calls
// [Downgrade]. A property depends on the resources of every output in it, and on
// every resource that it references.
//
// An ordinary registration holds no output values, so pass the engine's features
// Without(OutputValues); a remote component's does.
//
// A dependency on a local component should be replaced by that component's descendants.
// That is left to the caller, who knows the resource tree; package monitor does it.
func ResourceInputs(inputs any, peer Features, opts ...codec.Option) (Inputs, error) {
	v, err := bagOf(inputs, opts)
	if err != nil {
		return Inputs{}, err
	}
	all := tree.Node(v)
	bag := tree.Rebuild(all, func(i int, n tree.Node) (tree.Node, bool) { return n, isReserved(all.KeyAt(i)) })
	result := Inputs{PropertyDependencies: map[string][]resourceref.URN{}}
	if result.Properties, err = Downgrade(codec.Value(bag), peer, opts...); err != nil {
		return Inputs{}, err
	}
	for key, urns := range propertyDependencies(bag, peer, opts) {
		result.Dependencies = append(result.Dependencies, urns...)
		if _, sent := result.Properties.Field(key); sent {
			result.PropertyDependencies[key] = urns
		}
	}
	result.Dependencies = sortedSet(result.Dependencies)
	return result, nil
}

func bagOf(x any, opts []codec.Option) (codec.Value, error) {
	v, err := codec.ValueOf(x, opts...)
	if err != nil {
		return v, err
	}
	return v, checkBag(v)
}

// propertyDependencies yields what each property of a bag depends on, sorted.
func propertyDependencies(bag tree.Node, peer Features, opts []codec.Option) iter.Seq2[string, []resourceref.URN] {
	withDirectReferences := !settings.Of(opts).ExcludeReferences || !peer.Has(References)
	return func(yield func(string, []resourceref.URN) bool) {
		for _, e := range bag.Entries() {
			var outputs tree.DepSet
			outputs.AddAll(e.Value)
			if !yield(e.Key(), sortedSet(appendReferences(outputs.URNs(), e.Value, withDirectReferences))) {
				return
			}
		}
	}
}

func isReserved(key string) bool { return key == "id" || key == "urn" }

// appendReferences adds the URNs of references if take is set. As in Node, a reference inside a
// secret or output counts either way.
func appendReferences(urns []resourceref.URN, n tree.Node, take bool) []resourceref.URN {
	if !n.Has(tree.HasRef) {
		return urns
	}
	take = take || n.IsSecret() || n.Marks().HasDeps()
	data := n.Data()
	if data.Tag() == tree.Ref && take {
		return append(urns, data.Ref().URN)
	}
	for _, child := range data.Children() {
		urns = appendReferences(urns, child, take)
	}
	return urns
}

func sortedSet(urns []resourceref.URN) []resourceref.URN {
	slices.Sort(urns)
	return slices.Compact(urns)
}
