package codec

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/resourceref"
)

// plan describes how to encode and decode one Go type. It is worked out once, and cached.
type plan struct {
	description
	// adapter is the index of the adapter that serves the type in either direction, and
	// unadapted the plan without it.
	adaptedWrite, adaptedRead bool
	adapter                   int
	unadapted                 *plan

	// These are worked out on first use, when the plans of all parts are complete.
	traitsOnce               sync.Once
	holdsMarks, runsUserCode bool
}

type description struct {
	typ reflect.Type
	// write and read differ where a type has a marshaler for one direction only.
	write, read shape
	// elem is the plan of what a pointer, slice, array, map, secret or output holds.
	elem *plan
	// A struct's fields are sorted by key. extra collects the other keys.
	fields []field
	extra  *field
	// leftOut names a field that has no key, though its type could hold marks.
	leftOut string
	// nillable: the type is a pointer, slice, map or interface.
	nillable bool
	// quoted: integers travel as strings.
	quoted bool
	// scalar: the type is an Output that needs no reflection.
	scalar bool
	// problem says why the shape is shapeUnsupported.
	problem string
}

type shape uint8

const (
	shapeUnsupported shape = iota
	shapeBool
	shapeInt
	shapeUint
	shapeFloat
	shapeJSONNumber
	shapeString
	shapeText
	shapeBytes
	shapeSlice
	shapeArray
	shapeMap
	shapeStruct
	shapeAsset
	shapeArchive
	shapeRef
	shapeMember
	shapeInterface
	// The shapes from here on deal with marks, unknowns and null themselves.
	shapeAny
	shapePointer
	shapeValue
	shapeSecret
	shapeOutput
	shapeCustom
)

var shapeOfType = map[reflect.Type]shape{
	reflect.TypeFor[Value]():           shapeValue,
	reflect.TypeFor[asset.Asset]():     shapeAsset,
	reflect.TypeFor[asset.Archive]():   shapeArchive,
	reflect.TypeFor[asset.Member]():    shapeMember,
	reflect.TypeFor[resourceref.Ref](): shapeRef,
	reflect.TypeFor[json.Number]():     shapeJSONNumber,
}

type planKey struct {
	typ    reflect.Type
	quoted bool
}

type planner struct {
	adapted []adaptedType
	// underWay holds the plans made so far, so that recursive types end.
	underWay map[planKey]*plan
}

func (made planner) plan(t reflect.Type, quoted bool) *plan {
	if p, ok := made.underWay[planKey{t, quoted}]; ok {
		return p
	}
	kind := t.Kind()
	p := &plan{description: description{typ: t, quoted: quoted}}
	p.nillable = kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface
	made.underWay[planKey{t, quoted}] = p
	own := made.ownShape(p)
	p.write = withMarshalers[Marshaler, encoding.TextMarshaler](t, own)
	p.read = withMarshalers[Unmarshaler, encoding.TextUnmarshaler](t, own)
	if p.write == shapeText && p.read != shapeText && p.read != shapeCustom {
		p.read = p.unsupported("has MarshalText but no UnmarshalText")
	}
	p.adapt(made.adapted)
	return p
}

func withMarshalers[Custom, Text any](t reflect.Type, own shape) shape {
	switch {
	case pointerImplements[Custom](t):
		return shapeCustom
	case pointerImplements[Text](t):
		return shapeText
	}
	return own
}

func pointerImplements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func (p *plan) unsupported(format string, args ...any) shape {
	p.problem = "the Go type " + typeName(p.typ) + " " + fmt.Sprintf(format, args...)
	return shapeUnsupported
}

func (made planner) ownShape(p *plan) shape {
	t := p.typ
	if s, ok := shapeOfType[t]; ok {
		return s
	}
	switch t.Kind() {
	case reflect.Bool:
		return shapeBool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return shapeInt
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return shapeUint
	case reflect.Float32, reflect.Float64:
		return shapeFloat
	case reflect.String:
		return shapeString
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return shapeAny
		}
		return shapeInterface
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		p.elem = made.plan(t.Elem(), p.quoted)
		return containerShape(p)
	case reflect.Struct:
		return made.structShape(p)
	}
	return p.unsupported("has no property value")
}

func containerShape(p *plan) shape {
	switch t := p.typ; {
	case t.Kind() == reflect.Pointer:
		return shapePointer
	case t.Kind() == reflect.Array:
		return shapeArray
	case t.Kind() == reflect.Map && !isKeyType(t.Key()):
		return p.unsupported("needs keys that are strings, integers or text marshalers")
	case t.Kind() == reflect.Map:
		return shapeMap
	case t.Elem().Kind() == reflect.Uint8 && p.elem.write == shapeUint && p.elem.read == shapeUint:
		return shapeBytes
	}
	return shapeSlice
}

