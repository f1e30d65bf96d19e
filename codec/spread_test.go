package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

type outputFields struct {
	A      codec.Output[int] `pulumi:"a"`
	Nested one[codec.Value]  `pulumi:"nested"`
}

func TestAStructOfOutputsTakesAMarkedBag(t *testing.T) {
	for given, want := range map[string]string{
		`S({"a":1,"nested":{"v":2},"CANARY":3})S`: `{"a":S(1)S,"nested":{"v":S(2)S}}`,
		`{@output,"dependencies":["x"],"value":{"a":S(1)S,"nested":{"v":2}}}`: `{"a":{@output,"dependencies":["x"],"secret":true,"value":1},
			"nested":{"v":{@output,"dependencies":["x"],"value":2}}}`,
		`S(@unknown)S`: `{"a":S(@unknown)S,"nested":{"v":S(@unknown)S}}`,
	} {
		wiretest.Encodes(t, want, decode[outputFields](t, given))
		wiretest.Encodes(t, `{"v":`+want+`}`, decode[one[*outputFields]](t, `{"v":`+given+`}`))
	}
	assert.Equal(t, 1, decode[one[secret.Value[int]]](t, `S({"v":1})S`).V.Reveal())

	refuses[one[int]](t, `S({"v":1})S`, codec.ErrSecret, "")
	refuses[one[secret.Value[int]]](t, `{@output,"dependencies":["x"],"value":{"v":1}}`, codec.ErrDependencies, "")
	refuses[one[outputFields]](t, `{"v":S({"a":"CANARY","nested":{"v":1}})S}`, codec.ErrType, "v")
	refuses[outputFields](t, `S({"nested":{"v":1},"CANARY":1})S`, codec.ErrExtraKey, "", codec.RefuseExtraKeys())
}

func TestExtraKeysOfAStackReferenceAreNeverDropped(t *testing.T) {
	type outputs struct {
		A    codec.Output[int]      `pulumi:"a"`
		Rest map[string]codec.Value `pulumi:",extra"`
	}
	into := func(short string, ptr any, opts ...codec.Option) error {
		reference, err := stackref.New(wiretest.Value(t, `{"name":"n","outputs":`+short+`}`))
		require.NoError(t, err)
		return reference.Into(ptr, opts...)
	}
	const hidden = `S({"a":1,"CANARY":2})S`
	var got outputs
	wiretest.Fails(t, into(hidden, &got), codec.ErrSecret, "")
	wiretest.Fails(t, into(`@unknown`, &got), codec.ErrUnknown, "")
	wiretest.Fails(t, into(hidden, new(one[codec.Output[int]]), codec.RefuseExtraKeys()), codec.ErrExtraKey, "")

	require.NoError(t, into(hidden, &got, codec.RevealSecrets()))
	wiretest.Encodes(t, `{"a":S(1)S,"CANARY":S(2)S}`, got)
	require.NoError(t, into(`{@output,"dependencies":["x"],"value":{"b":2}}`, &got))
	wiretest.Encodes(t, `{"b":{@output,"dependencies":["x"],"value":2}}`, got.Rest)
}
