package fuzz

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/resourceref"
)

// GoValue generates values of a Go type, with all its tagged fields filled.
func GoValue[T any]() *rapid.Generator[T] {
	return rapid.Custom(func(t *rapid.T) (x T) {
		(&filler{T: t}).fill(reflect.ValueOf(&x).Elem(), 0)
		return x
	})
}

// GoValueOf is [GoValue] for a type such as [GoType] generates.
func GoValueOf(typ reflect.Type) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		// A generator must draw something, even for a type that has only one value.
		rapid.Bool().Draw(t, "nothing")
		x := reflect.New(typ).Elem()
		(&filler{T: t}).fill(x, 0)
		return x.Interface()
	})
}

// filler draws Go values by reflection.
type filler struct {
	*rapid.T
	// inexact is set when the value has a part that, as documented, comes back with
	// the same bytes but not as an equal Go value.
	inexact bool
	// marked counts the secrets and outputs around the part being filled.
	marked int
	quoted bool
}

const maxFillLevels = 6

func (f *filler) fill(v reflect.Value, level int) {
	if f.fillOwnType(v, level) {
		return
	}
	switch v.Addr().Interface().(type) {
	case codec.Marshaler, encoding.TextMarshaler:
		f.inexact = true
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(oneIn(f.T, 2))
	case kind == reflect.String:
		v.SetString(texts.Draw(f.T, "string"))
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(f.T, "int") >> f.excessBits())
	case v.CanUint():
		v.SetUint(rapid.Uint64().Draw(f.T, "uint") >> f.excessBits())
	case v.CanFloat():
		v.SetFloat(numbers.Draw(f.T, "float"))
	case kind == reflect.Struct:
		f.fillStruct(v, level)
	case kind == reflect.Array:
		f.fillItems(v, level)
	case level < maxFillLevels && choose(f.T, 5) > 0:
		f.fillNillable(v, level+1)
	}
}

// excessBits keeps an integer within what a double holds, unless it travels as a string.
func (f *filler) excessBits() int {
	if f.quoted {
		return 0
	}
	return 11
}

func (f *filler) fillOwnType(v reflect.Value, level int) bool {
	switch x := v.Addr().Interface().(type) {
	case *codec.Value:
		*x = Value().Draw(f.T, "value")
		f.inexact = f.inexact || f.marked > 0
	case *asset.Asset:
		*x = *Asset().Draw(f.T, "asset")
	case *asset.Archive:
		*x = *Archive().Draw(f.T, "archive")
	case *asset.Member:
		if *x = Asset().Draw(f.T, "asset"); oneIn(f.T, 2) {
			*x = Archive().Draw(f.T, "archive")
		}
	case *resourceref.Ref:
		*x = Ref().Draw(f.T, "ref")
	case *time.Time:
		*x = time.Unix(int64(rapid.Int32().Draw(f.T, "time")), 0).UTC()
	case *json.Number:
		*x = json.Number(rapid.SampledFrom([]string{"0", "-2.5", "31000001"}).Draw(f.T, "number"))
	default:
		return f.fillWrapper(v, level)
	}
	return true
}

// fillWrapper fills a secret.Value or a codec.Output.
func (f *filler) fillWrapper(v reflect.Value, level int) bool {
	isOutput := v.Type().PkgPath() == reflect.TypeFor[codec.Value]().PkgPath() && strings.HasPrefix(v.Type().Name(), "Output[")
	contents, isSecret := cell.Of(v.Addr().Interface())
	if !isOutput && !isSecret {
		return false
	}
	f.inexact = f.inexact || f.marked > 0
	f.marked++
	defer func() { f.marked-- }()
	if isSecret {
		f.fill(contents.Fill(), level+1)
		return true
	}
	var wire codec.Value
	switch choose(f.T, 6) {
	case 0:
		// Outside a struct, an absent output comes back as null.
		f.inexact = true
		return true
	case 1:
	case 2:
		wire = codec.Unknown()
	default:
		x := reflect.New(v.MethodByName("Reveal").Type().Out(0)).Elem()
		f.fill(x, level+1)
		wire, _ = codec.ValueOf(x.Interface()) // What cannot be encoded leaves a null output.
	}
	if oneIn(f.T, 3) {
		wire = wire.WithSecret()
	}
	if oneIn(f.T, 3) {
		wire = wire.WithDependencies(urns.Draw(f.T, "dependency"))
	}
	must(f.T, wire.Into(v.Addr().Interface()))
	return true
}

func (f *filler) fillStruct(v reflect.Value, level int) {
	for field, value := range v.Fields() {
		tag, tagged := field.Tag.Lookup("pulumi")
		if !tagged {
			tag, tagged = field.Tag.Lookup("json")
		}
		has := func(option string) bool { return strings.Contains(tag+",", ","+option+",") }
		if !tagged && field.Anonymous && value.Kind() == reflect.Struct {
			f.fillStruct(value, level)
			continue
		}
		if !tagged && !field.Anonymous || tag == "-" || has("skip") || !value.CanSet() {
			continue
		}
		// An empty map of extra keys, or an embedded pointer to nothing, comes back nil.
		f.inexact = f.inexact || tag == "" || has("extra")
		outer := *f
		f.quoted = has("string")
		if has("secret") || strings.Contains(field.Tag.Get("provider"), "secret") {
			f.marked++
		}
		f.fill(value, level+1)
		f.marked, f.quoted = outer.marked, outer.quoted
	}
}

func (f *filler) fillItems(v reflect.Value, level int) {
	for i := range v.Len() {
		f.fill(v.Index(i), level)
	}
}

var dynamicTypes = []reflect.Type{
	reflect.TypeFor[string](), reflect.TypeFor[bool](), reflect.TypeFor[float64](), reflect.TypeFor[[]any](),
	reflect.TypeFor[map[string]any](), reflect.TypeFor[*asset.Asset](), reflect.TypeFor[resourceref.Ref](),
}

func (f *filler) fillNillable(v reflect.Value, level int) {
	switch t := v.Type(); t.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		f.fill(v.Elem(), level)
		f.noteNull(v.Elem())
	case reflect.Slice:
		length := choose(f.T, 4)
		v.Set(reflect.MakeSlice(t, length, length))
		f.fillItems(v, level)
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range choose(f.T, 4) {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if key.Kind() == reflect.String {
				key.SetString(keys.Draw(f.T, "key"))
			} else {
				f.fill(key, level)
			}
			f.fill(value, level)
			v.SetMapIndex(key, value)
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			x := reflect.New(dynamicTypes[choose(f.T, len(dynamicTypes))]).Elem()
			f.fill(x, level)
			f.noteNull(x)
			v.Set(x)
		}
	}
}

// noteNull is for what a pointer or interface holds: if that is null, nil comes back.
func (f *filler) noteNull(x reflect.Value) {
	v, err := codec.ValueOf(x.Interface())
	f.inexact = f.inexact || err != nil || v.Kind() == codec.KindNull
}