func (made planner) structShape(p *plan) shape {
	t := p.typ
	if !isOpaque(t) {
		if pointerImplements[proto.Message](t) {
			return p.unsupported("is a protobuf message; decode a Struct into a codec.Value first")
		}
		return made.structFields(p)
	}
	pointer := reflect.New(t).Interface()
	if output, ok := pointer.(outputParts); ok {
		p.elem = made.plan(output.contents().Load().Type(), p.quoted)
		p.scalar = p.holdsScalar()
		return shapeOutput
	}
	if data, ok := cell.Of(pointer); ok {
		p.elem = made.plan(data.Load().Type(), p.quoted)
		return shapeSecret
	}
	return p.unsupported("is defined from one of pvwire's, and so has lost its methods; use an alias")
}

// isOpaque reports whether a struct is a Value, Output, secret, asset or archive, or a type
// defined from one of those.
func isOpaque(t reflect.Type) bool {
	if t.NumField() == 0 {
		return false
	}
	first := t.Field(0).Type
	return first == reflect.TypeFor[[0]cell.Marker]() || first == reflect.TypeFor[[0]outputMarker]() ||
		t.ConvertibleTo(reflect.TypeFor[Value]()) ||
		t.ConvertibleTo(reflect.TypeFor[asset.Asset]()) || t.ConvertibleTo(reflect.TypeFor[asset.Archive]())
}

// isPulumiValue reports whether t is one of the types of Pulumi's Go SDK that hold secrets. Only
// an adapter can see into them.
func isPulumiValue(t reflect.Type) bool {
	switch strings.TrimPrefix(t.PkgPath(), "github.com/pulumi/pulumi/sdk/v3/go/") + "." + t.Name() {
	case "property.Value", "property.Map", "property.Array", "common/resource.PropertyValue", "auto.OutputValue":
		return true
	}
	return false
}

// maxHops bounds a chain of pointers, interfaces and marshalers. The depth limit counts only
// lists and maps, so it would not end such a chain.
const maxHops = 100

// innermost follows elem to the end of the chain.
func (p *plan) innermost() *plan {
	for hops := 0; p.elem != nil && hops < maxHops; hops++ {
		p = p.elem
	}
	return p
}

// unwrapped follows pointers, secrets and outputs to the type that holds the data.
func (p *plan) unwrapped() *plan {
	for hops := 0; (p.read == shapePointer || p.read == shapeSecret || p.read == shapeOutput) && hops < maxHops; hops++ {
		p = p.elem
	}
	return p
}

func (p *plan) isInteger() bool { return p.read == shapeInt || p.read == shapeUint }

// fitsInteger reports whether text is the decimal digits of a value of the integer type.
func (p *plan) fitsInteger(text string) bool { return parseInteger(text, reflect.New(p.typ).Elem()) }

// takesNull reports whether the type has a value that stands for null.
func (p *plan) takesNull() bool {
	for hops := 0; p.read == shapeSecret && hops < maxHops; hops++ {
		p = p.elem
	}
	return p.nillable || p.read > shapeAny || p.isAssetUnion()
}

// mayHoldMarks reports whether a value of the type can have a secret, dependencies or
// an unknown in it.
func (p *plan) mayHoldMarks() bool {
	p.traitsOnce.Do(p.findTraits)
	return p.holdsMarks
}

// callsUnmarshalers reports whether decoding into the type can run the caller's code.
func (p *plan) callsUnmarshalers() bool {
	p.traitsOnce.Do(p.findTraits)
	return p.runsUserCode
}

func (p *plan) findTraits() {
	p.holdsMarks = p.reaches(func(p *plan) bool {
		return p.write >= shapeInterface && p.write != shapePointer || isPulumiValue(p.typ) ||
			slices.ContainsFunc(p.fields, func(f field) bool { return f.secret })
	})
	p.runsUserCode = p.reaches(func(p *plan) bool {
		return p.read == shapeCustom || p.read == shapeText || p.read == shapeMap && isTextKey(p.typ.Key())
	})
}

// readsAndWritesItself reports whether marshalers make the type's own layout irrelevant.
func (p *plan) readsAndWritesItself() bool {
	return (p.read == shapeCustom || p.read == shapeText) && (p.write == shapeCustom || p.write == shapeText)
}

// reaches reports whether the type, or any type in it, passes a test.
func (p *plan) reaches(test func(*plan) bool) bool {
	seen := map[*plan]bool{nil: true}
	var search func(*plan) bool
	search = func(p *plan) bool {
		if seen[p] {
			return false
		}
		seen[p] = true
		if found := test(p); found || p.readsAndWritesItself() {
			return found
		}
		return search(p.elem) || p.extra != nil && search(p.extra.plan) ||
			slices.ContainsFunc(p.fields, func(f field) bool { return search(f.plan) })
	}
	return search(p)
}

// pointsToMarks reports whether the type is a pointer to a Value, secret or output.
func (p *plan) pointsToMarks() bool {
	for hops := 0; p.read == shapePointer && hops < maxHops; hops++ {
		if p = p.elem; p.read == shapeValue || p.read == shapeSecret || p.read == shapeOutput {
			return true
		}
	}
	return false
}

// typeName is short for the unnamed structs whose names list all their fields.
func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Struct && t.Name() == "" {
		return "struct"
	}
	return t.String()
}

// as returns the address of v as a T: its pointer type, or an interface.
func as[T any](v reflect.Value) T {
	pointer, _ := reflect.TypeAssert[T](deep.Addressable(v).Addr())
	return pointer
}
