package reference

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func propertyrpcMeaning(t require.TestingT, s *structpb.Struct) meaning {
	bag, err := propertyrpc.Unmarshal(s)
	require.NoError(t, err)
	return propertyMeaning(marks{}, property.New(bag))
}

func TestPropertyrpcUnmarshal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag := drawBag(t, falseFlagAroundSecret, stackedDependencies)
		want, ours := propertyrpcMeaning(t, bag), decode(t, bag)
		require.Equal(t, want, ourMeaning(ours))
		require.Equal(t, want, propertyrpcMeaning(t, encode(t, ours)))
	})
}

func TestPropertyrpcMarshal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag, err := propertyrpc.Unmarshal(drawBag(t, sentinelLookalike))
		require.NoError(t, err)
		theirs := propertyrpc.MarshalWithOptions(bag, propertyrpc.MarshalOptions{PreferOutputValues: rapid.Bool().Draw(t, "prefer outputs")})
		wire := wiretest.Deterministic(t, theirs)

		ours, err := codec.DecodeBytes[codec.Value](wire)
		require.NoError(t, err)
		require.Equal(t, propertyMeaning(marks{}, property.New(bag)), ourMeaning(ours))
		require.Equal(t, wire, wiretest.Deterministic(t, encode(t, ours)))
	})
}

// Decoded values keep their spelling, so only values built in Go show ours.
func TestBothCodecsReadValuesBuiltInGo(t *testing.T) {
	data := rapid.OneOf(
		fuzz.Asset().AsAny(), fuzz.Archive().AsAny(), fuzz.Ref().AsAny(), fuzz.GoValue[string]().AsAny(),
		fuzz.GoValue[[]float64]().AsAny(), rapid.Just(codec.Unknown()).AsAny(),
	)
	marked := rapid.Custom(func(t *rapid.T) codec.Value {
		x := data.Draw(t, "data")
		if rapid.Bool().Draw(t, "secret") {
			x = secret.New(x)
		}
		v, err := codec.ValueOf(x)
		require.NoError(t, err)
		return v.WithDependencies(rapid.SliceOfN(fuzz.URN(), 0, 2).Draw(t, "dependencies")...)
	})
	rapid.Check(t, func(t *rapid.T) {
		v, err := codec.ValueOf(map[string]codec.Value{"p": marked.Draw(t, "value")})
		require.NoError(t, err)
		written := encode(t, v)
		require.Equal(t, ourMeaning(v), bagMeaning(pluginBag(t, written)))
		require.Equal(t, ourMeaning(v), propertyrpcMeaning(t, written))
	})
}

// brokenLosingSource is an archive with a source that Go never looks at, because
// an earlier one wins.
func brokenLosingSource(p part) bool {
	return p.is(sig.Archive) && (hasPlace(p) && p.has("assets") || p.text("path") != "" && p.has("uri")) || p.anyMember(brokenLosingSource)
}

// brokenExtraField is an envelope with a field that propertyrpc would refuse if it
// read it.
func brokenExtraField(p part) bool {
	return p.anyMember(brokenExtraField) || slices.ContainsFunc(p.extraFields(), func(extra part) bool {
		_, err := propertyrpc.UnmarshalValue(extra.Value)
		return err != nil
	})
}

// The two Go codecs disagree about some broken envelopes; see TestMalformedDifferences.
func TestVerdictOnNearMisses(t *testing.T) {
	checkMostly(t, func(t *rapid.T) bool {
		bag := without(t, fuzz.NearMissStruct().Draw(t, "bag"), brokenLosingSource, brokenExtraField)
		theirs, pluginErr := plugin.UnmarshalProperties(bag, keepAll)
		if _, err := propertyrpc.Unmarshal(bag); (err == nil) != (pluginErr == nil) {
			return false
		}
		if ours, err := codec.Decode[codec.Value](bag); bothSucceed(t, pluginErr, err) {
			require.Equal(t, bagMeaning(theirs), ourMeaning(ours))
		}
		return true
	})
}
