package fuzz

import (
	"fmt"
	"reflect"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

type (
	label  string
	record struct {
		Name  string                 `pulumi:"name"`
		Token secret.Value[string]   `pulumi:"token,optional"`
		Size  codec.Output[int]      `pulumi:"size"`
		Tags  map[string]codec.Value `pulumi:"tags"`
	}
)

// Reflection cannot instantiate generic types, so these stand for all secrets and outputs.
var leafTypes = []reflect.Type{
	reflect.TypeFor[bool](), reflect.TypeFor[string](), reflect.TypeFor[label](), reflect.TypeFor[[]byte](),
	reflect.TypeFor[int8](), reflect.TypeFor[int](), reflect.TypeFor[int64](), reflect.TypeFor[uint64](),
	reflect.TypeFor[float32](), reflect.TypeFor[float64](), reflect.TypeFor[any](), reflect.TypeFor[codec.Value](),
	reflect.TypeFor[asset.Asset](), reflect.TypeFor[*asset.Archive](), reflect.TypeFor[asset.Member](), reflect.TypeFor[resourceref.Ref](),
	reflect.TypeFor[secret.Value[string]](), reflect.TypeFor[secret.Value[*int]](), reflect.TypeFor[secret.Value[map[string][]any]](),
	reflect.TypeFor[secret.Value[record]](), reflect.TypeFor[secret.Value[codec.Output[string]]](),
	reflect.TypeFor[codec.Output[string]](), reflect.TypeFor[codec.Output[[]float64]](), reflect.TypeFor[codec.Output[any]](),
	reflect.TypeFor[codec.Output[[]record]](), reflect.TypeFor[codec.Output[secret.Value[[]string]]](),
}

// GoType generates Go types that the codec supports: structs with every tag
// option, pointers, slices, arrays and maps, around all its leaf types.
func GoType() *rapid.Generator[reflect.Type] {
	return rapid.Custom(func(t *rapid.T) reflect.Type { return drawType(t, 3) })
}

func drawType(t *rapid.T, levels int) reflect.Type {
	if levels == 0 || choose(t, 4) == 0 {
		return leafTypes[choose(t, len(leafTypes))]
	}
	switch choose(t, 7) {
	case 0:
		return reflect.PointerTo(drawType(t, levels-1))
	case 1:
		return reflect.SliceOf(drawType(t, levels-1))
	case 2:
		return reflect.ArrayOf(choose(t, 3), drawType(t, levels-1))
	case 3:
		keyTypes := []reflect.Type{reflect.TypeFor[string](), reflect.TypeFor[label](), reflect.TypeFor[int16]()}
		return reflect.MapOf(keyTypes[choose(t, 3)], drawType(t, levels-1))
	}
	fields := make([]reflect.StructField, choose(t, 5))
	for i := range fields {
		typ := drawType(t, levels-1)
		options := []string{"", "", ",optional", ",omitempty", ",omitzero", ",secret", ",secret,optional"}[choose(t, 7)]
		if (typ.Kind() == reflect.Int64 || typ.Kind() == reflect.Uint64) && oneIn(t, 2) {
			options += ",string"
		}
		tag := fmt.Sprintf(`%s:"%c%s"`, []string{"pulumi", "json"}[choose(t, 2)], 'z'-i, options)
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: typ, Tag: reflect.StructTag(tag)}
	}
	return reflect.StructOf(fields)
}
