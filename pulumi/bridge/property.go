package bridge

import (
	"math"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// properties adapts the newer of Pulumi's two value types.
func properties(dependents int) codec.Option {
	return join(
		codec.Adapt(
			func(v property.Value) (any, error) {
				return marks{v.Secret(), v.Dependencies()}.around(dataOf(v), dependents)
			},
			func(v codec.Value) (property.Value, error) { return read(v, (*reader).property) },
		),
		codec.Adapt(fromMap, func(v codec.Value) (property.Map, error) {
			var entries map[string]property.Value
			err := intoContainer(v, &entries)
			return property.NewMap(entries), err
		}),
		codec.Adapt(fromArray, func(v codec.Value) (property.Array, error) {
			var items []property.Value
			err := intoContainer(v, &items)
			return property.NewArray(items), err
		}),
		codec.Adapt(func(r property.ResourceReference) (any, error) { return olderReference(r), nil }, func(v codec.Value) (property.ResourceReference, error) {
			var ref resourceref.Ref
			err := v.Into(&ref)
			return toPropertyReference(ref), err
		}),
	)
}

// intoContainer refuses what is marked or unknown as a whole, which a property.Map or
// property.Array cannot say.
func intoContainer(v codec.Value, ptr any) error {
	return v.Into(ptr, properties(0), codec.MaxDepth(math.MaxInt), codec.MaxSize(math.MaxInt))
}

func dataOf(v property.Value) any {
	switch {
	case v.IsComputed():
		return codec.Unknown()
	case v.IsBool():
		return v.AsBool()
	case v.IsNumber():
		return v.AsNumber()
	case v.IsString():
		return v.AsString()
	case v.IsArray():
		return v.AsArray()
	case v.IsMap():
		return v.AsMap()
	case v.IsAsset():
		return v.AsAsset()
	case v.IsArchive():
		return v.AsArchive()
	case v.IsResourceReference():
		return v.AsResourceReference()
	}
	return nil
}

func fromMap(m property.Map) (any, error) {
	if m.Len() == 0 {
		return struct{}{}, nil
	}
	return m.AsMap(), nil
}

func fromArray(a property.Array) (any, error) {
	if a.Len() == 0 {
		return []any{}, nil
	}
	return a.AsSlice(), nil
}

func olderReference(r property.ResourceReference) resource.ResourceReference {
	return resource.ResourceReference{
		URN: r.URN, ID: resource.ToResourcePropertyValue(r.ID), PackageVersion: r.PackageVersion, Name: r.Name, Type: r.Type,
	}
}

func toPropertyReference(ref resourceref.Ref) property.ResourceReference {
	r := toResourceReference(ref)
	return property.ResourceReference{
		URN: r.URN, ID: resource.FromResourcePropertyValue(r.ID), PackageVersion: r.PackageVersion, Name: r.Name, Type: r.Type,
	}
}
