package bridge

import (
	"cmp"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
)

// reader builds Pulumi's values from a value that is not malformed. It walks the wire's nodes,
// because there each part has only its own dependencies.
type reader struct {
	// metSealed says that the result lacks a secret that is still encrypted.
	metSealed bool
}

// read returns what build makes of v.
func read[V any](v codec.Value, build func(*reader, inspect.Node) V) (result V, err error) {
	if err := v.Err(); err != nil {
		return result, err
	}
	var r reader
	if built := build(&r, inspect.Reveal(v)); !r.metSealed {
		return built, nil
	}
	var sealed error
	_, err = v.Transform(func(at codec.Path, part codec.Value) (codec.Value, error) {
		if part.Kind() == codec.KindSealed && sealed == nil {
			sealed = &codec.Error{Path: at, Err: codec.ErrSealed, Detail: "the secret is still encrypted; open it with pvjson.Unseal"}
		}
		return part, nil
	})
	return result, cmp.Or(err, sealed)
}

// readWhole is read for a Go type that holds a list or map, but cannot hold marks of its own.
func readWhole[V any](kind codec.Kind, build func(*reader, inspect.Node) V) func(codec.Value) (V, bool) {
	return func(v codec.Value) (result V, ok bool) {
		if v.Kind() != kind || inspect.Of(v).Tag().IsWrapper() {
			return result, false
		}
		result, err := read(v, build)
		return result, err == nil
	}
}

// marksOf returns the marks of a wrapper. Only the outermost of nested secrets is marked secret.
func marksOf(n inspect.Node) marks {
	return marks{n.IsSecret() && !n.InSecret(), convert.All[resource.URN](n.Value().Dependencies())}
}

func (r *reader) propertyValue(n inspect.Node) resource.PropertyValue {
	switch n.Tag() {
	case inspect.String, inspect.Bytes:
		return resource.PropertyValue{V: n.Text()}
	case inspect.Map:
		return resource.PropertyValue{V: r.propertyMap(n)}
	case inspect.List:
		return resource.PropertyValue{V: r.propertyValues(n)}
	case inspect.Number:
		return resource.PropertyValue{V: must(n.Value().AsNumber())}
	case inspect.Bool:
		return resource.PropertyValue{V: must(n.Value().AsBool())}
	case inspect.Secret, inspect.Output:
		return marksOf(n).onPropertyValue(r.propertyValue(n.Data()))
	case inspect.Unknown:
		return unknownPropertyValue()
	case inspect.Asset:
		return resource.PropertyValue{V: toAsset(must(n.Value().AsAsset()))}
	case inspect.Archive:
		return resource.PropertyValue{V: toArchive(must(n.Value().AsArchive()))}
	case inspect.Ref:
		return resource.PropertyValue{V: toResourceReference(must(n.Value().AsRef()))}
	case inspect.Sealed:
		r.metSealed = true
	}
	return resource.PropertyValue{}
}

func (r *reader) propertyMap(n inspect.Node) resource.PropertyMap {
	m := make(resource.PropertyMap, n.Len())
	for i, child := range n.Children() {
		m[resource.PropertyKey(n.Key(i))] = r.propertyValue(child)
	}
	return m
}

func (r *reader) propertyValues(n inspect.Node) []resource.PropertyValue {
	items := make([]resource.PropertyValue, n.Len())
	for i, child := range n.Children() {
		items[i] = r.propertyValue(child)
	}
	return items
}

func (m marks) onPropertyValue(data resource.PropertyValue) resource.PropertyValue {
	switch {
	case len(m.dependencies) > 0 && data.IsComputed():
		return resource.NewProperty(resource.Output{Secret: m.secret, Dependencies: m.dependencies})
	case len(m.dependencies) > 0:
		return resource.NewProperty(resource.Output{Element: data, Known: true, Secret: m.secret, Dependencies: m.dependencies})
	case m.secret:
		return resource.MakeSecret(data)
	}
	return data
}

func (r *reader) property(n inspect.Node) property.Value {
	switch n.Tag() {
	case inspect.String, inspect.Bytes:
		return property.New(n.Text())
	case inspect.Map:
		return property.New(r.newMap(n))
	case inspect.List:
		return property.New(r.newArray(n))
	case inspect.Number:
		return property.New(must(n.Value().AsNumber()))
	case inspect.Bool:
		return property.New(must(n.Value().AsBool()))
	case inspect.Secret, inspect.Output:
		m := marksOf(n)
		return r.property(n.Data()).WithSecret(m.secret).WithDependencies(m.dependencies)
	case inspect.Unknown:
		return property.New(property.Computed)
	case inspect.Ref:
		return property.New(toPropertyReference(must(n.Value().AsRef())))
	}
	return resource.FromResourcePropertyValue(r.propertyValue(n))
}

func (r *reader) newMap(n inspect.Node) property.Map {
	m := make(map[string]property.Value, n.Len())
	for i, child := range n.Children() {
		m[n.Key(i)] = r.property(child)
	}
	return property.NewMap(m)
}

func (r *reader) newArray(n inspect.Node) property.Array {
	items := make([]property.Value, n.Len())
	for i, child := range n.Children() {
		items[i] = r.property(child)
	}
	return property.NewArray(items)
}
