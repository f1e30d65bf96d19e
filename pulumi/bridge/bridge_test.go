package bridge_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/bridge"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func valueOf(t *testing.T, x any) codec.Value {
	t.Helper()
	v, err := codec.ValueOf(x, bridge.Types())
	require.NoError(t, err)
	return v
}

func refusal(x any) error {
	_, err := codec.ValueOf(x, bridge.Types())
	return err
}

// through decodes JSON in shorthand into a T, and asserts that it encodes back the same.
func through[T any](t *testing.T, short string) (x T) {
	t.Helper()
	require.NoError(t, wiretest.Value(t, short).Into(&x, bridge.Types()))
	wiretest.Encodes(t, short, valueOf(t, x))
	return x
}

func refuses[T any](t *testing.T, short string, cause error, path string) {
	t.Helper()
	wiretest.Fails(t, wiretest.Value(t, short).Into(new(T), bridge.Types()), cause, path)
}

func TestWithoutTheOptionNothingIsLostSilently(t *testing.T) {
	for _, x := range []any{property.NewMap(nil), property.New("x"), pulumi.NewStringAsset("x"), resource.PropertyMap{"a": {}}, pulumi.String("x").ToStringOutput()} {
		_, err := codec.ValueOf(x)
		require.ErrorIs(t, err, codec.ErrUnsupported, "%T", x)
		require.ErrorContains(t, err, "bridge.Types", "%T", x)
	}
}

func TestEachMarkStaysInItsPlace(t *testing.T) {
	const wire = `{"a":{@output,"dependencies":["u"],"value":[1,S({"k":{@output,"dependencies":["v"],"value":null}})S,S(@unknown)S]},"b":[],"c":{}}`
	older := through[resource.PropertyMap](t, wire)
	items := older["a"].OutputValue().Element.ArrayValue()
	assert.Equal(t, resource.NewProperty(1.0), items[0])
	assert.Equal(t, []resource.URN{"v"}, items[1].SecretValue().Element.ObjectValue()["k"].OutputValue().Dependencies)

	newer := through[property.Map](t, wire).Get("a")
	assert.False(t, newer.Secret())
	assert.True(t, newer.AsArray().Get(2).Secret() && newer.AsArray().Get(2).IsComputed())

	type mixed struct {
		A codec.Output[[]*property.Array]    `pulumi:"a"`
		B map[string]resource.PropertyValue  `pulumi:"b"`
		C secret.Value[resource.PropertyMap] `pulumi:"c"`
		D *property.ResourceReference        `pulumi:"d"`
	}
	through[mixed](t, `{"a":S([[1],null])S,"b":{"k":S(true)S},"c":S({"k":1})S,"d":{@ref,"urn":"u","id":@unknown}}`)
	wiretest.Encodes(t, `[[],{}]`, valueOf(t, []resource.PropertyValue{{V: []resource.PropertyValue(nil)}, {V: resource.PropertyMap(nil)}}))
}

func TestWhatATypeCannotHoldIsAnError(t *testing.T) {
	refuses[resource.PropertyMap](t, `S({"CANARY":1})S`, codec.ErrSecret, "")
	refuses[property.Map](t, `S({"CANARY":1})S`, codec.ErrSecret, "")
	refuses[property.Array](t, `@unknown`, codec.ErrUnknown, "")
	refuses[[]resource.Asset](t, `[{@archive,"path":"p"}]`, codec.ErrType, "[0]")
	refuses[pulumi.Archive](t, `{@archive,"assets":{"a":{@asset,"hash":"h"}}}`, codec.ErrType, "")
	refuses[auto.OutputMap](t, `{"a":[{@output,"dependencies":["u"],"value":1}]}`, codec.ErrDependencies, "a[0]")
	refuses[apitype.DeploymentV3](t, `{"resources":[S({"urn":"CANARY"})S]}`, codec.ErrType, "")

	sealed, err := pvjson.Decode([]byte(wiretest.JSON(`{"a":[{@secret,"ciphertext":"v1:x"}]}`)), pvjson.State)
	require.NoError(t, err)
	wiretest.Fails(t, sealed.Into(new(property.Map), bridge.Types()), codec.ErrSealed, "a[0]")
	wiretest.Fails(t, sealed.Into(new(auto.OutputMap), bridge.Types()), codec.ErrSealed, "a")

	secretID := resource.ResourceReference{URN: "u", ID: resource.MakeSecret(resource.NewProperty("CANARY"))}
	wiretest.Fails(t, refusal(resource.PropertyMap{"r": resource.NewProperty(secretID)}), codec.ErrMalformed, "r")
}

