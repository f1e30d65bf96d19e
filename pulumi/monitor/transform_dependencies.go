package monitor

import (
	"fmt"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// withoutDependencies returns a bag as the engine would show it to a transform if it had none.
func (c *Client) withoutDependencies(bag codec.Value) (codec.Value, error) {
	plain, err := sdk.Downgrade(bag, sdk.AllFeatures().Without(sdk.OutputValues), c.opts...)
	return sdk.UpgradeToOutputs(plain), err
}

// keepDependencies gives the inputs that a transform has left the dependencies that they came with.
// The engine may take a resource's property dependencies from the transform's answer alone.
func (c *Client) keepDependencies(before Draft, left codec.Value) (codec.Value, error) {
	bag, _, err := c.split(left, sdk.AllFeatures())
	if err != nil {
		return bag, err
	}
	var removed []string
	for key := range before.Inputs.Entries() {
		if _, stays := bag.Field(key); !stays {
			removed = append(removed, key)
		}
	}
	return c.mapProperties(bag, func(key string, input codec.Value) codec.Value {
		if old, isOld := before.InputsWithDependencies.Field(key); isOld {
			return withDependenciesOf(old, input)
		}
		// A new key with the value of a removed one is that input under another name.
		renamed := input
		for _, oldKey := range removed {
			if shown, _ := before.Inputs.Field(oldKey); shown.Equal(input) {
				old, _ := before.InputsWithDependencies.Field(oldKey)
				renamed = withDependenciesOf(old, renamed)
			}
		}
		return renamed
	})
}

// withDependenciesOf puts each dependency of old on the same part of v, or on all of v if that
// part is gone. It adds no secrecy, which a transform may take off.
func withDependenciesOf(old, v codec.Value) codec.Value {
	_, marks := old.Reveal().RevealMarks()
	return withMissing(marks.Apply(v), old.AllDependencies())
}

// settleDependsOn completes the DependsOn of this client's resource. For another client's, the engine
// ignores DependsOn, so this refuses a dependency that would be lost. It notes the resource's order.
func (c *Client) settleDependsOn(was Options, o *Options, notes *callbackNotes) error {
	if notes.isOwn {
		named := slices.Concat(o.DependsOn, o.ReplacementTrigger.AllDependencies())
		all := c.resources.dependencies(notes.inputDependencies, named...)
		// The next transform sees a local component's descendants in its place, so only the notes name it.
		components := slices.DeleteFunc(slices.Concat(notes.order.dependencies, convert.All[string](named)), func(urn string) bool {
			return c.resources.node(resourceref.URN(urn)).kind != Component
		})
		o.DependsOn, notes.order = convert.All[resourceref.URN](all), order{o.Parent, slices.Concat(all, components)}
		return nil
	}
	notes.order = order{o.Parent, c.resources.dependencies(notes.inputDependencies, was.DependsOn...)}
	for _, urn := range o.DependsOn {
		if !slices.Contains(was.DependsOn, urn) && !c.resources.implies(notes.order, urn) {
			return fmt.Errorf("%w: the engine ignores a transform's DependsOn for a resource that another client registers, such as the child "+
				"of a remote component, so the dependency on %q would be lost; give it to the component too, or pass it in an input", ErrOption, urn)
		}
	}
	return nil
}
