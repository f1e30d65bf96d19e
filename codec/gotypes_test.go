package codec_test

import (
	"encoding/json"
	"math"
	"net/netip"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func decode[T any](t *testing.T, short string, opts ...codec.Option) T {
	t.Helper()
	got, err := codec.DecodeValue[T](wiretest.Proto(t, short), opts...)
	require.NoError(t, err)
	return got
}

func refuses[T any](t *testing.T, short string, cause error, path string, opts ...codec.Option) {
	t.Helper()
	wiretest.Fails(t, errorOf(codec.DecodeValue[T](wiretest.Proto(t, short), opts...)), cause, path)
}

// bothWays asserts that x and the JSON turn into each other.
func bothWays[T any](t *testing.T, short string, x T) {
	t.Helper()
	wiretest.Encodes(t, short, x)
	got := decode[T](t, short)
	assert.True(t, deep.Equal(x, got), "want %#v, got %#v", x, got)
}

// one is a struct with a single field.
type one[T any] struct {
	V T `pulumi:"v"`
}

func TestEachGoType(t *testing.T) {
	type tier string
	bothWays(t, `true`, true)
	bothWays(t, `"gold"`, tier("gold"))
	bothWays(t, `-128`, int8(-128))
	bothWays(t, `0.5`, float32(0.5))
	bothWays(t, `1.5`, json.Number("1.5"))
	bothWays(t, `"/wA="`, []byte{255, 0})
	bothWays(t, `""`, []byte{})
	bothWays(t, `[1,2]`, [2]byte{1, 2})
	bothWays(t, `[[],null]`, [][]int{{}, nil})
	bothWays(t, `{"a":null,"b":1}`, map[tier]*int{"a": nil, "b": new(1)})
	bothWays(t, `{"-1":{}}`, map[int]map[string]int{-1: {}})
	bothWays(t, `{"10.0.0.1":"2026-01-02T00:00:00Z"}`, map[netip.Addr]time.Time{
		netip.MustParseAddr("10.0.0.1"): time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC),
	})
	bothWays(t, `S({"v":1})S`, secret.New(one[int]{1}))
	bothWays(t, `{"v":{@asset,"path":"p"}}`, one[*asset.Asset]{asset.FromPath("p")})
	bothWays[any](t, `[null,true,1,"s",{"a":[]},{@archive,"uri":"u"},{@ref,"urn":"u"}]`, []any{
		nil, true, 1.0, "s", map[string]any{"a": []any{}}, asset.ArchiveFromURI("u"), resourceref.Ref{URN: "u"},
	})

	assert.Equal(t, []byte{1, 255}, decode[[]byte](t, `[1,255]`))
	assert.Equal(t, []byte{255}, decode[[]byte](t, `{@bytes,"value":"/w=="}`))
}

func TestWrongKinds(t *testing.T) {
	refuses[string](t, `{@ref,"urn":"CANARY","id":"CANARY"}`, codec.ErrType, "")
	refuses[resourceref.Ref](t, `"CANARY"`, codec.ErrType, "")
	refuses[*asset.Asset](t, `{@archive}`, codec.ErrType, "")
	refuses[map[string]any](t, `{@asset}`, codec.ErrType, "")
	refuses[[]string](t, `["a",null]`, codec.ErrType, "[1]")
	refuses[[2]int](t, `[1]`, codec.ErrType, "")
	refuses[[]byte](t, `"CANARY"`, codec.ErrType, "")
	refuses[map[int]int](t, `{"01":1}`, codec.ErrType, `["01"]`)
	refuses[map[netip.Addr]int](t, `{"::1":1,"0::1":2}`, codec.ErrType, `["::1"]`)
}

