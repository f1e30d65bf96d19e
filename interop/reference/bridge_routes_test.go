package reference

import (
	"fmt"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/bridge"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// The bridge's direct routes are off in a call that adapts one of Go's own types.
var (
	withRoutes    = []codec.Option{bridge.Types()}
	withoutRoutes = []codec.Option{bridge.Types(), codec.Adapt[complex64](nil, nil)}
)

func drawCodecOption(t *rapid.T) codec.Option {
	return []codec.Option{
		nil, nil, nil, codec.RevealSecrets(), codec.DropDependencies(), codec.JSONStrings(),
		codec.MaxDepth(rapid.IntRange(1, 6).Draw(t, "depth")), codec.MaxSize(rapid.IntRange(1, 400).Draw(t, "size")),
	}[rapid.IntRange(0, 7).Draw(t, "option")]
}

// drawPropertyValue also generates what no decoder would: secrets in secrets, nils, bad keys and other Go types.
func drawPropertyValue(t *rapid.T, levels int) resource.PropertyValue {
	inner := func() resource.PropertyValue { return drawPropertyValue(t, levels-1) }
	switch kind := rapid.IntRange(0, 12).Draw(t, "kind"); {
	case levels == 0 || kind < 3:
		return resource.PropertyValue{V: rapid.SampledFrom([]any{
			"text", nil, true, 1.5, "", "\xff", sig.Unknown, resource.Computed{}, resource.PropertyMap(nil), []resource.PropertyValue(nil),
			&resource.Asset{Text: "x", Hash: "h"}, &resource.Archive{Assets: map[string]any{"a": &resource.Asset{Path: "p"}}},
			resource.ResourceReference{URN: "u", ID: resource.NewProperty("id")}, resource.ResourceReference{URN: "u", ID: resource.NewProperty("")},
		}).Draw(t, "leaf")}
	case kind < 6:
		m := resource.PropertyMap{}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom([]resource.PropertyKey{"a", "b", "", "value", "é"}), 0, 4).Draw(t, "keys") {
			m[key] = inner()
		}
		return resource.NewProperty(m)
	case kind < 8:
		return resource.NewProperty([]resource.PropertyValue{inner(), inner()})
	case kind < 10:
		return resource.MakeSecret(inner())
	case kind < 12:
		return resource.NewProperty(resource.Output{
			Element: inner(), Known: rapid.Bool().Draw(t, "known"), Secret: rapid.Bool().Draw(t, "secret"),
			Dependencies: rapid.SliceOfN(rapid.SampledFrom([]resource.URN{"v", "u", "\xff"}), 0, 10).Draw(t, "dependencies"),
		})
	}
	return resource.PropertyValue{V: rapid.SampledFrom([]any{
		7, make(chan int), (*resource.Secret)(nil), (*resource.Asset)(nil), &resource.Archive{Assets: map[string]any{"a": 1}},
		resource.PropertyMap{sig.Key: {}}, resource.PropertyMap{"\xff": {}}, resource.ResourceReference{ID: resource.NewProperty(1.0)},
	}).Draw(t, "oddity")}
}

func TestTheBridgesRoutesEncodeAsItsAdaptersDo(t *testing.T) {
	outcomes := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		older, option := drawPropertyValue(t, 4), drawCodecOption(t)
		all := []any{older, resource.PropertyMap{"a": older}, []resource.PropertyValue{older}, secret.New(older)}
		var newer property.Value
		if v, err := codec.ValueOf(older, withoutRoutes...); err == nil {
			require.NoError(t, v.Into(&newer, bridge.Types()))
			inner := property.NewArray([]property.Value{newer.WithSecret(true), newer})
			all = append(all, newer, inner, property.Map{}.Set("a", property.New(inner).WithSecret(true)), property.Map{}.Set(sig.Key, newer))
		}
		for _, x := range all {
			want, wantErr := codec.EncodeValue(x, append(withoutRoutes, option)...)
			got, err := codec.EncodeValue(x, append(withRoutes, option)...)
			require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err), "%T", x)
			require.Equal(t, wiretest.Deterministic(t, want), wiretest.Deterministic(t, got), "%T", x)
			outcomes[err == nil]++
		}
	})
	require.Positive(t, outcomes[true])
	require.Positive(t, outcomes[false])
}

func TestTheBridgesRoutesDecodeAsItsAdaptersDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		part := rapid.OneOf(fuzz.Value(), fuzz.SealedValue()).Draw(t, "value")
		v, err := codec.ValueOf([]any{part, []any{part}, map[string]any{"a": part}}[rapid.IntRange(0, 2).Draw(t, "container")])
		require.NoError(t, err)
		option := drawCodecOption(t)
		decodesAlike[resource.PropertyMap](t, v, option)
		decodesAlike[[]resource.PropertyValue](t, v, option)
		decodesAlike[property.Map](t, v, option)
		decodesAlike[property.Array](t, v, option)
	})
}

func decodesAlike[T any](t *rapid.T, v codec.Value, option codec.Option) {
	decode := func(opts []codec.Option) []any {
		var plain T
		var hidden secret.Value[T]
		var output codec.Output[T]
		opts = append(opts, option)
		errs := fmt.Sprint(v.Into(&plain, opts...), v.Into(&hidden, opts...), v.Into(&output, opts...))
		wire, err := codec.EncodeBytes(map[string]any{"plain": plain, "hidden": hidden.Reveal(), "output": output}, withoutRoutes...)
		return []any{errs, wire, fmt.Sprint(err)}
	}
	require.Equal(t, decode(withoutRoutes), decode(withRoutes))
}
