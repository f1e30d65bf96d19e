// Package inputtypes draws the Go types of a resource's inputs, and inputs for them in the many
// spellings that programs send. Each type has few values, so that two draws often mean the same.
package inputtypes

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"time"

	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// Type is a Go type, with a way to draw inputs for it.
type Type struct {
	Go   reflect.Type
	draw func(*drawing) any
}

// drawing is one draw of an input.
type drawing struct {
	*rapid.T
	secrets bool
}

func pick[T any](t *rapid.T, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(t, "choice")]
}

func (d *drawing) input(typ Type) any {
	x := typ.draw(d)
	if d.secrets && pick(d.T, false, false, false, false, true) {
		return secret.New(x)
	}
	return x
}

// Input draws inputs for a struct, as plain Go data. Most of them decode.
func (typ Type) Input(t *rapid.T, secrets bool) any { return typ.draw(&drawing{t, secrets}) }

func leaf[T any](inputs ...any) Type {
	return Type{reflect.TypeFor[T](), func(d *drawing) any { return pick(d.T, inputs...) }}
}

type (
	object = map[string]any
	list   = []any
	login  struct {
		User     string `pulumi:"user,optional"`
		Password string `pulumi:"password,optional" provider:"secret"`
	}
	// Group is exported so that it can be embedded as a pointer.
	Group struct {
		Size int `pulumi:"size,optional"`
	}
	grouped struct {
		*Group
		Rest map[string]int `pulumi:",extra"`
	}
)

var (
	dynamic = list{nil, "", "a", 0, false, list{}, list{nil}, object{}, object{"a": nil}, object{"a": ""}, object{"a": list{}}}
	logins  = list{object{}, object{"user": ""}, object{"user": "u"}, object{"user": secret.New("u")}, object{"password": "p"}}
	leaves  = []Type{
		leaf[bool](false, true), leaf[string]("", "a", "b"), leaf[int](0, 1), leaf[float64](0, 0.5), leaf[json.Number](1, 1.5),
		leaf[[]byte]("", "AQ==", list{}, list{1}, list{2}), leaf[Lower]("", "a", "A", "b"), leaf[Tier]("free", "paid"),
		leaf[time.Time]("0001-01-01T00:00:00Z", "2020-01-01T00:00:00Z", "2020-01-01T01:00:00.000+01:00", "2021-01-01T00:00:00Z"),
		leaf[netip.Addr]("", "::1", "0::0001", "10.0.0.1"), leaf[map[netip.Addr]int](object{}, object{"::1": 0}, object{"0::0001": 0}, object{"0::1": secret.New(1)}),
		leaf[any](dynamic...), leaf[codec.Value](dynamic...),
		leaf[*asset.Asset](asset.FromText("a"), asset.FromText("b")), leaf[*asset.Archive](asset.ArchiveFromPath("a")),
		leaf[resourceref.Ref](resourceref.Ref{URN: "u", ID: "a"}, resourceref.Ref{URN: "u", ID: "b"}),
		leaf[secret.Value[string]]("", "a"), leaf[secret.Value[[]int]](list{}, list{0}), leaf[secret.Value[login]](logins...),
		leaf[codec.Output[string]]("", "a"), leaf[codec.Output[login]](logins...),
		leaf[grouped](object{}, object{"size": 0}, object{"size": nil}, object{"size": 1}, object{"other": 0}),
		leaf[Source](
			object{"git": object{"url": "u"}}, object{"git": object{"url": "u", "branch": "", "token": ""}},
			object{"git": object{"url": "u", "branch": "MAIN", "token": "t", "key": "k"}},
			object{"git": object{"url": "u", "branch": "main", "token": "t", "key": "k"}}, object{"image": object{"tag": ""}},
		),
	}
)

// Struct draws a struct type. Each of its fields has one of the provider tags.
func Struct(t *rapid.T, providerTags ...string) Type { return drawStruct(t, 3, providerTags) }

// Leaves returns a struct for each type that is drawn whole. Its field f0 has the provider tag.
func Leaves(providerTag string) (structs []Type) {
	for _, leaf := range leaves {
		field := reflect.StructField{Name: "F0", Type: leaf.Go, Tag: reflect.StructTag(fmt.Sprintf(`pulumi:"f0,optional" provider:%q`, providerTag))}
		structs = append(structs, Type{reflect.StructOf([]reflect.StructField{field}), func(d *drawing) any { return object{"f0": d.input(leaf)} }})
	}
	return structs
}

func drawType(t *rapid.T, levels int, providerTags []string) Type {
	kind := reflect.Invalid
	if levels > 0 {
		kind = pick(t, reflect.Invalid, reflect.Invalid, reflect.Invalid, reflect.Struct, reflect.Struct, reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map)
	}
	switch kind {
	case reflect.Invalid:
		return pick(t, leaves...)
	case reflect.Struct:
		return drawStruct(t, levels, providerTags)
	}
	elem := drawType(t, levels-1, providerTags)
	items := func(d *drawing, length int) any {
		items := make(list, length)
		for i := range items {
			items[i] = d.input(elem)
		}
		return items
	}
	switch kind {
	case reflect.Pointer:
		return Type{reflect.PointerTo(elem.Go), elem.draw}
	case reflect.Slice:
		return Type{reflect.SliceOf(elem.Go), func(d *drawing) any { return items(d, pick(d.T, 0, 1, 2, 3)) }}
	case reflect.Array:
		return Type{reflect.ArrayOf(2, elem.Go), func(d *drawing) any { return items(d, 2) }}
	}
	return Type{reflect.MapOf(reflect.TypeFor[string](), elem.Go), func(d *drawing) any {
		entries := object{}
		for range pick(d.T, 0, 1, 2) {
			entries[pick(d.T, "k", `C:\`, "a.b")] = d.input(elem)
		}
		return entries
	}}
}

func drawStruct(t *rapid.T, levels int, providerTags []string) Type {
	fields := make([]reflect.StructField, pick(t, 1, 1, 2, 3))
	types, required := make([]Type, len(fields)), make([]bool, len(fields))
	for i := range fields {
		types[i] = drawType(t, levels-1, providerTags)
		options, provider := pick(t, ",optional", ",omitzero", ",omitempty", ""), pick(t, providerTags...)
		if types[i].Go == reflect.TypeFor[int]() && pick(t, false, true) {
			options, types[i] = options+",string", leaf[int](0, "0", 1, "1")
		}
		if provider == "set" && (types[i].Go.Kind() != reflect.Slice || types[i].Go.Elem().Kind() == reflect.Uint8) {
			provider = ""
		}
		required[i] = options == "" || options == ",string"
		fields[i] = reflect.StructField{
			Name: fmt.Sprint("F", i), Type: types[i].Go, Tag: reflect.StructTag(fmt.Sprintf(`pulumi:"f%d%s" provider:%q`, i, options, provider)),
		}
	}
	return Type{reflect.StructOf(fields), func(d *drawing) any {
		entries := object{}
		for i, typ := range types {
			switch key, choice := fmt.Sprint("f", i), pick(d.T, "value", "value", "value", "absent", "absent", "null"); {
			case required[i] || choice == "value":
				entries[key] = d.input(typ)
			case choice == "null":
				entries[key] = nil
			}
		}
		return entries
	}}
}
