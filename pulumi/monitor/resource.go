package monitor

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/resourceref"
)

// Resource is a resource that the engine knows. In another resource's inputs it stands
// for a reference to itself.
type Resource struct {
	resourceref.Ref
	answer sdk.Registration
	opts   []codec.Option
}

// MarshalProperty returns the reference.
func (r Resource) MarshalProperty() (any, error) { return r.Ref, nil }

// Into decodes the outputs into a struct or map. Each depends on this resource, and is
// secret or unknown as a whole if any part is, so the fields should be codec.Outputs. An
// output that the engine did not return is unknown in a preview; in an update it is the
// input of that name, or else null.
//
// As in Pulumi's SDKs, the outputs include urn, and for a custom resource id. These win over
// an output of the same name. The options add to the client's.
func (r Resource) Into(outputs any, opts ...codec.Option) error {
	all := map[string]any{}
	for name, output := range r.answer.Outputs.Entries() {
		all[name] = output
	}
	if all["urn"] = r.URN; !r.IsComponent() {
		all["id"] = r.IDOutput()
	}
	var err error
	if r.answer.Outputs, err = codec.ValueOf(all, r.opts...); err != nil {
		return err
	}
	return r.answer.Into(outputs, slices.Concat(r.opts, opts)...)
}

// IDOutput returns the ID with a dependency on this resource. It is unknown until the
// resource exists, and null for a component.
func (r Resource) IDOutput() codec.Output[string] {
	id := codec.KnownOutput(r.ID)
	if r.IDUnknown {
		id = codec.UnknownOutput[string]()
	} else if r.IsComponent() {
		id = codec.NullOutput[string]()
	}
	return id.WithDependencies(r.URN)
}