func TestAsynchronousTypesAreRefused(t *testing.T) {
	type args struct {
		Name pulumi.StringInput `pulumi:"name"`
	}
	type state struct {
		Name pulumi.StringOutput `pulumi:"name"`
	}
	output := pulumi.String("x").ToStringOutput()
	for _, err := range []error{
		refusal(args{output}), refusal(state{}), refusal(pulumi.Map{"name": pulumi.ToSecret("CANARY")}), refusal(map[string]any{"name": &pulumi.StackReference{}}),
		wiretest.Value(t, `{"name":"x"}`).Into(new(state), bridge.Types()),
	} {
		wiretest.Fails(t, err, codec.ErrUnsupported, "name")
		require.ErrorContains(t, err, "asynchronous")
	}
	wiretest.Encodes(t, `{"name":"x"}`, valueOf(t, args{pulumi.String("x")}))
}

func TestAssets(t *testing.T) {
	const archive = `{@archive,"assets":{"a":{@asset,"text":""},"b":{@asset,"uri":"u"},"c":{@archive,"path":"p"},"d":{@asset,"path":"p"},"e":{@archive,"uri":"u"}}}`
	assert.Len(t, through[pulumi.Archive](t, archive).Assets(), 5)
	assert.Len(t, through[*resource.Archive](t, archive).Assets, 5)
	through[[]pulumi.AssetOrArchive](t, `[`+archive+`,{@asset,"text":"x"},null]`)
	assert.Equal(t, resource.Asset{Sig: sig.Asset, Hash: "h"}, through[resource.Asset](t, `{@asset,"hash":"h"}`))
	wiretest.Encodes(t, `[{@asset,"text":"x"}]`, valueOf(t, []any{pulumi.NewStringAsset("x")}))
}

func TestValuesThatContainThemselves(t *testing.T) {
	plain, dependent := resource.PropertyMap{}, resource.PropertyMap{}
	plain["a"] = resource.MakeSecret(resource.NewProperty(plain))
	output := resource.NewProperty(resource.Output{Known: true, Element: resource.NewProperty(dependent), Dependencies: []resource.URN{"u"}})
	dependent["a"], dependent["b"] = output, output
	archive := &resource.Archive{Assets: map[string]any{}}
	archive.Assets["a"] = archive
	list := []any{nil}
	list[0] = list

	require.ErrorIs(t, refusal(plain), codec.ErrCycle)
	require.ErrorIs(t, refusal(dependent), codec.ErrTooDeep)
	require.ErrorIs(t, refusal(archive), codec.ErrCycle)
	require.ErrorIs(t, refusal(list), codec.ErrCycle)
}

func TestAutomationOutputs(t *testing.T) {
	outputs := through[auto.OutputMap](t, `{"a":S(["x"])S,"b":{@asset,"text":"t"},"c":null}`)
	assert.Equal(t, auto.OutputValue{Value: []any{"x"}, Secret: true}, outputs["a"])
	require.NoError(t, wiretest.Value(t, `{"a":{"k":S(1)S}}`).Into(&outputs, bridge.Types()))
	assert.Equal(t, auto.OutputMap{"a": {Value: map[string]any{"k": 1.0}, Secret: true}}, outputs)
}

