package reference

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumiasset "github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func noUnknowns(o *plugin.MarshalOptions)     { o.KeepUnknowns = false }
func noSecrets(o *plugin.MarshalOptions)      { o.KeepSecrets = false }
func noReferences(o *plugin.MarshalOptions)   { o.KeepResources = false }
func skipNulls(o *plugin.MarshalOptions)      { o.SkipNulls = true }
func rejectUnknowns(o *plugin.MarshalOptions) { o.RejectUnknowns = true }
func upgrade(o *plugin.MarshalOptions)        { o.UpgradeToOutputValues = true }
func elideAssets(o *plugin.MarshalOptions)    { o.ElideAssetContents = true }
func hashAssets(o *plugin.MarshalOptions)     { o.ComputeAssetHashes = true }

const (
	helloHash = `"2cf24dba5fb0a30e26e83b2ac5b9e29e1b161e5c1fa7425e73043362938b9824"`
	emptyHash = `"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"`
)

var lookalike = `{"p":{@bytes,"value":"` + base64.StdEncoding.EncodeToString([]byte(sig.Unknown)) + `"}}`

// kept is a difference in which pvwire hands on the message as it came.
func kept(name string, via routes, input, pulumi string) difference {
	return difference{name, via, input, pulumi, input}
}

func TestWireDifferences(t *testing.T) {
	assertDifferences(t, []difference{
		kept("sentinel_text/plugin", writing(), lookalike, `{"p":@unknown}`),
		kept("sentinel_text/propertyrpc", forwarding, lookalike, `{"p":@unknown}`),
		kept("typed_unknown", forwarding, `{"p":@typed}`, `{"p":@unknown}`),
		kept("false_flag", forwarding, `{"p":{@output,"secret":false,"value":S(1)S}}`, `{"p":1}`),
		kept("stacked_outputs", forwarding,
			`{"p":{@output,"dependencies":["a"],"value":{@output,"dependencies":["b"],"value":1}}}`,
			`{"p":{@output,"dependencies":["a"],"value":1}}`),
		kept("spelling/stacked_secrets", forwarding, `{"p":S(S(1)S)S}`, `{"p":S(1)S}`),
		kept("spelling/extra_field", writing(), `{"p":{@secret,"value":1,"x":2}}`, `{"p":S(1)S}`),
		kept("spelling/reference", writing(),
			`{"p":{@ref,"urn":"urn:pulumi:s::p::a:b:C::n"}}`, `{"p":{@ref,"urn":"urn:pulumi:s::p::a:b:C::n","name":"n","type":"a:b:C"}}`),
	})
	t.Run("kindless_value", func(t *testing.T) {
		s := &structpb.Struct{Fields: map[string]*structpb.Value{"p": {}}}
		assert.Panics(t, func() { _, _ = plugin.UnmarshalProperties(s, keepAll) })
		wiretest.Encodes(t, `{"p":null}`, decode(t, s))
	})
	t.Run("nil_message", func(t *testing.T) {
		bag, err := plugin.UnmarshalProperties(nil, plugin.MarshalOptions{PropagateNil: true})
		require.NoError(t, err)
		assert.Nil(t, bag)
		wiretest.Encodes(t, `{}`, decode(t, nil))
	})
	t.Run("deep_nesting", func(t *testing.T) {
		s := message(t, `{"p":`+strings.Repeat("[", 1001)+strings.Repeat("]", 1001)+`}`)
		assert.Len(t, pluginBag(t, s), 1)
		_, err := codec.Decode[codec.Value](s)
		assert.ErrorIs(t, err, codec.ErrTooDeep)
	})
	t.Run("long_key", func(t *testing.T) {
		s := message(t, `{"`+strings.Repeat("k", 1<<14)+`":{@secret}}`)
		assert.Panics(t, func() { _, _ = propertyrpc.Unmarshal(s) })
		_, err := codec.Decode[codec.Value](s)
		assert.ErrorIs(t, err, codec.ErrMalformed)
	})
}

