//go:build !race

package codec_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
)

// allocatesUnder bounds the work of f by the memory that it asks for, which unlike time
// is the same on every machine.
func allocatesUnder(t *testing.T, mebibytes uint64, f func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	assert.Less(t, (after.TotalAlloc-before.TotalAlloc)>>20, mebibytes)
}

type fork struct {
	Left  *fork `pulumi:"l"`
	Right *fork `pulumi:"r"`
}

func TestSharedPartsAreRefusedEarly(t *testing.T) {
	var list, table any
	var pointers *fork
	message, fields := structpb.NewNullValue(), &structpb.Struct{}
	for range 100 {
		list, table, pointers = []any{list, list}, map[string]any{"a": table, "b": table}, &fork{pointers, pointers}
		message = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{message, message}})
		fields = &structpb.Struct{Fields: map[string]*structpb.Value{"l": structpb.NewStructValue(fields), "r": structpb.NewStructValue(fields)}}
	}
	wide := slices.Repeat([][]int{make([]int, 1000)}, 200_000)
	for name, convert := range map[string]func() error{
		"list":     func() error { return errorOf(codec.ValueOf(list)) },
		"map":      func() error { return errorOf(codec.Encode(table)) },
		"pointers": func() error { return errorOf(codec.EncodeBytes(pointers)) },
		"wide":     func() error { return errorOf(codec.ValueOf(wide)) },
		"message":  func() error { return errorOf(codec.DecodeValue[any](message)) },
		"fields":   func() error { return errorOf(codec.Decode[fork](fields)) },
	} {
		t.Run(name, func(t *testing.T) {
			allocatesUnder(t, 200, func() { require.ErrorIs(t, convert(), codec.ErrTooLarge) })
		})
	}
}

// refilled hands out one buffer again and again.
type refilled struct {
	buffer []string
	text   string
}

func (r refilled) MarshalProperty() (any, error) {
	r.buffer[0] = r.text
	return r.buffer, nil
}

func TestSharedPartsOfALargeValueAreWrittenRight(t *testing.T) {
	long, buffer := strings.Repeat("x", 200), make([]string, 1)
	type twice struct {
		Large  string     `pulumi:"a"`
		Plain  []int      `pulumi:"b"`
		Quoted []int      `pulumi:"c,string"`
		Again  [][]int    `pulumi:"d"`
		Reused []refilled `pulumi:"e"`
	}
	numbers := slices.Repeat([]int{7}, 100)
	x := twice{strings.Repeat("x", 5<<20), numbers, numbers, [][]int{numbers, numbers[:99], numbers}, []refilled{{buffer, long + "1"}, {buffer, long + "2"}}}
	got, err := encoded(t, x).Delete(codec.Path{}.Key("a"))
	require.NoError(t, err)
	x.Large = ""
	want, err := encoded(t, x).Delete(codec.Path{}.Key("a"))
	require.NoError(t, err)
	assert.Empty(t, codec.Diff(want, got))
}

func TestNestedSecretsInTheStateForm(t *testing.T) {
	nest := func(levels int, innermost string) codec.Value {
		return wiretest.Value(t, `{"a":`+strings.Repeat("S(", levels)+innermost+strings.Repeat(")S", levels)+`}`)
	}
	for _, v := range []codec.Value{nest(26, "1"), nest(32, "1"), nest(12, `"`+strings.Repeat(`\"`, 100_000)+`"`)} {
		allocatesUnder(t, 1, func() {
			wiretest.Fails(t, errorOf(pvjson.Encode(v, pvjson.State, codec.RevealSecrets())), codec.ErrTooLarge, "a")
			wiretest.Fails(t, errorOf(pvjson.Seal(v, nil)), codec.ErrTooLarge, "a")
		})
	}
	require.NoError(t, errorOf(pvjson.Encode(nest(16, "1"), pvjson.State, codec.RevealSecrets())))
}

func TestEditsStayWithinTheHighestLimits(t *testing.T) {
	steps := func(n int) codec.Path { return wiretest.Path(t, strings.Repeat(".a", n)) }
	deepest, err := codec.Value{}.Set(steps(9000), codec.Number(1))
	require.NoError(t, err)
	assert.True(t, deepest.Clone().Equal(deepest))
	require.ErrorIs(t, errorOf(codec.Value{}.Set(steps(1_000_000), codec.Number(1))), codec.ErrTooDeep)
	require.ErrorIs(t, errorOf(codec.Value{}.Set(steps(1), deepest)), codec.ErrTooDeep)
	require.ErrorIs(t, errorOf(encoded(t, []int{1}).Transform(func(at codec.Path, v codec.Value) (codec.Value, error) {
		if at.Len() == 0 {
			return v, nil
		}
		return deepest, nil
	})), codec.ErrTooDeep)

	doubling := codec.Number(1)
	for i := 0; err == nil && i < 100; i++ {
		doubling, err = doubling.Set(wiretest.Path(t, "*"), doubling)
		if i == 0 {
			doubling = encoded(t, []int{1, 1})
		}
	}
	require.ErrorIs(t, err, codec.ErrTooLarge)

	archive := asset.ArchiveOf(nil)
	for range 100_000 {
		archive = asset.ArchiveOf(map[string]asset.Member{"a": archive})
	}
	require.ErrorIs(t, errorOf(codec.ValueOf(archive)), codec.ErrTooDeep)
}

func TestPartsShareTheDependenciesThatTheyInherit(t *testing.T) {
	const count = 3000
	urns, items := make([]resourceref.URN, count), make([]codec.Value, count)
	for i := range count {
		urns[i] = resourceref.URN(fmt.Sprintf("u%04d", i))
		items[i] = encoded(t, []codec.Value{codec.Number(1).WithDependencies("inner")}).WithDependencies("own", "u0000")
	}
	v, pattern := encoded(t, items).WithDependencies(urns...), wiretest.Path(t, "[*][0]")
	var parts []codec.Value
	allocatesUnder(t, 20, func() {
		for _, part := range v.Items() {
			parts = append(parts, part)
		}
		for _, part := range v.Walk() {
			parts = append(parts, part)
		}
		for _, part := range v.Match(pattern) {
			parts = append(parts, part)
		}
	})
	require.Len(t, parts, 4*count+1)

	last := parts[len(parts)-1]
	want := codec.Number(1).WithDependencies(urns...).WithDependencies("own", "inner")
	assert.Equal(t, want.Dependencies(), last.Dependencies())
	assert.Equal(t, want.Envelopes(), last.Envelopes())
	var asOutput codec.Output[int]
	require.NoError(t, last.Into(&asOutput))
	wire, err := codec.EncodeValue(want)
	require.NoError(t, err)
	for _, x := range []any{last, last.Clone(), &last, asOutput} {
		got, err := codec.EncodeValue(x)
		require.NoError(t, err)
		assert.Equal(t, wiretest.Deterministic(t, wire), wiretest.Deterministic(t, got))
	}
}
