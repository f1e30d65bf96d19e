package codec_test

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// assertLossless sends a serialized Struct through both paths, and crosswise.
func assertLossless(t *testing.T, wire []byte) {
	t.Helper()
	var s structpb.Struct
	require.NoError(t, proto.Unmarshal(wire, &s))
	want := wiretest.Deterministic(t, &s)
	fromStruct, err := codec.Decode[codec.Value](&s)
	require.NoError(t, err)
	fromBytes, err := codec.DecodeBytes[codec.Value](wire)
	require.NoError(t, err)
	for _, v := range []codec.Value{fromStruct, fromBytes, fromBytes.Clone()} {
		back, err := codec.Encode(v)
		require.NoError(t, err)
		assert.Equal(t, want, wiretest.Deterministic(t, back))
		got, err := codec.EncodeBytes(v)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestEnginePayloadsRoundTrip(t *testing.T) {
	files, err := filepath.Glob("../testdata/structs/*.pb")
	require.NoError(t, err)
	require.Len(t, files, 8)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			assertLossless(t, wiretest.Sample(t, "structs/"+filepath.Base(file)))
		})
	}
}

func TestWorkloadsRoundTrip(t *testing.T) {
	for _, w := range workload.All(7) {
		wire, err := proto.Marshal(w.Struct)
		require.NoError(t, err)
		assertLossless(t, wire)
	}
}

func TestASecretListOfSecretsIsTwoStrings(t *testing.T) {
	type reference struct {
		Outputs struct {
			List secret.Value[[]string] `pulumi:"secretList"`
		} `pulumi:"outputs"`
	}
	got, err := codec.DecodeBytes[reference](wiretest.Sample(t, "structs/stackref-nested-secret.pb"))
	require.NoError(t, err)
	assert.Equal(t, []string{"fake-key-alpha", "fake-key-beta"}, got.Outputs.List.Reveal())
}

func TestEverySpellingIsKept(t *testing.T) {
	for name, value := range map[string]string{
		"nested secrets":      `S([S(S("x")S)S])S`,
		"secret null":         `S(null)S`,
		"secret false":        `{@output,"secret":false,"value":S(1)S,"dependencies":[]}`,
		"dependency order":    `{@output,"dependencies":["b","a","b"]}`,
		"extra fields":        `[{@secret,"value":1,"x":2},{@asset,"path":"p","text":"t","__pulumiAsset":true}]`,
		"empty collections":   `{"list":[],"map":{},"none":null,"inner":[[],{}]}`,
		"underscore keys":     `{"__defaults":[],"meta":{"__kind":"a","__":"b","":"c"}}`,
		"needless bytes":      `{@bytes,"value":"aGk="}`,
		"empty assets":        `[{@asset},{@asset,"text":""},{@archive},{@archive,"assets":{}},{@archive,"path":""}]`,
		"reference spellings": `[{@ref,"urn":"","id":""},{@ref,"urn":"u","id":@unknown,"packageVersion":""}]`,
		"negative zero":       `-0`,
		"300 levels":          strings.Repeat(`{"p":`, 300) + `1` + strings.Repeat(`}`, 300),
	} {
		t.Run(name, func(t *testing.T) {
			assertLossless(t, wiretest.Deterministic(t, wiretest.Proto(t, `{"v":`+value+`}`).GetStructValue()))
		})
	}
	assertLossless(t, wiretest.Deterministic(t, &structpb.Struct{Fields: map[string]*structpb.Value{
		"signalling": structpb.NewNumberValue(math.Float64frombits(0xfff0000000000123)),
		"oddNull":    {Kind: &structpb.Value_NullValue{NullValue: -7}},
	}}))
}

func TestAllSentinelsAreUnknownAndKept(t *testing.T) {
	for _, sentinel := range []string{
		sig.Unknown, sig.UnknownBool, sig.UnknownNumber, sig.UnknownList, sig.UnknownMap, sig.UnknownAsset, sig.UnknownArchive,
	} {
		v := wiretest.Value(t, `"`+sentinel+`"`)
		assert.Equal(t, codec.KindUnknown, v.Kind())
		wiretest.Encodes(t, `"`+sentinel+`"`, v)

		text, ok := codec.String(sentinel).AsString()
		assert.True(t, ok)
		assert.Equal(t, sentinel, text)
		assert.Equal(t, []string{sig.ByteString}, codec.String(sentinel).Envelopes())
	}
	wiretest.Encodes(t, `@unknown`, codec.Unknown())
}

func TestProtobufSlackIsNormalised(t *testing.T) {
	v, err := codec.Decode[codec.Value](&structpb.Struct{Fields: map[string]*structpb.Value{
		"nil": nil, "noKind": {}, "nilKind": {Kind: (*structpb.Value_StringValue)(nil)},
		"nilMap": {Kind: &structpb.Value_StructValue{}}, "nilList": {Kind: &structpb.Value_ListValue{}},
	}})
	require.NoError(t, err)
	wiretest.Encodes(t, `{"nil":null,"noKind":null,"nilKind":null,"nilMap":{},"nilList":[]}`, v)

	empty, err := codec.Decode[map[string]any](nil)
	require.NoError(t, err)
	assert.Equal(t, map[string]any{}, empty)
}