func TestOptionDifferences(t *testing.T) {
	const emptyID = `{"p":{@ref,"urn":"u","id":""}}`
	assertDifferences(t, []difference{
		{"unknown_in_list", writing(noUnknowns), `{"p":[@unknown,1]}`, `{"p":[1]}`, `{"p":[null,1]}`},
		{"secret_unknown/write", writing(noUnknowns), `{"p":S(@unknown)S}`, `{"p":{@secret}}`, `{}`},
		{"secret_unknown/read", reading(noUnknowns), `{"p":S(@unknown)S}`, fails, `{}`},
		{"unknown_output/dropped", writing(noUnknowns), `{"p":{@output}}`, `{"p":{@output}}`, `{}`},
		{"unknown_output/rejected", writing(rejectUnknowns), `{"p":{@output}}`, `{"p":{@output}}`, fails},
		{"unknown_id/rejected_on_write", writing(rejectUnknowns), emptyID, emptyID, fails},
		{"unknown_id/rejected_on_read", reading(rejectUnknowns), emptyID, emptyID, fails},
		{"unknown_id/sentinel", reading(noUnknowns), `{"p":{@ref,"urn":"u","id":@unknown}}`, `{"p":{@ref,"urn":"u"}}`, emptyID},
		{"unknown_id/downgraded", reading(noUnknowns, noReferences), emptyID, `{"p":""}`, `{}`},
		kept("marked_null/secret_write", writing(skipNulls), `{"p":S(null)S}`, `{"p":{@secret}}`),
		kept("marked_null/secret_read", reading(skipNulls), `{"p":S(null)S}`, fails),
		kept("marked_null/output_write", writing(skipNulls), `{"p":{@output,"value":null}}`, `{"p":{@output}}`),
		kept("marked_null/output_read", reading(skipNulls), `{"p":{@output,"value":null}}`, `{"p":{@output}}`),
		{
			"secret_output", writing(noSecrets), `{"p":{@output,"secret":true,"value":1,"dependencies":["a"]}}`,
			`{"p":{@output,"secret":true,"value":1,"dependencies":["a"]}}`, `{"p":{@output,"value":1,"dependencies":["a"]}}`,
		},
		{
			"upgrade_inside_secret", writing(upgrade), `{"p":S([S(1)S,@unknown])S}`,
			`{"p":{@output,"secret":true,"value":[{@output,"secret":true,"value":1},{@output}]}}`,
			`{"p":{@output,"secret":true,"value":[1,@unknown]}}`,
		},
		{"elide_unhashed", writing(elideAssets), `{"p":{@asset,"text":"hello"}}`, `{"p":{@asset}}`, `{"p":{@asset,"hash":` + helloHash + `}}`},
	})
	t.Run("silent_loss", func(t *testing.T) {
		for input, written := range map[string]string{`{"p":S(1)S}`: `{"p":1}`, `{"p":@unknown}`: `{}`} {
			assertOutcome(t, "Pulumi", throughPlugin(keepAll, plugin.MarshalOptions{}), input, written)
			assertOutcome(t, "pvwire", throughUs(func(v codec.Value) (codec.Value, error) { return sdk.Downgrade(v, sdk.Features{}) }), input, fails)
		}
	})
}

