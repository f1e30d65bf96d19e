package bridge

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// propertyValues adapts the older of Pulumi's two value types. It unwraps one level at a
// time, so that the codec keeps track of paths, limits and cycles.
func propertyValues(dependents int) codec.Option {
	return join(
		codec.Adapt(
			func(v resource.PropertyValue) (any, error) { return unwrapPropertyValue(v, dependents) },
			func(v codec.Value) (resource.PropertyValue, error) { return read(v, (*reader).propertyValue) },
		),
		codec.Adapt(func(r resource.ResourceReference) (any, error) { return fromResourceReference(r) }, func(v codec.Value) (resource.ResourceReference, error) {
			var ref resourceref.Ref
			err := v.Into(&ref)
			return toResourceReference(ref), err
		}),
	)
}

func unwrapPropertyValue(v resource.PropertyValue, dependents int) (any, error) {
	switch data := v.V.(type) {
	case resource.Computed:
		return codec.Unknown(), nil
	case *resource.Secret:
		if data == nil {
			return nil, nil
		}
		return marks{secret: true}.around(data.Element, dependents)
	case resource.Output:
		var element any = codec.Unknown()
		if data.Known {
			// A pointer, because the codec does not adapt again what an adapter returns as its own type.
			element = &data.Element
		}
		return marks{data.Secret, data.Dependencies}.around(element, dependents)
	// To Pulumi a nil list or map is an empty one, where the codec would write null.
	case []resource.PropertyValue:
		if data == nil {
			return []any{}, nil
		}
	case resource.PropertyMap:
		if data == nil {
			return struct{}{}, nil
		}
	}
	return v.V, nil
}

func fromResourceReference(r resource.ResourceReference) (resourceref.Ref, error) {
	id := r.ID
	if id.IsOutput() && id.OutputValue().Known && !id.ContainsSecrets() && len(id.OutputValue().Dependencies) == 0 {
		id = id.OutputValue().Element
	}
	ref := resourceref.Ref{URN: resourceref.URN(r.URN), PackageVersion: r.PackageVersion, Name: r.Name, Type: resourceref.Type(r.Type)}
	switch {
	case id.IsString():
		ref.ID, ref.IDUnknown = id.StringValue(), id.StringValue() == ""
	case id.IsComputed(), id.IsOutput() && !id.ContainsSecrets() && len(id.OutputValue().Dependencies) == 0:
		ref.IDUnknown = true
	case !id.IsNull():
		return ref, &codec.Error{Err: codec.ErrMalformed, Detail: "the ID of a reference is a plain string or unknown; only the whole reference can be secret or have dependencies"}
	}
	return ref, nil
}

func toResourceReference(ref resourceref.Ref) resource.ResourceReference {
	r := resource.ResourceReference{URN: resource.URN(ref.URN), PackageVersion: ref.PackageVersion, Name: ref.Name, Type: string(ref.Type)}
	if ref.IDUnknown {
		r.ID = unknownPropertyValue()
	} else if !ref.IsComponent() {
		r.ID = resource.NewProperty(ref.ID)
	}
	return r
}

func unknownPropertyValue() resource.PropertyValue {
	return resource.MakeComputed(resource.NewProperty(""))
}

// must drops the ok of an accessor whose kind has been checked.
func must[T any](data T, _ bool) T { return data }
