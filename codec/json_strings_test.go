package codec_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

func TestJSONStrings(t *testing.T) {
	type settings struct {
		Retries int                        `pulumi:"retries"`
		Account uint64                     `pulumi:"account"`
		Debug   *bool                      `pulumi:"debug"`
		Unset   *int                       `pulumi:"unset"`
		Token   string                     `pulumi:"token"`
		Key     []byte                     `pulumi:"key"`
		Any     any                        `pulumi:"any"`
		Role    one[[]float64]             `pulumi:"role"`
		Tags    codec.Output[one[string]]  `pulumi:"tags"`
		Login   one[secret.Value[float64]] `pulumi:"login"`
	}
	inner, err := json.Marshal(wiretest.JSON(`{"v":S(2)S}`))
	require.NoError(t, err)
	s := wiretest.Proto(t, `{"retries":" 3e0","account":"18446744073709551615","debug":"true","unset":"null","token":"12345",
		"key":"1234","any":"1","role":"{\"v\":[1.5,\"2\"]}","tags":S("{\"v\":\"7\"}")S,"login":`+string(inner)+`}`).GetStructValue()
	got, err := codec.Decode[settings](s, codec.JSONStrings())
	require.NoError(t, err)
	assert.True(t, *got.Debug)
	got.Debug = nil
	assert.Equal(t, "{3 18446744073709551615 <nil> <nil> 12345 [215 109 248] 1 {[1.5 2]} [secret] {[secret]}}", fmt.Sprint(got))
	assert.Equal(t, "1", got.Any)
	assert.Equal(t, 2, int(got.Login.V.Reveal()))

	_, err = codec.Decode[settings](s)
	assert.ErrorContains(t, err, "retries: found a string where the Go type int is needed; if it is JSON text, as a provider's settings are, use the option JSONStrings")
}

func TestJSONStringsThatDoNotFit(t *testing.T) {
	for text, cause := range map[string]error{
		``: codec.ErrType, `CANARY`: codec.ErrType, `1 2`: codec.ErrType, `"3"`: codec.ErrType, `true`: codec.ErrType,
		`1.5`: codec.ErrNumber, `128`: codec.ErrNumber, `9007199254740993`: codec.ErrNumber,
	} {
		wiretest.Fails(t, encoded(t, one[string]{text}).Into(new(one[int8]), codec.JSONStrings()), cause, "v")
	}
	for text, cause := range map[string]error{
		`{"CANARY":1,"CANARY":2}`: codec.ErrType, `{"CANARY":"\ud800"}`: codec.ErrType,
		`{"CANARY":9007199254740993}`: codec.ErrNumber, `{"CANARY":[]}`: codec.ErrType,
	} {
		hidden := encoded(t, one[any]{secret.New(text)})
		wiretest.Fails(t, hidden.Into(new(one[codec.Output[map[string]int]]), codec.JSONStrings()), cause, "v")
	}
	refuses[one[int]](t, `{"v":S("3")S}`, codec.ErrSecret, "v", codec.JSONStrings())
}

func TestEncodingJSONCannotFillOurTypes(t *testing.T) {
	for _, target := range []any{new(codec.Value), new(codec.Output[map[string]string]), new(secret.Value[map[string]string]), new(asset.Asset), new(asset.Archive)} {
		err := json.Unmarshal([]byte(`{"text":"CANARY"}`), target)
		require.ErrorContains(t, err, "pvjson.Decode", "%T", target)
		assert.NotContains(t, err.Error(), "CANARY")
		require.NoError(t, json.Unmarshal([]byte(`null`), target))
	}
}