func TestMalformedDifferences(t *testing.T) {
	const bytesText = `{"p":{@asset,"text":{@bytes,"value":"/w=="}}}`
	assertDifferences(t, []difference{
		{"secret_field/asset", reading(noSecrets), `{"p":{@asset,"text":S("x")S}}`, `{"p":{@asset,"text":"x"}}`, fails},
		{"secret_field/id", reading(), `{"p":{@ref,"urn":"u","id":{@output,"secret":true,"value":"i"}}}`, `{"p":{@ref,"urn":"u","id":"i"}}`, fails},
		{"unknown_field/plugin", reading(noUnknowns), `{"p":{@asset,"text":@unknown}}`, `{"p":{@asset}}`, fails},
		{"unknown_field/propertyrpc", forwarding, `{"p":{@asset,"text":@unknown}}`, `{"p":{@asset,"text":@unknown}}`, fails},
		{"unread_field/extra", forwarding, `{"p":{@secret,"value":1,"x":{@unfamiliar}}}`, `{"p":S(1)S}`, fails},
		{"unread_field/losing_source", reading(), `{"p":{@archive,"path":"a","assets":1}}`, `{"p":{@archive,"path":"a"}}`, fails},
		{
			"unread_field/dependencies", reading(func(o *plugin.MarshalOptions) { o.KeepOutputValues = false }),
			`{"p":{@output,"value":1,"dependencies":2}}`, `{"p":1}`, fails,
		},
		kept("bytes_in_asset", forwarding, bytesText, fails),
	})
}

func TestGoValueDifferences(t *testing.T) {
	refused := func(t *testing.T, x any) {
		_, err := codec.Encode(map[string]any{"p": x})
		assert.ErrorIs(t, err, codec.ErrMalformed)
	}
	t.Run("signature_key", func(t *testing.T) {
		written := pluginWrites(t, resource.NewProperty(resource.PropertyMap{sig.Key: resource.NewProperty("mine")}))
		_, err := plugin.UnmarshalProperties(written, keepAll)
		require.Error(t, err)
		refused(t, map[string]string{sig.Key: "mine"})
	})
	t.Run("signature_key_at_top", func(t *testing.T) {
		assert.Len(t, pluginBag(t, message(t, `S(1)S`)), 2)
		_, err := codec.Encode(secret.New(map[string]int{"a": 1}))
		require.Error(t, err)
		_, err = codec.Decode[codec.Value](message(t, `S(1)S`))
		assert.Error(t, err)
	})
	t.Run("bytes_in_key", func(t *testing.T) {
		_, err := proto.Marshal(pluginWrites(t, resource.NewProperty(resource.PropertyMap{"\xff": {}})))
		require.Error(t, err)
		refused(t, map[string]int{"\xff": 1})
	})
	t.Run("unknown_of_type", func(t *testing.T) {
		assert.Equal(t, map[string]any{"p": nil}, pluginWrites(t, resource.MakeComputed(resource.NewNullProperty())).AsMap())
		assert.Panics(t, func() { pluginWrites(t, resource.MakeComputed(resource.MakeSecret(resource.NewProperty("")))) })
		wiretest.Encodes(t, `[@unknown,@unknown]`, []any{codec.UnknownOutput[*string](), codec.UnknownOutput[float64]()})
	})
	t.Run("nested_secret", func(t *testing.T) {
		inner := resource.NewProperty([]resource.PropertyValue{resource.MakeSecret(resource.NewProperty(1.0))})
		assert.Equal(t, message(t, `{"p":S([S(1)S])S}`).AsMap(), pluginWrites(t, resource.MakeSecret(inner)).AsMap())
		wiretest.Encodes(t, `S([1])S`, secret.New([]any{secret.New(1)}))
	})
	t.Run("empty_text", func(t *testing.T) {
		assert.Equal(t, message(t, `{"p":{@asset}}`).AsMap(), pluginWrites(t, resource.NewProperty(&pulumiasset.Asset{})).AsMap())
		wiretest.Encodes(t, `{@asset,"text":""}`, asset.FromText(""))
	})
	t.Run("bytes_in_asset", func(t *testing.T) {
		assert.Panics(t, func() { propertyrpc.MarshalValue(property.New(&pulumiasset.Asset{Text: "\xff"})) })
		wiretest.Encodes(t, `{@asset,"text":{@bytes,"value":"/w=="}}`, asset.FromText("\xff"))
	})
}