func TestMalformedEnvelopes(t *testing.T) {
	for _, c := range []struct{ value, path string }{
		{`{"wrap":{"broken":{@secret}}}`, "wrap.broken"},
		{`{"outputs":{"items":["ok",{@unfamiliar,"value":"CANARY"}]}}`, "outputs.items[1]"},
		{`{"a":{@key:7}}`, "a"},
		{`{"a":{@key:""}}`, "a"},
		{`{"a":{@float,"value":"7ff0000000000000"}}`, "a"},
		{`{"a":{@output,"secret":null}}`, "a"},
		{`{"a":{@output,"dependencies":[1]}}`, "a"},
		{`{"a":{@ref}}`, "a"},
		{`{"a":{@ref,"urn":"u","id":null}}`, "a"},
		{`{"a":{@ref,"urn":"u","id":S("CANARY")S}}`, "a"},
		{`{"a":{@asset,"text":S("CANARY")S}}`, "a"},
		{`{"a":{@asset,"text":@unknown}}`, "a"},
		{`{"a":{@archive,"assets":{"CANARY":"x"}}}`, "a"},
		{`{"a":{@bytes,"value":"CANARY"}}`, "a"},
		{`{"a":{@output,"value":{"b":{@secret}}}}`, "a.b"},
		{`{"a":S({"CANARY":{@secret}})S}`, "a"},
		{`{"a":{@output,"secret":true,"value":{"CANARY":{@secret}}}}`, "a"},
		{`{"z":{@ref},"a":{@ref},"m":{@ref}}`, "a"},
	} {
		s := wiretest.Proto(t, c.value).GetStructValue()
		_, err := codec.Decode[codec.Value](s)
		wiretest.Fails(t, err, codec.ErrMalformed, c.path)
		_, err = codec.DecodeBytes[codec.Value](wiretest.Deterministic(t, s))
		wiretest.Fails(t, err, codec.ErrMalformed, c.path)

		kept := wiretest.Value(t, c.value, codec.Lenient())
		wiretest.Fails(t, kept.Err(), codec.ErrMalformed, c.path)
		wiretest.Encodes(t, c.value, kept)
		assert.True(t, kept.ContainsSecret())
		assert.NotContains(t, kept.String(), "CANARY")
	}
}

func TestLenientKeepsTheRestReadable(t *testing.T) {
	v := wiretest.Value(t, `{"items":["ok",{@unfamiliar,"value":"CANARY"}]}`, codec.Lenient())
	assert.Equal(t, `{"items": ["ok", [secret]]}`, v.Reveal().String())
	bad, err := v.Get(wiretest.Path(t, "items[1]"))
	require.NoError(t, err)
	assert.Equal(t, codec.KindMalformed, bad.Kind())
}

func TestTextThatIsNotUTF8InAStruct(t *testing.T) {
	for _, bad := range []*structpb.Value{
		structpb.NewStringValue("CANARY\xff"),
		structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{"CANARY\xff": nil}}),
	} {
		_, err := codec.Decode[codec.Value](&structpb.Struct{Fields: map[string]*structpb.Value{"a": bad}}, codec.Lenient())
		wiretest.Fails(t, err, codec.ErrMalformed, "a")
	}
}

func TestAStructIsAPropertyBag(t *testing.T) {
	envelope := wiretest.Proto(t, `S({"a":"CANARY"})S`).GetStructValue()
	_, err := codec.Decode[codec.Value](envelope)
	wiretest.Fails(t, err, codec.ErrType, "")
	_, err = codec.DecodeBytes[codec.Value](wiretest.Deterministic(t, envelope))
	wiretest.Fails(t, err, codec.ErrType, "")

	for _, x := range []any{secret.New(map[string]int{"a": 1}), []int{}, nil, map[string]int(nil), "CANARY"} {
		_, err = codec.Encode(x)
		wiretest.Fails(t, err, codec.ErrType, "")
		_, err = codec.EncodeBytes(x)
		wiretest.Fails(t, err, codec.ErrType, "")
	}
}

func TestDecodeBytesDoesNotKeepItsArgument(t *testing.T) {
	wire, err := codec.EncodeBytes(map[string]string{"key": "text"})
	require.NoError(t, err)
	got, err := codec.DecodeBytes[map[string]string](wire)
	require.NoError(t, err)
	clear(wire)
	assert.Equal(t, map[string]string{"key": "text"}, got)
}

func TestEncodedListsDoNotShareRoom(t *testing.T) {
	s, err := codec.Encode(map[string][]int{"a": {1}, "b": {2}})
	require.NoError(t, err)
	a := s.GetFields()["a"].GetListValue()
	a.Values = append(a.Values, structpb.NewNumberValue(9))
	assert.Equal(t, []any{2.0}, s.AsMap()["b"])
}
