package fuzz

import (
	"errors"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/deep"
)

// RoundTrip checks, on generated values, that a T which encodes also decodes,
// encodes again to the same bytes, and is equal to the first apart from the
// documented exceptions. A bad tag or an unsupported field fails it.
//
// If a marshaler of T takes only certain values, draw those yourself and call
// [CheckGoValue].
func RoundTrip[T any](t *testing.T) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) { CheckGoType(t, reflect.TypeFor[T]()) })
}

// CheckGoType is one round of [RoundTrip], for a type such as [GoType] generates.
func CheckGoType(t *rapid.T, typ reflect.Type) {
	t.Helper()
	x, f := reflect.New(typ), filler{T: t}
	f.fill(x.Elem(), 0)
	if _, err := codec.ValueOf(x.Interface()); err != nil && !errors.Is(err, codec.ErrUnsupported) {
		t.Skipf("the generated value cannot be encoded: %v", err)
	}
	back := checkGoPointer(t, x)
	if !f.inexact && !deep.Equal(x.Interface(), back.Interface()) {
		t.Fatalf("a %v came back different:\n%#v\n%#v", typ, x.Elem(), back.Elem())
	}
}

// CheckGoValue checks that x encodes, decodes into a T, and encodes again to the
// same bytes. It returns what was decoded.
func CheckGoValue[T any](t rapid.TB, x T) T {
	t.Helper()
	return *checkGoPointer(t, reflect.ValueOf(&x)).Interface().(*T)
}

func checkGoPointer(t rapid.TB, x reflect.Value) reflect.Value {
	t.Helper()
	first, err := codec.EncodeValue(x.Interface())
	must(t, err)
	v, err := codec.DecodeValue[codec.Value](first)
	must(t, err)
	back := reflect.New(x.Type().Elem())
	must(t, v.Into(back.Interface()))
	for _, again := range []reflect.Value{x, back} {
		second, err := codec.EncodeValue(again.Interface())
		must(t, err)
		sameMessage(t, "encoding again", first, second)
	}
	return back
}
