package codec

import (
	"cmp"
	"reflect"

	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

func init() { gotype.Defaults = defaultsOf }

// defaultsOf is gotype.Defaults.
func defaultsOf(d settings.Defaults, s *settings.Settings) (tree.Node, error) {
	write := func(x any, way settings.Absence) (tree.Node, error) {
		v, err := ValueOf(x, func(own *settings.Settings) { *own = *s; own.Absent, own.IgnoreRequired = way, true })
		return v.node(), err
	}
	nonZero, nonZeroErr := write(d.Struct, settings.OmitZero)
	whole, err := write(d.Struct, settings.OmitOptionalZero)
	if err := cmp.Or(nonZeroErr, err); err != nil || d.Struct == nil {
		return tree.Node{}, err
	}
	p := plansFor(s).of(reflect.TypeOf(d.Struct)).unwrapped()
	defaults := withoutZeroFields(whole, nonZero, p)
	for _, key := range d.ZeroKeys {
		f := findField(p.fields, key)
		if f == nil {
			return tree.Node{}, &Error{Path: Path{}.Key(key), Err: ErrUnsupported, Detail: "the Go type " + typeName(p.typ) + " has no field for this default"}
		}
		if _, isSet := defaults.Field(key); isSet {
			continue
		}
		zero, err := write(emptyValue(f.plan.unwrapped().typ).Interface(), settings.OmitZero)
		if err != nil {
			return tree.Node{}, err
		}
		if f.plan.unwrapped().quoted {
			zero = tree.NewString("0")
		}
		defaults = tree.NewMap(append([]tree.Entry{tree.NewEntry(key, zero)}, defaults.Entries()...)...)
	}
	return defaults, nil
}

// withoutZeroFields takes the fields that nonZero lacks out of a struct and the structs nested in
// it. An item of a list or map is a whole value, and keeps its required fields.
func withoutZeroFields(whole, nonZero tree.Node, p *plan) tree.Node {
	data := whole.Data()
	if p.write != shapeStruct || data.Tag() != tree.Map {
		return whole
	}
	return tree.WithData(whole, tree.Rebuild(data, func(i int, value tree.Node) (tree.Node, bool) {
		set, isSet := nonZero.Data().Field(data.KeyAt(i))
		if f := findField(p.fields, data.KeyAt(i)); f != nil {
			value = withoutZeroFields(value, set, f.plan.unwrapped())
		}
		return value, !isSet
	}))
}

// emptyValue is the zero value of t, except that a slice or map is empty and not nil.
func emptyValue(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Slice:
		return reflect.MakeSlice(t, 0, 0)
	case reflect.Map:
		return reflect.MakeMap(t)
	}
	return reflect.Zero(t)
}
