package sdk

import (
	"maps"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// selfKey holds the resource whose method is called. The engine reads its URN straight
// from the Struct, so it must stay a bare reference.
const selfKey = "__self__"

// MergeDependencies returns the inputs of a Construct, or the arguments of a Call, with
// the dependencies that the request lists beside them: its InputDependencies or
// ArgDependencies. It serves for the replies to both as well.
//
// The listed dependencies go on the whole property. A property stays as it is if the output
// values in it already have all of them, or if it is a reference to the one resource that is
// listed. So does __self__. Decode the result with Into; a field that would lose a dependency
// is then an error.
func MergeDependencies[List interface{ GetUrns() []string }](bag codec.Value, lists map[string]List, opts ...codec.Option) (codec.Value, error) {
	if err := checkBag(bag); err != nil {
		return codec.Value{}, err
	}
	properties := maps.Collect(bag.Entries())
	for key, list := range lists {
		urns := make([]resourceref.URN, len(list.GetUrns()))
		for i, urn := range list.GetUrns() {
			urns[i] = resourceref.URN(urn)
		}
		// A property that is listed but absent was an output with no value, and becomes a null.
		if property := properties[key]; key != selfKey && !dependsOnAll(tree.Node(property), urns) {
			properties[key] = property.WithDependencies(urns...)
		}
	}
	return codec.ValueOf(properties, opts...)
}

func dependsOnAll(property tree.Node, urns []resourceref.URN) bool {
	own, data := property.AllMarks().URNs(), property.Data()
	return !slices.ContainsFunc(urns, func(urn resourceref.URN) bool {
		_, found := slices.BinarySearch(own, urn)
		return !found && (data.Tag() != tree.Ref || data.Ref().URN != urn)
	})
}

// SplitDependencies is the reverse of [MergeDependencies]: it downgrades a bag and lists
// the dependencies of each property, for the reply to a Construct or Call, or for a call's
// arguments. It counts them as [ResourceInputs] does, but keeps the keys id and urn, and
// sends __self__ as a bare reference.
func SplitDependencies(bag any, peer Features, opts ...codec.Option) (codec.Value, map[string][]string, error) {
	v, err := bagOf(bag, opts)
	if err != nil {
		return codec.Value{}, nil, err
	}
	downgraded, err := Downgrade(v, peer, opts...)
	if err != nil {
		return codec.Value{}, nil, err
	}
	properties := tree.Node(downgraded)
	if self, found := properties.Field(selfKey); found {
		if self.IsSecret() {
			return codec.Value{}, nil, &codec.Error{Path: codec.Path{}.Key(selfKey), Err: codec.ErrSecret, Detail: "the engine cannot call a method of a secret resource"}
		}
		properties = withField(properties, selfKey, self.Data())
	}
	lists := make(map[string][]string, properties.Len())
	for key, urns := range propertyDependencies(tree.Node(v), peer, opts) {
		lists[key] = make([]string, len(urns))
		for i, urn := range urns {
			lists[key][i] = string(urn)
		}
	}
	return codec.Value(properties), lists, nil
}
