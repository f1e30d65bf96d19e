package codec_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func entry(parts ...[]byte) []byte  { return field(1, parts...) }
func key(text string) []byte        { return field(1, []byte(text)) }
func value(parts ...[]byte) []byte  { return field(2, parts...) }
func text(s string) []byte          { return field(3, []byte(s)) }
func inner(name string) []byte      { return field(5, entry(key(name), value(text("x")))) }
func listOf(contents string) []byte { return field(6, field(1, text(contents))) }

func TestBytesAreReadAsProtobufReadsThem(t *testing.T) {
	group := []byte{9<<3 | 3, 1 << 3, 5, 9<<3 | 4}
	for name, c := range map[string]struct {
		wire []byte
		want string
	}{
		"value before key": {entry(value(text("x")), key("a")), `{"a":"x"}`},
		"no key, no value": {entry(), `{"":null}`},
		"last entry wins":  {slices.Concat(entry(key("a"), value(inner("p"))), entry(key("a"), value(inner("q")))), `{"a":{"q":"x"}}`},
		"last key wins":    {entry(key("a"), key("b")), `{"b":null}`},
		"maps merge":       {entry(key("a"), value(inner("p")), value(inner("q"))), `{"a":{"p":"x","q":"x"}}`},
		"lists append":     {entry(key("a"), value(listOf("p"), listOf("q"))), `{"a":["p","q"]}`},
		"kind replaces":    {entry(key("a"), value(inner("p"), text("t"), inner("q"), listOf("r"))), `{"a":["r"]}`},
		"unknown fields":   {slices.Concat(group, entry(group, key("a"), value(inner("p"), group, field(99), inner("q")))), `{"a":{"p":"x","q":"x"}}`},
		"wrong wire types": {entry(key("a"), []byte{1 << 3, 1}, value(text("t"), []byte{3 << 3, 1}, field(2))), `{"a":"t"}`},
		"long varints":     {entry([]byte{0x8a, 0, 0x81, 0, 'a'}, value([]byte{4 << 3, 0x80, 2})), `{"a":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			var reference structpb.Struct
			require.NoError(t, proto.Unmarshal(c.wire, &reference))
			require.Equal(t, wiretest.Proto(t, c.want).AsInterface(), reference.AsMap())
			got, err := codec.DecodeBytes[codec.Value](c.wire)
			require.NoError(t, err)
			wiretest.Encodes(t, c.want, got)
		})
	}
}

func TestBytesAreRefusedAsProtobufRefusesThem(t *testing.T) {
	whole := entry(key("CANARY"), value(text("CANARY")))
	for name, wire := range map[string][]byte{
		"truncated":          whole[:len(whole)-1],
		"bad key":            entry(key("CANARY\xff")),
		"bad replaced value": slices.Concat(entry(key("a"), value(text("CANARY\xff"))), entry(key("a"))),
		"field zero":         {2, 0},
		"huge field number":  protowire.AppendVarint(protowire.AppendTag(nil, 1<<29, protowire.VarintType), 0),
		"stray end of group": {1<<3 | 4},
		"reserved wire type": {1<<3 | 7, 0},
		"short number":       entry(value([]byte{2<<3 | 1, 0})),
		"huge length":        protowire.AppendVarint([]byte{1<<3 | 2}, 1<<63),
	} {
		t.Run(name, func(t *testing.T) {
			require.Error(t, proto.Unmarshal(wire, &structpb.Struct{}))
			_, err := codec.DecodeBytes[codec.Value](wire)
			wiretest.Fails(t, err, codec.ErrSyntax, "")
		})
	}
}