func TestAnExportThatTheEngineWrote(t *testing.T) {
	for _, name := range []string{"state/every-kind.json", "state/nested-secret-consumer.shown.json"} {
		text := wiretest.Sample(t, name)
		want, err := pvjson.Decode(text, pvjson.State)
		require.NoError(t, err)
		var export apitype.UntypedDeployment
		var deployment apitype.DeploymentV3
		require.NoError(t, json.Unmarshal(text, &export))
		require.NoError(t, json.Unmarshal(export.Deployment, &deployment))
		assert.Empty(t, codec.Diff(want, valueOf(t, export)))

		for i, r := range deployment.Resources {
			saved, err := want.Get(codec.Path{}.Key("deployment").Key("resources").Index(i))
			require.NoError(t, err)
			assert.Empty(t, codec.Diff(saved, valueOf(t, r)))
			outputs, _ := saved.Field("outputs")
			assert.Empty(t, codec.Diff(outputs, valueOf(t, r.Outputs)))

			var back apitype.ResourceV3
			require.NoError(t, saved.Into(&back, bridge.Types()))
			assert.Empty(t, codec.Diff(saved, valueOf(t, back)))
		}
	}
	loose := map[string]any{"a": sig.Unknown, "b": []any{sig.Unknown, &apitype.SecretV1{Plaintext: "1"}}}
	wiretest.Encodes(t, `{"a":@unknown,"b":[@unknown,S(1)S]}`, valueOf(t, loose))
	assert.Equal(t, sig.Unknown, loose["a"])
}

func TestTheProviderFrameworksUnionOfAssetAndArchive(t *testing.T) {
	type union struct {
		Asset   *resource.Asset   `pulumi:"a9e28acb8ab501f883219e7c9f624fb6,optional"`
		Archive *resource.Archive `pulumi:"195f3948f6769324d4661e1e245f3a4d,optional"`
	}
	got := through[[]union](t, `[{@asset,"text":"x"},{@archive,"path":"p"}]`)
	assert.Equal(t, "x", got[0].Asset.Text)
	assert.Equal(t, "p", got[1].Archive.Path)
	wiretest.Fails(t, refusal([]union{{got[0].Asset, got[1].Archive}}), codec.ErrMalformed, "[0]")
	refuses[union](t, `"x"`, codec.ErrType, "")
}

func TestAnOutputBuiltFromPulumisTypesIsSecret(t *testing.T) {
	hidden := property.New("CANARY").WithSecret(true)
	assert.Equal(t, "[secret]", codec.KnownOutput(hidden).String())
	assert.True(t, codec.KnownOutput[any](resource.PropertyMap{"a": resource.ToResourcePropertyValue(hidden)}).IsSecret())
	assert.False(t, codec.KnownOutput(pulumi.NewStringAsset("x")).IsSecret())

	result, err := sdk.Apply(0, func(int) (property.Value, error) { return hidden.WithDependencies([]resource.URN{"u"}), nil }, bridge.Types())
	require.NoError(t, err)
	assert.EqualValues(t, "u", result.Dependencies()[0])
}

func TestAnEmbeddedValueIsNotDropped(t *testing.T) {
	type withMap struct {
		property.Map
		Name string `pulumi:"name"`
	}
	type withSecret struct {
		*secret.Value[string]
		Name string `pulumi:"name"`
	}
	for _, x := range []any{withMap{}, withSecret{}} {
		_, err := codec.ValueOf(x)
		require.ErrorContains(t, err, "give it a tag")
		require.ErrorIs(t, refusal(x), codec.ErrUnsupported)
	}
}

// The adapters would allocate for each of the thousand parts.
func TestEncodingTakesTheDirectRoute(t *testing.T) {
	older := resource.PropertyMap{}
	for i := range 1000 {
		older[resource.PropertyKey(strconv.Itoa(i))] = resource.NewProperty([]resource.PropertyValue{resource.NewProperty("x")})
	}
	newer := resource.FromResourcePropertyMap(older)
	type inStruct struct {
		Older resource.PropertyValue `pulumi:"older"`
		Newer property.Value         `pulumi:"newer"`
	}
	for _, bag := range []any{older, newer, inStruct{resource.NewProperty(older), property.New(newer)}} {
		assert.Less(t, testing.AllocsPerRun(5, func() { valueOf(t, bag) }), 100.0, "%T", bag)
	}
}

func TestYourAdaptersServeInsidePulumisValues(t *testing.T) {
	upper := codec.Adapt(func(s string) (any, error) { return strings.ToUpper(s), nil }, nil)
	for _, bag := range []any{resource.PropertyMap{"a": resource.NewProperty("x")}, property.Map{}.Set("a", property.New("x"))} {
		v, err := codec.ValueOf(bag, bridge.Types(), upper)
		require.NoError(t, err)
		wiretest.Encodes(t, `{"a":"X"}`, v)
	}
}
