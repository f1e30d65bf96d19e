package monitor

import (
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// bagOf returns a struct, a map or a Value as a Value, and any nil as an empty map.
func (c *Client) bagOf(x any) (codec.Value, error) {
	bag, err := codec.ValueOf(x, c.opts...)
	if err == nil && bag.Kind() == codec.KindNull {
		return codec.ValueOf(struct{}{})
	}
	return bag, err
}

// split returns a bag for a peer, and the dependencies of each property.
func (c *Client) split(x any, peer sdk.Features, more ...codec.Option) (codec.Value, map[string][]string, error) {
	bag, err := c.bagOf(x)
	if err != nil {
		return bag, nil, err
	}
	return sdk.SplitDependencies(bag, peer, slices.Concat(c.opts, more)...)
}

// splitInputs is split for inputs and arguments, in which a dependency on a local component
// stands for the component's descendants. A remote component or a method does not depend on a
// resource that it only refers to.
func (c *Client) splitInputs(x any, peer sdk.Features, isRemote bool) (codec.Value, map[string][]string, error) {
	var references codec.Option
	if isRemote {
		references = sdk.ExcludeReferences()
	}
	bag, lists, err := c.split(x, peer, references)
	isComponent := func(urn resourceref.URN) bool { return c.resources.node(urn).kind == Component }
	if err != nil || !slices.ContainsFunc(bag.AllDependencies(), isComponent) {
		return bag, lists, err
	}
	// No method of a Value takes a dependency away, so this rewrites the wire form.
	encoded, err := codec.Encode(bag, c.opts...)
	if err != nil {
		return bag, nil, err
	}
	c.expandComponents(structpb.NewStructValue(encoded))
	bag, err = codec.Decode[codec.Value](encoded, c.opts...)
	return bag, lists, err
}

// expandComponents applies resourceTree.expand to the dependencies of each output value in v.
func (c *Client) expandComponents(v *structpb.Value) {
	for _, item := range v.GetListValue().GetValues() {
		c.expandComponents(item)
	}
	fields := v.GetStructValue().GetFields()
	for _, field := range fields {
		c.expandComponents(field)
	}
	if list := fields["dependencies"].GetListValue(); list != nil && fields[sig.Key].GetStringValue() == sig.Output {
		var urns []string
		for _, urn := range list.GetValues() {
			urns = append(urns, urn.GetStringValue())
		}
		list.Values = nil
		for _, urn := range c.resources.expand(urns) {
			list.Values = append(list.Values, structpb.NewStringValue(urn))
		}
	}
}

// addListed gives a property the dependencies that are listed for it.
func (c *Client) addListed(lists map[string][]string) func(key string, property codec.Value) codec.Value {
	return func(key string, property codec.Value) codec.Value {
		return withMissing(property, convert.All[resourceref.URN](c.resources.expand(lists[key])))
	}
}

// withMissing adds dependencies to v. Those that it has somewhere inside stay there, and the others
// go on v as a whole.
func withMissing(v codec.Value, urns []resourceref.URN) codec.Value {
	inside := v.AllDependencies()
	return v.WithDependencies(slices.DeleteFunc(slices.Clone(urns), func(urn resourceref.URN) bool {
		_, found := slices.BinarySearch(inside, urn)
		return found
	})...)
}

// markEach adds marks to each property of a bag. One that is secret or unknown as a whole
// gets them as a whole.
func (c *Client) markEach(bag codec.Value, secret bool, urns []resourceref.URN) (codec.Value, error) {
	mark := func(_ string, v codec.Value) codec.Value {
		if secret {
			v = v.WithSecret()
		}
		return v.WithDependencies(urns...)
	}
	if bag.Kind() != codec.KindMap || bag.IsSecret() || !secret && len(urns) == 0 {
		return mark("", bag), nil
	}
	return c.mapProperties(bag, mark)
}

func (c *Client) mapProperties(bag codec.Value, f func(key string, property codec.Value) codec.Value) (codec.Value, error) {
	mapped := map[string]codec.Value{}
	for key, property := range bag.Entries() {
		mapped[key] = f(key, property)
	}
	return codec.ValueOf(mapped, c.opts...)
}
