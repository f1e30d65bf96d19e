package codec_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

func encoded(t *testing.T, x any, opts ...codec.Option) codec.Value {
	t.Helper()
	v, err := codec.ValueOf(x, opts...)
	require.NoError(t, err)
	return v
}

// opaque is somebody else's type, whose JSON methods the codec does not call.
type opaque struct{ text string }

func (o opaque) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%q", o.text), nil }
func (o opaque) String() string               { return o.text }

func TestAStructOfUnexportedFieldsIsRefused(t *testing.T) {
	type embedding struct{ *opaque }
	for _, x := range []any{opaque{"x"}, &opaque{}, embedding{}, struct{ sync.Mutex }{}} {
		_, err := codec.ValueOf(one[any]{x})
		wiretest.Fails(t, err, codec.ErrUnsupported, "v")
		require.ErrorContains(t, err, "codec.Adapt")
	}
	refuses[one[opaque]](t, `{"v":{"text":"x"}}`, codec.ErrUnsupported, "v")
	wiretest.Fails(t, errorOf(codec.Decode[opaque](nil)), codec.ErrUnsupported, "")

	bothWays(t, `{}`, struct{}{})
	bothWays(t, `{}`, struct{ _ int }{})
	bothWays(t, `{"a":1}`, struct {
		opaque
		A int `pulumi:"a"`
	}{A: 1})
}

func TestAdaptServesAtAnyDepth(t *testing.T) {
	type timeouts struct {
		Each  []time.Duration                        `pulumi:"each"`
		Named map[string]*time.Duration              `pulumi:"named"`
		Later codec.Output[time.Duration]            `pulumi:"later"`
		Quiet secret.Value[time.Duration]            `pulumi:"quiet"`
		Any   any                                    `pulumi:"any"`
		Keys  map[time.Duration]codec.Output[string] `pulumi:"keys"`
	}
	x := timeouts{
		[]time.Duration{time.Second}, map[string]*time.Duration{"a": new(time.Hour), "b": nil},
		codec.KnownOutput(time.Minute).WithSecret(), secret.New(2 * time.Second), 3 * time.Second,
		map[time.Duration]codec.Output[string]{5: codec.KnownOutput("x")},
	}
	const wire = `{"each":["1s"],"named":{"a":"1h0m0s","b":null},"later":S("1m0s")S,"quiet":S("2s")S,"any":"3s","keys":{"5":"x"}}`
	wiretest.Encodes(t, wire, encoded(t, x, durations))
	back, err := codec.Decode[timeouts](wiretest.Proto(t, wire).GetStructValue(), durations)
	require.NoError(t, err)
	assert.True(t, back.Later.Equal(x.Later) && back.Quiet.Equal(x.Quiet))
	assert.Equal(t, x.Named, back.Named)

	wiretest.Encodes(t, `[1000000000]`, x.Each)
	refuses[one[time.Duration]](t, `{"v":S("1s")S}`, codec.ErrSecret, "v", durations)
	refuses[one[secret.Value[time.Duration]]](t, `{"v":S("CANARY")S}`, codec.ErrWithheld, "v", durations)
}

func TestAdaptABuiltInType(t *testing.T) {
	shout := codec.Adapt(func(s string) (any, error) { return strings.ToUpper(s), nil }, nil)
	x := []any{"a", map[string]string{"k": "b"}, one[string]{"c"}}
	wiretest.Encodes(t, `["A",{"k":"B"},{"v":"C"}]`, encoded(t, x, shout))
	assert.Equal(t, "a", decode[string](t, `"a"`, shout))

	fixed := codec.Adapt(nil, func(codec.Value) (string, error) { return "read", nil })
	got, err := codec.Decode[one[map[string]string]](wiretest.Proto(t, `{"v":{"k":"b"}}`).GetStructValue(), fixed)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"k": "read"}, got.V)
	wiretest.Encodes(t, `"a"`, encoded(t, "a", shout, fixed))
}

func TestAnAdaptedInterfaceServesItsOpaqueTypes(t *testing.T) {
	stringers := codec.Adapt(
		func(s fmt.Stringer) (any, error) { return s.String(), nil },
		func(v codec.Value) (fmt.Stringer, error) { return opaque{v.String()}, nil },
	)
	wiretest.Encodes(t, `["x","",1]`, encoded(t, []any{opaque{"x"}, new(strings.Builder), time.Duration(1)}, stringers))
	assert.Equal(t, opaque{"1"}, decode[opaque](t, `1`, stringers))
	refuses[sync.Mutex](t, `{}`, codec.ErrUnsupported, "", stringers)
	refuses[struct{ opaque }](t, `1`, codec.ErrType, "", stringers)
}

var errOwn = errors.New("the unmarshaler's own error")

func TestAnUnmarshalersOwnErrorIsKept(t *testing.T) {
	fail := func(short string, wrap func(error) error) error {
		adapter := codec.Adapt(nil, func(v codec.Value) (opaque, error) { return opaque{}, wrap(v.Into(new([]int))) })
		return wiretest.Value(t, short).Into(new(one[opaque]), adapter)
	}
	wrapped := func(err error) error { return fmt.Errorf("%w: %w", errOwn, err) }

	err := fail(`{"v":[1,true]}`, wrapped)
	wiretest.Fails(t, err, codec.ErrType, "v[1]")
	require.ErrorIs(t, err, errOwn)
	require.EqualError(t, err, "v[1]: the unmarshaler's own error: found a bool where the Go type int is needed")

	for _, wrap := range []func(error) error{wrapped, func(err error) error { return errors.Join(errOwn, err) }} {
		err = fail(`{"v":[true,true]}`, wrap)
		wiretest.Fails(t, err, codec.ErrType, "v", "v[0]", "v[1]")
		require.ErrorIs(t, err, errOwn)
		wiretest.Fails(t, fail(`{"v":[S("CANARY")S]}`, wrap), codec.ErrWithheld, "v")
	}
}

func TestAnUnmarshalerRunsOnce(t *testing.T) {
	calls := 0
	counting := codec.Adapt(nil, func(codec.Value) (opaque, error) { calls++; return opaque{}, nil })
	// The absent embedded pointer is more than the quick reader handles.
	type Group struct {
		Z int `pulumi:"z"`
	}
	type late struct {
		A opaque `pulumi:"a"`
		*Group
	}
	_, err := codec.Decode[late](wiretest.Proto(t, `{"a":1}`).GetStructValue(), counting)
	require.NoError(t, err)
	assert.Equal(t, 1, calls)
}
