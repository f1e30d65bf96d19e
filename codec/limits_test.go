package codec_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

// everyDoor sends a Go map, and the same as a Value, Struct and bytes, through
// each function that has limits.
func everyDoor(t *testing.T, x any, opts ...codec.Option) []error {
	t.Helper()
	roomy := codec.MaxDepth(3000)
	v, err := codec.ValueOf(x, roomy)
	require.NoError(t, err)
	s, err := codec.Encode(v, roomy)
	require.NoError(t, err)
	return []error{
		errorOf(codec.ValueOf(x, opts...)), errorOf(codec.Encode(x, opts...)), errorOf(codec.EncodeBytes(x, opts...)),
		errorOf(codec.Encode(v, opts...)), errorOf(codec.EncodeBytes(v, opts...)), v.Into(new(any), opts...),
		errorOf(codec.Decode[codec.Value](s, opts...)),
		errorOf(codec.DecodeBytes[codec.Value](wiretest.Deterministic(t, s), opts...)),
	}
}

func errorOf[T any](_ T, err error) error { return err }

func assertLimit(t *testing.T, cause error, within, past []error) {
	t.Helper()
	for door := range within {
		require.NoError(t, within[door], "door %d", door)
		require.ErrorIs(t, past[door], cause, "door %d", door)
		require.NotContains(t, past[door].Error(), "CANARY")
	}
}

func nested(levels int, innermost any) map[string]any {
	m := map[string]any{"p": innermost}
	for range levels - 1 {
		m = map[string]any{"p": m}
	}
	return m
}

func TestDepthLimit(t *testing.T) {
	assertLimit(t, codec.ErrTooDeep, everyDoor(t, nested(1000, 1)), everyDoor(t, nested(1001, 1)))
	assertLimit(t, codec.ErrTooDeep, everyDoor(t, nested(999, []int{})), everyDoor(t, nested(1000, []int{})))
	hidden := nested(1, secret.New(map[string]any{"CANARY": []int{}}))
	assertLimit(t, codec.ErrTooDeep, everyDoor(t, hidden, codec.MaxDepth(4)), everyDoor(t, hidden, codec.MaxDepth(3)))
}

func TestSizeLimit(t *testing.T) {
	x := map[string]any{"a": strings.Repeat("x", 200), "b": []any{1, nil, true, secret.New("s")}}
	s, err := codec.Encode(x)
	require.NoError(t, err)
	size := proto.Size(s)
	assertLimit(t, codec.ErrTooLarge, everyDoor(t, x, codec.MaxSize(size)), everyDoor(t, x, codec.MaxSize(size-1)))
}

func TestDefaultSizeLimitIs400MiB(t *testing.T) {
	mebibyte := codec.String(strings.Repeat("x", 1<<20))
	list := make([]codec.Value, 399, 400)
	for i := range list {
		list[i] = mebibyte
	}
	require.NoError(t, errorOf(codec.ValueOf(list)))
	require.ErrorIs(t, errorOf(codec.ValueOf(append(list, mebibyte))), codec.ErrTooLarge)
}

func TestSharedAndCyclicInputEndsQuickly(t *testing.T) {
	small := codec.MaxSize(1 << 20)
	var goValue any = 1
	message, v := structpb.NewNullValue(), codec.Number(1)
	for range 200 {
		goValue = []any{goValue, goValue}
		message = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{message, message}})
		if doubled, err := codec.ValueOf([]codec.Value{v, v}); err == nil {
			v = doubled
		}
	}
	require.ErrorIs(t, errorOf(codec.ValueOf(goValue, small)), codec.ErrTooLarge)
	require.ErrorIs(t, errorOf(codec.DecodeValue[any](message, small)), codec.ErrTooLarge)
	require.ErrorIs(t, errorOf(codec.EncodeValue([]codec.Value{v, v})), codec.ErrTooLarge)
	require.ErrorIs(t, errorOf(codec.ValueOf(make([]struct{}, 1<<30))), codec.ErrTooLarge)

	ring := &structpb.Struct{}
	ring.Fields = map[string]*structpb.Value{"b": structpb.NewStructValue(ring), "a": structpb.NewStructValue(ring)}
	wiretest.Fails(t, errorOf(codec.Decode[any](ring)), codec.ErrTooDeep, "a")
}
