package sdk_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
)

// accepted is inputs that Check took, and what they decode to.
type accepted struct {
	checked *structpb.Struct
	decoded any
	marks   sdk.InputMarks
}

func (a accepted) String() string { return shown(a.checked) }

func shown(s *structpb.Struct) string {
	v, _ := codec.Decode[codec.Value](s)
	return v.Reveal().String() + " as " + v.String()
}

func accept(t *rapid.T, typ reflect.Type, input any) (a accepted, ok bool) {
	news, err := codec.Encode(input)
	require.NoError(t, err)
	checked, failures, err := sdk.CheckAs(typ, news, reflect.Zero(typ).Interface(), []codec.Option{codec.RefuseExtraKeys()})
	require.NoError(t, err)
	if len(failures) > 0 {
		return a, false
	}
	a = accepted{checked: checked, decoded: reflect.New(typ).Interface()}
	a.marks, err = sdk.DecodePlainAs(checked, a.decoded, nil)
	require.NoError(t, err)
	return a, true
}

func changes(t *rapid.T, typ reflect.Type, olds, news *structpb.Struct) sdk.Changes {
	found, err := sdk.DiffAs(typ, olds, news, nil, nil)
	require.NoError(t, err)
	return found
}

// forManyTypes runs a property on several types in each of rapid's rounds, and requires that it
// judged a fair share of its cases.
func forManyTypes(t *testing.T, providerTags []string, property func(*rapid.T, inputtypes.Type) (judged bool)) {
	t.Helper()
	all, judged := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			typ := inputtypes.Struct(t, providerTags...)
			for range 5 {
				if all++; property(t, typ) {
					judged++
				}
			}
		}
	})
	require.Greater(t, judged, all/2)
}

func TestARefreshWithoutDriftChangesNothing(t *testing.T) {
	forManyTypes(t, []string{"", "replaceOnChanges", "secret", "set"}, func(t *rapid.T, typ inputtypes.Type) bool {
		sent, ok := accept(t, typ.Go, typ.Input(t, true))
		if ok {
			read, err := sent.marks.Encode(sent.decoded, everything)
			require.NoError(t, err)
			require.Empty(t, changes(t, typ.Go, read, sent.checked).Detailed, "%v\nsent %v\nread %v", typ.Go, sent, shown(read))
		}
		return ok
	})
}

func TestInputsDifferExactlyIfTheirGoValuesDo(t *testing.T) {
	forManyTypes(t, []string{"", "replaceOnChanges"}, func(t *rapid.T, typ inputtypes.Type) bool {
		a, aOK := accept(t, typ.Go, typ.Input(t, false))
		b, bOK := accept(t, typ.Go, typ.Input(t, false))
		if !aOK || !bOK {
			return false
		}
		found := changes(t, typ.Go, a.checked, b.checked)
		switch same := deep.Equal(revealed(t, typ.Go, a), revealed(t, typ.Go, b)); {
		case !same:
			require.NotEmpty(t, found.Detailed, "%v\nold %v\nnew %v", typ.Go, a, b)
		case secretPaths(a) == secretPaths(b):
			require.Empty(t, found.Detailed, "%v\nold %v\nnew %v", typ.Go, a, b)
		default:
			require.Empty(t, found.Replaces, "%v\nold %v\nnew %v", typ.Go, a, b)
		}
		for path := range found.Detailed {
			requireNamesAPart(t, path, a, b)
		}
		return true
	})
}

// revealed decodes the inputs without their secrecy, which an Output would keep.
func revealed(t *rapid.T, typ reflect.Type, a accepted) any {
	v, _ := codec.Decode[codec.Value](a.checked)
	ptr := reflect.New(typ).Interface()
	require.NoError(t, v.Reveal().Into(ptr))
	return ptr
}

func secretPaths(a accepted) (all string) {
	v, _ := codec.Decode[codec.Value](a.checked)
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		all += path.String() + " "
	}
	return all
}

// requireNamesAPart requires that the engine finds the path in one of the inputs, and not inside a secret.
func requireNamesAPart(t *rapid.T, text string, sides ...accepted) {
	path, err := codec.ParseLegacyPath(text)
	require.NoError(t, err)
	found := false
	for _, side := range sides {
		v, _ := codec.Decode[codec.Value](side.checked)
		_, err := v.Get(path)
		found = found || err == nil
		parent, _ := v.Get(codec.PathOf(path.Steps()[:path.Len()-1]...))
		require.False(t, parent.IsSecret(), "%s in %v", text, side)
	}
	require.True(t, found, "%s in %v", text, sides)
}

func TestEmptyAgainstAbsentNeverReplaces(t *testing.T) {
	judged := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, typ := range append(inputtypes.Leaves("replaceOnChanges"), inputtypes.Struct(t, "replaceOnChanges")) {
			with, ok := accept(t, typ.Go, typ.Input(t, false))
			if !ok {
				continue
			}
			f0 := reflect.ValueOf(with.decoded).Elem().Field(0)
			if kind := f0.Kind(); kind != reflect.Slice && kind != reflect.Map || f0.Len() > 0 {
				continue
			}
			without := proto.CloneOf(with.checked)
			delete(without.GetFields(), "f0")
			require.Empty(t, changes(t, typ.Go, without, with.checked).Replaces, "%v\nadded %v", typ.Go, with)
			require.Empty(t, changes(t, typ.Go, with.checked, without).Replaces, "%v\nremoved %v", typ.Go, with)
			judged++
		}
	})
	require.Positive(t, judged)
}

func TestTheOrderOfASetNeverCounts(t *testing.T) {
	forManyTypes(t, []string{"", "replaceOnChanges"}, func(t *rapid.T, item inputtypes.Type) bool {
		typ := reflect.StructOf([]reflect.StructField{{Name: "Set", Type: reflect.SliceOf(item.Go), Tag: `pulumi:"set" provider:"set"`}})
		var sides [2][2]accepted
		for i := range sides {
			items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) any { return item.Input(t, false) }), 0, 3).Draw(t, "items")
			for j := range sides[i] {
				var ok bool
				if sides[i][j], ok = accept(t, typ, map[string]any{"set": append([]any{}, rapid.Permutation(items).Draw(t, "order")...)}); !ok {
					return false
				}
			}
			require.Empty(t, changes(t, typ, sides[i][0].checked, sides[i][1].checked).Detailed, "%v\n%v", typ, sides[i])
		}
		one, other := changes(t, typ, sides[0][0].checked, sides[1][0].checked), changes(t, typ, sides[0][1].checked, sides[1][1].checked)
		require.Equal(t, [][]string{one.Diffs, one.Replaces}, [][]string{other.Diffs, other.Replaces}, "%v\n%v", typ, sides)
		return true
	})
}
