package fuzz_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// meanings says in words what stands at each path of a message. It reads the envelopes itself,
// and so owes nothing to the code that compares Values.
type meanings struct {
	*rapid.T
	byPath map[string]string
	// parts holds every message that was met, for a test to change.
	parts []*structpb.Value
}

func meaningsOf(t *rapid.T, v *structpb.Value) *meanings {
	m := &meanings{T: t, byPath: map[string]string{}}
	m.add(codec.Path{}, v, false, nil)
	return m
}

func (m *meanings) add(at codec.Path, v *structpb.Value, secret bool, dependencies []string) {
	m.parts = append(m.parts, v)
	fields := v.GetStructValue().GetFields()
	signature := fields[sig.Key].GetStringValue()
	if signature == sig.Secret || signature == sig.Output {
		for _, urn := range fields["dependencies"].GetListValue().GetValues() {
			dependencies = append(slices.Clip(dependencies), urn.GetStringValue())
		}
		inner := fields["value"]
		if inner == nil {
			inner = structpb.NewStringValue(sig.Unknown)
		}
		m.add(at, inner, secret || signature == sig.Secret || fields["secret"].GetBoolValue(), dependencies)
		return
	}
	m.byPath[at.String()] = fmt.Sprint(m.data(v, signature), " ", secret, slices.Compact(slices.Sorted(slices.Values(dependencies))))
	for i, item := range v.GetListValue().GetValues() {
		m.add(at.Index(i), item, secret, dependencies)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if signature == "" {
			m.add(at.Key(key), fields[key], secret, dependencies)
		}
	}
}

func (m *meanings) data(v *structpb.Value, signature string) string {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		if sig.IsUnknown(kind.StringValue) {
			return "unknown"
		}
		return fmt.Sprintf("%q", kind.StringValue)
	case *structpb.Value_NumberValue:
		return fmt.Sprint(kind.NumberValue + 0) // Adding zero makes -0 into 0.
	case *structpb.Value_BoolValue:
		return fmt.Sprint(kind.BoolValue)
	}
	switch signature {
	case "":
		return fmt.Sprintf("%T", v.GetKind())
	case sig.ByteString:
		text, err := base64.StdEncoding.DecodeString(v.GetStructValue().GetFields()["value"].GetStringValue())
		require.NoError(m, err)
		return fmt.Sprintf("%q", text)
	}
	leaf, err := codec.DecodeValue[any](v)
	require.NoError(m, err)
	return describeLeaf(leaf)
}

func describeLeaf(leaf any) string {
	switch leaf := leaf.(type) {
	case *asset.Asset:
		text, _ := leaf.Text()
		return fmt.Sprintf("%v %q %q", leaf, text, leaf.Hash())
	case *asset.Archive:
		described := map[string]string{}
		members, _ := leaf.Members()
		for name, member := range members {
			described[name] = describeLeaf(member)
		}
		return fmt.Sprintf("%v %q %q", leaf, described, leaf.Hash())
	case resourceref.Ref:
		// The generator's names and types only repeat the URN.
		return fmt.Sprintf("%q %q %v %q", leaf.URN, leaf.ID, leaf.IDUnknown, leaf.PackageVersion)
	}
	panic(fmt.Sprintf("a leaf of the type %T", leaf))
}

// drawVariant changes one part of a message, often in a way that leaves its meaning alone.
func drawVariant(t *rapid.T, original *structpb.Value) *structpb.Value {
	variant := proto.CloneOf(original)
	part := rapid.SampledFrom(meaningsOf(t, variant).parts).Draw(t, "part")
	wrapper := map[string]*structpb.Value{sig.Key: structpb.NewStringValue(sig.Output), "value": proto.CloneOf(part)}
	switch rapid.IntRange(0, 3).Draw(t, "change") {
	case 0:
		wrapper[sig.Key] = structpb.NewStringValue(sig.Secret)
	case 1:
		urn := structpb.NewStringValue("urn:pulumi:s::p::a:b:C::x")
		wrapper["dependencies"] = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{urn}})
	case 2:
		wrapper["value"] = structpb.NewStructValue(fuzz.Struct().Draw(t, "replacement"))
	}
	part.Kind = structpb.NewStructValue(&structpb.Struct{Fields: wrapper}).GetKind()
	return variant
}

func TestDiffReportsExactlyWhatDiffers(t *testing.T) {
	verdicts := map[bool]int{}
	check(t, func(t *rapid.T) {
		first := structpb.NewStructValue(fuzz.Struct().Draw(t, "bag"))
		second := drawVariant(t, first)
		before, after := meaningsOf(t, first).byPath, meaningsOf(t, second).byPath
		a, err := codec.DecodeValue[codec.Value](first)
		require.NoError(t, err)
		b, err := codec.DecodeValue[codec.Value](second)
		require.NoError(t, err)

		same := maps.Equal(before, after)
		verdicts[same]++
		require.Equal(t, same, a.Equal(b))
		require.Equal(t, same, b.Equal(a))

		changes := codec.Diff(a, b)
		explained := make([]bool, len(changes))
		for _, text := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
			if before[text] == after[text] {
				continue
			}
			path, err := codec.ParsePath(text)
			require.NoError(t, err)
			reported := false
			for i, change := range changes {
				if change.Path.Covers(path) {
					reported, explained[i] = true, true
				}
			}
			require.True(t, reported, "the change at %q is not reported", text)
		}
		require.NotContains(t, explained, false, "a change is reported where nothing differs: %v", changes)
	})
	require.Greater(t, min(verdicts[true], verdicts[false]), 10, "both verdicts must be tried")
}