func TestNoNumberChanges(t *testing.T) {
	assert.Equal(t, 31000001, decode[int](t, `31000001`))
	refuses[int](t, `2.5`, codec.ErrNumber, "")
	refuses[int8](t, `300`, codec.ErrNumber, "")
	refuses[int16](t, `31000001`, codec.ErrNumber, "")
	refuses[uint](t, `-1`, codec.ErrNumber, "")
	refuses[int64](t, `9223372036854775808`, codec.ErrNumber, "")
	refuses[uint64](t, `18446744073709551616`, codec.ErrNumber, "")
	refuses[float32](t, `0.1`, codec.ErrNumber, "")
	refuses[[]byte](t, `[256]`, codec.ErrNumber, "[0]")
	for _, f := range []float64{math.NaN(), math.Inf(1)} {
		require.ErrorIs(t, codec.Number(f).Into(new(int)), codec.ErrNumber)
	}

	bothWays(t, `9007199254740992`, int64(1<<53))
	bothWays(t, `-9223372036854775808`, int64(math.MinInt64))
	for _, x := range []any{int64(1<<53 + 1), int64(math.MaxInt64), uint64(math.MaxUint64), json.Number("9007199254740993.0"), json.Number("1152921504606847000"), json.Number("1e-400")} {
		wiretest.Fails(t, errorOf(codec.Encode(map[string]any{"serial": x})), codec.ErrNumber, "serial")
	}

	type big struct {
		ID  uint64                `pulumi:"id,string"`
		All secret.Value[[]int64] `pulumi:"all,string"`
	}
	bothWays(t, `{"id":"18446744073709551615","all":S(["-9007199254740993"])S}`, big{math.MaxUint64, secret.New([]int64{-1<<53 - 1})})
	assert.Equal(t, uint64(7), decode[big](t, `{"id":7,"all":[]}`).ID)
	refuses[big](t, `{"id":"CANARY","all":[]}`, codec.ErrNumber, "id")
}

func TestAnyHoldsAValueForWhatIsMarked(t *testing.T) {
	got := decode[map[string]any](t, `{"labels":{@output,"value":{"tier":"gold"},"secret":true,"dependencies":["apple"]},
		"list":[1,@typed],"bare":{@output,"value":2}}`)
	labels, err := codec.ValueOf(map[string]string{"tier": "gold"})
	require.NoError(t, err)
	assert.Empty(t, cmp.Diff(map[string]any{
		"labels": labels.WithSecret().WithDependencies("apple"), "list": []any{1.0, codec.Unknown()}, "bare": 2.0,
	}, got))
	assert.Equal(t, map[string]any{"a": 1.0}, decode[secret.Value[any]](t, `S({"a":S(1)S})S`).Reveal())
}

func TestMapsThatCannotTravel(t *testing.T) {
	for _, bad := range []any{map[string]string{sig.Key: sig.Secret}, map[string]any{"CANARY\xff": 1}, map[string]any{sig.Key: sig.Secret, "CANARY": 1i}} {
		wiretest.Fails(t, errorOf(codec.Encode(map[string]any{"m": bad})), codec.ErrMalformed, "m")
	}
}

func TestUnsupportedTypes(t *testing.T) {
	type (
		password secret.Value[string]
		dynamic  codec.Value
		loop     *loop
	)
	for _, x := range []any{make(chan int), func() {}, 1i, map[bool]int{}, password{}, dynamic{}, &structpb.Struct{}} {
		wiretest.Fails(t, errorOf(codec.Encode(one[any]{x})), codec.ErrUnsupported, "v")
	}
	refuses[one[password]](t, `{"v":"x"}`, codec.ErrUnsupported, "v")
	refuses[loop](t, `1`, codec.ErrUnsupported, "")
	require.ErrorIs(t, codec.Number(1).Into(1), codec.ErrUnsupported)
	require.ErrorIs(t, codec.Number(1).Into((*int)(nil)), codec.ErrUnsupported)
}

func TestCycles(t *testing.T) {
	type node struct {
		Next []*node `pulumi:"next"`
	}
	ring := &node{}
	ring.Next = []*node{ring, ring}
	wiretest.Fails(t, errorOf(codec.Encode(ring)), codec.ErrCycle, "next[0]")

	m, list, box := map[string]any{}, []any{nil}, new(any)
	m["self"], list[0], *box = m, list, box
	hidden := map[string]any{}
	hidden["s"] = secret.New(hidden)
	for _, x := range []any{m, list, box, hidden, nested(20, m)} {
		require.ErrorIs(t, errorOf(codec.ValueOf(x)), codec.ErrCycle)
	}

	shared := &node{}
	wiretest.Encodes(t, `{"next":[{},{}]}`, node{[]*node{shared, shared}})
}
