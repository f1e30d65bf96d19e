package reference

import (
	"encoding/json"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/resource/stack"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/pulumi/bridge"
)

func TestTheBridgeDecodesAsPulumiDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag := drawBag(t, falseFlagAroundSecret, stackedDependencies)
		older, err := codec.Decode[resource.PropertyMap](bag, bridge.Types())
		require.NoError(t, err)
		require.Equal(t, bagMeaning(pluginBag(t, bag)), bagMeaning(older))

		newer, err := codec.Decode[property.Map](bag, bridge.Types())
		require.NoError(t, err)
		require.Equal(t, propertyrpcMeaning(t, bag), propertyMeaning(marks{}, property.New(newer)))
	})
}

func TestTheBridgeEncodesAsPulumiDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bag := drawBag(t, sentinelLookalike)
		older := pluginBag(t, bag)
		theirs, err := plugin.MarshalProperties(older, keepAll)
		require.NoError(t, err)
		ours, err := codec.Encode(older, bridge.Types())
		require.NoError(t, err)
		require.Equal(t, bagMeaning(pluginBag(t, theirs)), bagMeaning(pluginBag(t, ours)))

		newer, err := propertyrpc.Unmarshal(bag)
		require.NoError(t, err)
		ours, err = codec.Encode(newer, bridge.Types())
		require.NoError(t, err)
		require.Equal(t, propertyrpcMeaning(t, propertyrpc.Marshal(newer)), propertyrpcMeaning(t, ours))
	})
}

// The bridge keeps even what Pulumi's codecs lose. Only an empty path or URI is beyond
// Pulumi's types, which take it for no source at all.
func TestTheBridgeLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := decode(t, drawBag(t, emptyPlace))
		for _, theirs := range []any{new(resource.PropertyMap), new(property.Map), new(property.Value)} {
			require.NoError(t, v.Into(theirs, bridge.Types()))
			back, err := codec.ValueOf(theirs, bridge.Types())
			require.NoError(t, err)
			require.Empty(t, codec.Diff(v, back), "%T", theirs)
		}
	})
}

func TestTheBridgeReadsAndWritesStateData(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		bag := pluginBag(rt, drawBag(rt, commonSentinelLookalike))
		want := bagMeaning(bag).withoutDependencies()
		saved, err := stack.SerializeProperties(t.Context(), bag, theirCrypter, rapid.Bool().Draw(rt, "shown"))
		require.NoError(rt, err)
		var parsed map[string]any
		text, err := json.Marshal(saved)
		require.NoError(rt, err)
		require.NoError(rt, json.Unmarshal(text, &parsed))

		for _, outputs := range []map[string]any{saved, parsed} {
			v, err := codec.ValueOf(outputs, bridge.Types())
			require.NoError(rt, err)
			v, err = pvjson.Unseal(v, ourKey(rt))
			require.NoError(rt, err)
			require.Equal(rt, want, ourMeaning(v))
		}

		whole, err := codec.ValueOf(apitype.ResourceV3{URN: "u", Outputs: saved}, bridge.Types())
		require.NoError(rt, err)
		var back apitype.ResourceV3
		require.NoError(rt, whole.Into(&back, bridge.Types()))
		theirs, err := stack.DeserializeProperties(back.Outputs, theirCrypter)
		require.NoError(rt, err)
		require.Equal(rt, want, bagMeaning(theirs))
	})
}
