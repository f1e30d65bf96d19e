// Package secret holds [Value], a Go type whose contents cannot be printed,
// logged or marshaled by accident, and the interfaces of a secrets provider.
package secret

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"

	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/deep"
)

// Mask is what stands in place of a secret wherever one is printed.
const Mask = "[secret]"

// Value is a secret T. Only [Value.Reveal] gives the contents: fmt, slog,
// encoding/json, templates and test diffs see [Mask], or an address where they
// skip methods. The zero Value holds the zero T.
//
// Compare with [Value.Equal], which go-cmp finds by itself. == does not
// compile, and reflect.DeepEqual, so also testify's assert.Equal, calls two
// Values equal only if one is a copy of the other.
type Value[T any] struct {
	_ [0]cell.Marker
	// Reflection follows pointers and reads unexported fields, but it cannot
	// look into a closure.
	get *func() T
}

// New makes x a secret.
func New[T any](x T) Value[T] {
	v, contents := empty[T]()
	*contents = x
	return v
}

// empty returns a new secret, and the place of its contents.
func empty[T any]() (Value[T], *T) {
	box := new(struct {
		get      func() T
		contents T
	})
	box.get = func() T { return box.contents }
	return Value[T]{get: &box.get}, &box.contents
}

// Reveal returns the contents.
func (v Value[T]) Reveal() T {
	if v.get == nil {
		var zero T
		return zero
	}
	return (*v.get)()
}

// Equal reports whether the contents are deeply equal. NaN equals NaN, and
// types with an Equal method are compared by it. It does not run in constant
// time.
func (v Value[T]) Equal(other Value[T]) bool {
	return v.get == other.get || deep.Equal(v.Reveal(), other.Reveal())
}

// String returns [Mask].
func (Value[T]) String() string { return Mask }

// Format writes [Mask] for every verb.
func (Value[T]) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Mask) }

// LogValue gives slog [Mask].
func (Value[T]) LogValue() slog.Value { return slog.StringValue(Mask) }

// MarshalJSON writes [Mask] as a JSON string.
func (Value[T]) MarshalJSON() ([]byte, error) { return []byte(`"` + Mask + `"`), nil }

var errJSON = errors.New("encoding/json cannot fill a secret.Value; read a plain value and call secret.New, or use pvjson.Decode and then Into")

// UnmarshalJSON refuses everything but null, which encoding/json ignores. What
// [Value.MarshalJSON] writes is only the mask, so it must not read back as the secret.
func (*Value[T]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return errJSON
}

type hook[T any] Value[T]

func (v *Value[T]) cell() cell.Cell { return (*hook[T])(v) }

func (h *hook[T]) Load() reflect.Value {
	x := Value[T](*h).Reveal()
	return reflect.ValueOf(&x).Elem()
}

func (h *hook[T]) Fill() reflect.Value {
	v, contents := empty[T]()
	*h = hook[T](v)
	return reflect.ValueOf(contents).Elem()
}

func init() {
	cell.Of = func(pointer any) (cell.Cell, bool) {
		v, ok := pointer.(interface{ cell() cell.Cell })
		if !ok {
			return nil, false
		}
		return v.cell(), true
	}
}
