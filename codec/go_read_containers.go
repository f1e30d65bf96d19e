package codec

import (
	"errors"
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/tree"
)

func (r *goReader) container(n tree.Node, dst reflect.Value, p *plan) bool {
	switch isList := n.Tag() == tree.List; {
	case r.stopped():
	case r.settings.Model != nil && r.direct(n, dst, p):
	case isList && (p.read == shapeSlice || p.read == shapeBytes):
		makeSlice(dst, n.Len())
		r.items(n, dst, p)
	case isList && p.read == shapeArray && n.Len() == dst.Len():
		r.items(n, fresh(dst), p)
	case isList && p.read == shapeArray:
		r.misfit(ErrType, "the Go type "+typeName(p.typ)+" needs "+p.expected(), "expected "+p.expected())
	case !isList && p.read == shapeMap:
		r.mapEntries(n.Entries(), dst, p)
	case !isList && p.read == shapeStruct:
		r.structEntries(n, dst, p)
	default:
		return false
	}
	return true
}

func makeSlice(dst reflect.Value, length int) {
	if length == 0 {
		dst.Set(reflect.MakeSlice(dst.Type(), 0, 0))
		return
	}
	// Unlike MakeSlice, this does not allocate a slice header.
	fresh(dst).Grow(length)
	dst.SetLen(length)
}

func (r *goReader) items(n tree.Node, dst reflect.Value, p *plan) {
	for i, item := range n.Items() {
		before := len(r.list)
		r.value(item, dst.Index(i), p.elem, 0)
		r.underIndex(before, i)
	}
}

var stringMapType = reflect.TypeFor[map[string]string]()

// isStringMap reports whether the type is the commonest map, with no adapter for its values.
func (p *plan) isStringMap() bool { return p.typ == stringMapType && p.elem.unadapted == nil }

func (r *goReader) mapEntries(entries []tree.Entry, dst reflect.Value, p *plan) {
	if p.isStringMap() && !slices.ContainsFunc(entries, func(e tree.Entry) bool { return e.Value.Tag() != tree.String }) {
		m := make(map[string]string, len(entries))
		for _, e := range entries {
			m[e.Key()] = e.Value.Raw()
		}
		dst.Set(reflect.ValueOf(m))
		return
	}
	dst.Set(reflect.MakeMapWithSize(p.typ, len(entries)))
	key, value := reflect.New(p.typ.Key()).Elem(), reflect.New(p.elem.typ).Elem()
	for _, e := range entries {
		before, size := len(r.list), dst.Len()
		switch err := parseKey(e.Key(), key); {
		case errors.Is(err, errNotAnInteger):
			r.misfit(ErrType, "the key is not a decimal integer that fits the Go type "+typeName(key.Type()),
				"the key must be "+unadaptedPlans.of(key.Type()).expectedNumber(wholeNumber.MatchString(e.Key())))
		case err != nil:
			r.addForeign(err, r.hidden, "the UnmarshalText of "+typeName(key.Type()))
		case !key.Comparable():
			r.add(ErrUnsupported, "the UnmarshalText of "+typeName(key.Type())+" made a key that a map cannot hold")
		default:
			r.value(e.Value, fresh(value), p.elem, 0)
			if dst.SetMapIndex(key, value); dst.Len() == size {
				r.misfit(ErrType, "this key and an earlier one are the same "+typeName(key.Type()), "this key means the same as an earlier one")
			}
		}
		r.underKey(before, e.Key())
	}
}

// structEntries merges the entries with the fields; both are in key order.
func (r *goReader) structEntries(n tree.Node, dst reflect.Value, p *plan) {
	entries, first := n.Entries(), len(r.list)
	var extra []tree.Entry
	for i := range p.fields {
		f := &p.fields[i]
		for len(entries) > 0 && entries[0].Key() != f.key && entries[0].Key() < f.key {
			extra, entries = r.extraEntry(extra, entries[0], p), entries[1:]
		}
		before := len(r.list)
		if len(entries) > 0 && entries[0].Key() == f.key {
			r.field(entries[0].Value, f.toFill(dst), f)
			entries = entries[1:]
		} else if r.requires(f) && groupPresent(n, p, f) {
			r.misfit(ErrMissing, "the key of the required field "+f.name+" is missing", requiredDetail)
		}
		r.underKey(before, f.key)
	}
	for _, e := range entries {
		extra = r.extraEntry(extra, e, p)
	}
	if len(extra) > 0 {
		r.mapEntries(extra, p.extra.toFill(dst), p.extra.plan)
		r.sortByFirstKey(first)
	}
}

func (r *goReader) extraEntry(extra []tree.Entry, e tree.Entry, p *plan) []tree.Entry {
	if p.extra != nil {
		return append(extra, e)
	}
	if before := len(r.list); r.settings.RefuseExtraKeys {
		r.refuseExtraKey(p)
		r.underKey(before, e.Key())
	}
	return nil
}

func (r *goReader) refuseExtraKey(p *plan) {
	r.misfit(ErrExtraKey, "the Go type "+typeName(p.typ)+" has no field for this key", noSuchProperty(describe(p).Keys()))
}

func (r *goReader) requires(f *field) bool {
	return f.required || !f.optional && !f.plan.nillable && f.plan.read != shapeOutput && !r.settings.AllowMissing
}

// groupPresent returns false if the field belongs to an embedded pointer and the map has none
// of that struct's keys. The pointer then stays nil, and its fields are not required.
func groupPresent(n tree.Node, p *plan, f *field) bool {
	group := f.index[:f.behindPointer]
	return len(group) == 0 || slices.ContainsFunc(p.fields, func(other field) bool {
		_, present := n.Field(other.key)
		return present && len(other.index) > len(group) && slices.Equal(other.index[:len(group)], group)
	})
}

func (r *goReader) field(n tree.Node, dst reflect.Value, f *field) {
	if r.settings.JSONStrings {
		var ok bool
		if n, ok = r.fromJSONString(n, f.plan); !ok {
			return
		}
	}
	isNull := n.Data().Tag() == tree.Null
	if isNull && f.plan.pointsToMarks() {
		// Keep the inherited marks, so that encoding again keeps the key.
		n = tree.Wrap(n, r.marks)
	}
	switch {
	case isNull && f.required:
		r.misfit(ErrMissing, "the required field "+f.name+" is null", requiredDetail)
	case isNull && !f.plan.takesNull() && !r.requires(f):
		outer := r.scope
		r.guarded = r.guarded || f.secret
		r.null(n, dst, f.plan)
		r.scope = outer
	case f.secret:
		r.guard(n, dst, f.plan, 0)
	default:
		r.value(n, dst, f.plan, 0)
	}
}
