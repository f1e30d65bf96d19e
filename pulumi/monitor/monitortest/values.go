package monitortest

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/asset/assetio"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

var emptyBag, _ = codec.ValueOf(struct{}{})

// received decodes what a program has sent. Like the engine it hashes assets and archives,
// but only those that it can without reading a file.
func received(s *structpb.Struct) (codec.Value, error) {
	bag, err := codec.Decode[codec.Value](s)
	if err != nil {
		return bag, err
	}
	return bag.Transform(func(_ codec.Path, v codec.Value) (codec.Value, error) {
		if v.Kind() != codec.KindAsset && v.Kind() != codec.KindArchive {
			return v, nil
		}
		var member asset.Member
		if err := v.Into(&member, codec.RevealSecrets(), codec.DropDependencies()); err != nil {
			return v, err
		}
		if hashed, err := (assetio.Loader{}).WithHashes(member); err == nil {
			return codec.ValueOf(hashed)
		}
		return v, nil
	})
}

// bagOf returns what a mock function has returned, with nil as an empty map.
func bagOf(result any) (codec.Value, error) {
	if result == nil {
		return emptyBag, nil
	}
	s, err := codec.Encode(result)
	if err != nil {
		return codec.Value{}, err
	}
	return codec.Decode[codec.Value](s)
}

func withoutDependencies(v codec.Value) (codec.Value, error) {
	return sdk.Downgrade(v, sdk.AllFeatures().Without(sdk.OutputValues))
}

// withoutUnknowns returns what a provider gets in an invoke or a read.
func withoutUnknowns(v codec.Value) (codec.Value, error) {
	return sdk.Downgrade(v, sdk.AllFeatures().Without(sdk.OutputValues, sdk.Unknowns), sdk.DropUnknowns())
}

// dependencyLists returns what each property depends on, by itself or by being listed.
func dependencyLists[List any](bag codec.Value, listed map[string][]resourceref.URN, newList func(urns []string) List) map[string]List {
	lists := map[string]List{}
	for key, property := range bag.Entries() {
		lists[key] = newList(convert.All[string](sortedSet(property.AllDependencies(), listed[key])))
	}
	return lists
}

func readLists[List interface{ GetUrns() []string }](lists map[string]List) map[string][]resourceref.URN {
	listed := map[string][]resourceref.URN{}
	for key, list := range lists {
		listed[key] = sortedSet(convert.All[resourceref.URN](list.GetUrns()))
	}
	return listed
}

// withListed puts a property's list on the property as a whole, unless all of it is inside already.
func withListed(bag codec.Value, listed map[string][]resourceref.URN) (codec.Value, error) {
	properties := maps.Collect(bag.Entries())
	for key, property := range properties {
		if inside := property.AllDependencies(); len(sortedSet(inside, listed[key])) > len(inside) {
			properties[key] = property.WithDependencies(listed[key]...)
		}
	}
	return codec.ValueOf(properties)
}

func sortedSet(lists ...[]resourceref.URN) []resourceref.URN {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// withInputs returns a resource's inputs with a mock's outputs on top, and secret wherever a
// provider would make them so.
func withInputs(inputs codec.Value, result any) (codec.Value, error) {
	returned, err := bagOf(result)
	if err == nil {
		returned, err = withoutDependencies(returned)
	}
	if err == nil {
		returned, err = withSecretsOf(inputs, returned)
	}
	if err != nil {
		return codec.Value{}, err
	}
	outputs := maps.Collect(inputs.Entries())
	maps.Insert(outputs, returned.Entries())
	return codec.ValueOf(outputs)
}

// withAdditionalSecrets returns the outputs of a resource as the engine saves them. It ignores
// the option on a component.
func withAdditionalSecrets(r Resource) (codec.Value, error) {
	outputs := maps.Collect(r.Outputs.Entries())
	for _, name := range r.Options.AdditionalSecretOutputs {
		if output, found := outputs[name]; found && r.Kind == monitor.Custom && name != "id" {
			outputs[name] = output.WithSecret()
		}
	}
	return codec.ValueOf(outputs)
}

// withSecretsOf makes an output secret if the input of its name holds a secret. It follows
// maps, but not lists, whose items may have moved. An output that holds a secret already
// comes from a mock that knows where its secrets are.
func withSecretsOf(input, output codec.Value) (codec.Value, error) {
	switch {
	case !input.ContainsSecret() || output.IsSecret():
		return output, nil
	case input.IsSecret():
		return output.WithSecret(), nil
	case input.Kind() != codec.KindMap || output.Kind() != codec.KindMap:
		if output.ContainsSecret() {
			return output, nil
		}
		return output.WithSecret(), nil
	}
	marked := map[string]codec.Value{}
	for key, part := range output.Entries() {
		given, _ := input.Field(key)
		var err error
		if marked[key], err = withSecretsOf(given, part); err != nil {
			return output, err
		}
	}
	return codec.ValueOf(marked)
}
