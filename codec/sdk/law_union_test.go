package sdk_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
)

// twins is two types of inputs with the one field x: a drawn struct, and a union that hides it.
type twins struct {
	member       inputtypes.Type
	plain, union reflect.Type
	adapter      []codec.Option
}

func twinsOf(t *rapid.T, member inputtypes.Type) twins {
	holder := func(x reflect.Type) reflect.Type {
		return reflect.StructOf([]reflect.StructField{{Name: "X", Type: reflect.PointerTo(x), Tag: `pulumi:"x"`}})
	}
	return twins{member, holder(member.Go), holder(reflect.TypeFor[inputtypes.Union]()), []codec.Option{inputtypes.UnionOf(t, member)}}
}

// inputs draws inputs that the plain twin accepts. They may have a key that the struct lacks.
func (tw twins) inputs(t *rapid.T) (v codec.Value, ok bool) {
	v, err := codec.ValueOf(map[string]any{"x": tw.member.Input(t, false)})
	require.NoError(t, err)
	if _, ok = accept(t, tw.plain, v); !ok {
		return v, false
	}
	if extra := rapid.SampledFrom([]string{"", "kind", "__defaults"}).Draw(t, "extra key"); extra != "" {
		v = withEntry(t, v, extra, "a")
	}
	return v.Reveal(), true
}

func withEntry(t *rapid.T, inputs codec.Value, key string, x any) codec.Value {
	value, err := codec.ValueOf(x)
	require.NoError(t, err)
	inputs, err = inputs.Set(codec.Path{}.Key("x").Key(key), value)
	require.NoError(t, err)
	return inputs
}

func perhapsUnknown(t *rapid.T, inputs codec.Value) codec.Value {
	var paths []codec.Path
	for path := range inputs.Walk() {
		// An extra key that is unknown may be a discriminator, so it is no twin of an extra key.
		if path.Len() > 1 && strings.HasPrefix(path.Steps()[1].Key, "f") {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 || rapid.Bool().Draw(t, "known") {
		return inputs
	}
	inputs, err := inputs.Set(rapid.SampledFrom(paths).Draw(t, "unknown"), codec.Unknown())
	require.NoError(t, err)
	return inputs
}

func checkedAs(t *rapid.T, typ reflect.Type, inputs codec.Value, opts []codec.Option) *structpb.Struct {
	news, err := codec.Encode(inputs)
	require.NoError(t, err)
	checked, failures, err := sdk.CheckAs(typ, news, reflect.Zero(typ).Interface(), opts)
	require.NoError(t, err)
	require.Empty(t, failures)
	return checked
}

func TestAnUnmarshalerLosesNoSecret(t *testing.T) {
	forManyTypes(t, []string{"", "secret"}, func(t *rapid.T, member inputtypes.Type) bool {
		tw := twinsOf(t, member)
		inputs, ok := tw.inputs(t)
		if !ok {
			return false
		}
		inputs = perhapsUnknown(t, inputs)
		plain, _ := codec.Decode[codec.Value](checkedAs(t, tw.plain, inputs, nil))
		union, _ := codec.Decode[codec.Value](checkedAs(t, tw.union, inputs, tw.adapter))
		_, marks := plain.RevealMarks()
		for path := range marks.SecretPaths() {
			part, err := union.Get(path)
			require.NoError(t, err)
			require.True(t, part.IsSecret(), "%v\n%v is plain in %v", member.Go, path, union)
		}
		return true
	})
}

func TestAnUnmarshalerNeitherAddsNorLosesAReplacement(t *testing.T) {
	forManyTypes(t, []string{"", "replaceOnChanges"}, func(t *rapid.T, member inputtypes.Type) bool {
		tw := twinsOf(t, member)
		olds, oldsOK := tw.inputs(t)
		news, newsOK := tw.inputs(t)
		if !oldsOK || !newsOK {
			return false
		}
		news = perhapsUnknown(t, rapid.SampledFrom([]codec.Value{olds, news}).Draw(t, "news"))
		want := changes(t, tw.plain, checkedAs(t, tw.plain, olds, nil), checkedAs(t, tw.plain, news, nil))
		got, err := sdk.DiffAs(tw.union, checkedAs(t, tw.union, olds, tw.adapter), checkedAs(t, tw.union, news, tw.adapter), nil, tw.adapter)
		require.NoError(t, err)
		require.True(t, slices.Equal(want.Replaces, got.Replaces), "%v\nold %v\nnew %v\nwant %v\ngot %v", member.Go, olds, news, want.Detailed, got.Detailed)
		return true
	})
}
