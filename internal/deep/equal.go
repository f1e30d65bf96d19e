// Package deep compares Go values for the Equal methods of the types that
// reflect.DeepEqual cannot see into.
package deep

import (
	"math"
	"reflect"
)

// Equal is reflect.DeepEqual, except that NaN equals NaN and that a type's own
// Equal method decides for that type, also in an unexported field.
func Equal[T any](a, b T) bool {
	return visited{}.equal(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem())
}

type visit struct {
	// a and b are real pointers, so that no other value can get their addresses.
	a, b   any
	length int
	typ    reflect.Type
}

// visited holds the pairs under comparison, so that cycles end.
type visited map[visit]bool

func (seen visited) equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() {
		return a.IsValid() == b.IsValid()
	}
	if a.Type() != b.Type() {
		return false
	}
	if k := a.Kind(); k == reflect.Pointer || k == reflect.Map || k == reflect.Slice {
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		}
		pair := visit{a: a.UnsafePointer(), b: b.UnsafePointer(), typ: a.Type()}
		if k != reflect.Pointer {
			if pair.length = a.Len(); pair.length != b.Len() {
				return false
			}
		}
		if seen[pair] {
			return true
		}
		seen[pair] = true
	}
	if method, ok := equalMethod(a); ok {
		return method.Call([]reflect.Value{b})[0].Bool()
	}
	return seen.equalByKind(a, b)
}

func (seen visited) equalByKind(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer, reflect.Interface:
		return seen.equal(a.Elem(), b.Elem())
	case reflect.Slice, reflect.Array:
		for i := range a.Len() {
			if !seen.equal(a.Index(i), b.Index(i)) {
				return false
			}
		}
	case reflect.Map:
		for key, value := range a.Seq2() {
			if !seen.equal(value, b.MapIndex(key)) {
				return false
			}
		}
	case reflect.Struct:
		a, b = Addressable(a), Addressable(b)
		for i := range a.NumField() {
			if !seen.equal(callable(a.Field(i)), callable(b.Field(i))) {
				return false
			}
		}
	case reflect.Float32, reflect.Float64:
		return a.Float() == b.Float() || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
	case reflect.Func:
		return a.IsNil() && b.IsNil()
	default:
		return a.Equal(b)
	}
	return true
}

// Addressable returns v, or a copy of it whose address can be taken.
func Addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	own := reflect.New(v.Type()).Elem()
	own.Set(v)
	return own
}

// callable returns a field on which methods can be called even if it is unexported. Only
// its own Equal method can compare a secret.
func callable(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}

func equalMethod(v reflect.Value) (reflect.Value, bool) {
	if v.Kind() == reflect.Interface || v.NumMethod() == 0 {
		return reflect.Value{}, false
	}
	method := v.MethodByName("Equal")
	if !method.IsValid() {
		return method, false
	}
	t := method.Type()
	return method, t.NumIn() == 1 && t.In(0) == v.Type() && t.NumOut() == 1 && t.Out(0).Kind() == reflect.Bool
}
