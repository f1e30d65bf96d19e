package sdk

import (
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Registration is a resource's inputs and the engine's answer to them.
type Registration struct {
	// URN is the resource's own. Every output depends on it.
	URN resourceref.URN
	// Inputs and Outputs are the bags sent and returned. Null counts as empty.
	Inputs, Outputs codec.Value
	// PropertyDependencies is what the engine returns for a remote component.
	PropertyDependencies map[string][]resourceref.URN
	// Preview is set during a preview.
	Preview bool
	// KeepUnknowns is set when the engine reports the resource as failed,
	// skipped or unknown.
	KeepUnknowns bool
}

// Resolve settles the outputs that a resource declares, and returns them as a bag
// that decodes into a struct of codec.Output fields. id, urn and anything not
// declared are left out.
//
//	the output is                        it becomes
//	returned                             that value: secret, or unknown, as a whole if any part is
//	missing, in an update                the input of that name, or else a known null
//	missing, in a preview                unknown
//	missing, with KeepUnknowns           the input of that name outside a preview, or else unknown
//
// Before the engine has answered, a Registration with Preview set and no Outputs
// gives the pending outputs.
func (r Registration) Resolve(declared ...string) (codec.Value, error) {
	return r.settle(slices.DeleteFunc(slices.Clone(declared), isReserved))
}

func (r Registration) settle(declared []string) (codec.Value, error) {
	for _, bag := range []codec.Value{r.Inputs, r.Outputs} {
		if err := checkBag(bag); err != nil && tree.Node(bag).Tag() != tree.Null {
			return codec.Value{}, err
		}
	}
	resolved := map[string]codec.Value{}
	for _, name := range declared {
		resolved[name] = r.resolve(name)
	}
	return codec.ValueOf(resolved, codec.MaxDepth(max(tree.Node(r.Outputs).Height(), tree.Node(r.Inputs).Height())+3))
}

// Into decodes the outputs into what ptr points to, settled as by [Registration.Resolve].
// They are those that came back and those that a struct has fields for, id and urn included.
func (r Registration) Into(ptr any, opts ...codec.Option) error {
	var declared []string
	if ptr != nil {
		declared = gotype.Of(reflect.TypeOf(ptr), settings.Of(opts)).Keys()
	}
	for name := range r.Outputs.Entries() {
		declared = append(declared, name)
	}
	outputs, err := r.settle(declared)
	if err != nil {
		return err
	}
	return outputs.Into(ptr, opts...)
}

func (r Registration) resolve(name string) codec.Value {
	v, found := r.Outputs.Field(name)
	if !found && !r.Preview {
		v, found = r.Inputs.Field(name)
	}
	data := tree.Strip(tree.Node(v), tree.HasOpenSecret|tree.HasOutput)
	if v.ContainsUnknown() || !found && (r.Preview || r.KeepUnknowns) {
		data = tree.NewUnknown()
	}
	urns := slices.Concat(v.AllDependencies(), r.PropertyDependencies[name])
	if r.URN != "" {
		urns = append(urns, r.URN)
	}
	return codec.Value(tree.Wrap(data, tree.Marks{Secret: v.ContainsSecret(), Deps: tree.NewDeps(urns)}))
}
