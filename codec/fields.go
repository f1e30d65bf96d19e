package codec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sort"
)

// field is one property of a struct, perhaps promoted from an embedded one.
type field struct {
	tag
	// name is the Go name, for messages, and index leads to it.
	name  string
	index []int
	// behindPointer is how much of index leads to the last embedded pointer.
	behindPointer int
	plan          *plan
}

// fieldSearch gathers the fields of a struct and of those embedded in it.
type fieldSearch struct {
	planner
	fields []field
	// exported and unexported say that there is such a field with no tag.
	exported, unexported, anyTags bool
	leftOut                       string
	// open holds the embedded types under way, which may embed themselves.
	open []reflect.Type
}

const adaptCure = "use the option codec.Adapt, or for Pulumi's own types bridge.Types"

func (made planner) structFields(p *plan) shape {
	search := fieldSearch{planner: made}
	if err := search.gather(p.typ, nil, 0); err != nil {
		return p.unsupported("has a bad field: %v", err)
	}
	if search.exported && !search.anyTags {
		return p.unsupported(`has exported fields but no pulumi or json tag, so nothing of it would be kept; tag them, or ` + adaptCure)
	}
	if search.unexported && !search.anyTags {
		return p.unsupported("has only unexported fields, so nothing of it would be kept; give it a codec.Marshaler, or " + adaptCure)
	}
	p.leftOut = search.leftOut
	slices.SortStableFunc(search.fields, func(a, b field) int {
		return cmp.Or(cmp.Compare(a.sortKey(), b.sortKey()), cmp.Compare(len(a.index), len(b.index)))
	})
	var winner *field
	for i := range search.fields {
		f := &search.fields[i]
		switch {
		case winner != nil && winner.sortKey() == f.sortKey():
			// As in Go itself, a field hides those that are embedded deeper.
			if len(winner.index) == len(f.index) {
				return p.unsupported("has two fields for one key: %s and %s", winner.name, f.name)
			}
			continue
		case f.extra:
			p.extra = f
		default:
			p.fields = append(p.fields, *f)
		}
		winner = f
	}
	return shapeStruct
}

func (f *field) sortKey() string {
	if f.extra {
		return ""
	}
	return f.key
}

func (s *fieldSearch) gather(t reflect.Type, index []int, behindPointer int) error {
	if slices.Contains(s.open, t) {
		return nil
	}
	s.open = append(s.open, t)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	for i := range t.NumField() {
		if err := s.field(t.Field(i), append(slices.Clip(index), i), behindPointer); err != nil {
			return fmt.Errorf("%s: %w", t.Field(i).Name, err)
		}
	}
	return nil
}

func (s *fieldSearch) field(f reflect.StructField, index []int, behindPointer int) error {
	t, err := parseTag(f)
	s.anyTags = s.anyTags || t.present
	switch {
	case err != nil:
		return err
	case t.skip:
		s.leaveOut(f)
		return nil
	case !t.present && f.Anonymous && s.isWholeValue(f.Type):
		return errors.New("it is embedded, but has no fields to promote; give it a tag with its key")
	case !t.present && f.Anonymous && f.Type.Kind() == reflect.Struct:
		return s.gather(f.Type, index, behindPointer)
	case !t.present && f.Anonymous && f.Type.Kind() == reflect.Pointer && f.Type.Elem().Kind() == reflect.Struct:
		before := len(s.fields)
		if err := s.gather(f.Type.Elem(), index, len(index)); err != nil || f.IsExported() || len(s.fields) == before {
			return err
		}
		return errors.New("reflection cannot fill an embedded pointer to an unexported type")
	case !t.present:
		s.leaveOut(f)
		s.exported = s.exported || f.IsExported()
		s.unexported = s.unexported || f.Name != "_" && f.Type.Size() > 0
		return nil
	case !f.IsExported():
		return errors.New("it has a tag but is not exported")
	case t.extra && (f.Type.Kind() != reflect.Map || f.Type.Key().Kind() != reflect.String):
		return errors.New("only a map with string keys can collect the extra keys")
	}
	p := s.plan(f.Type, t.quoted)
	if leaf := p.innermost().write; t.quoted && leaf != shapeInt && leaf != shapeUint {
		return errors.New("the option string is for integers")
	}
	s.fields = append(s.fields, field{t, f.Name, index, behindPointer, p})
	return nil
}

// isWholeValue reports whether t, or what it points to, is a property value by itself.
func (s *fieldSearch) isWholeValue(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && isOpaque(t) || isPulumiValue(t) ||
		slices.ContainsFunc(s.adapted, func(a adaptedType) bool { return a.typ == t && t.Kind() != reflect.Interface })
}

func (s *fieldSearch) leaveOut(f reflect.StructField) {
	if kind := f.Type.Kind(); kind >= reflect.Array && kind != reflect.String && f.Type.Size() > 0 {
		s.leftOut = cmp.Or(s.leftOut, f.Name)
	}
}

func hasField(sorted []field, key string) bool { return findField(sorted, key) != nil }

func findField(sorted []field, key string) *field {
	at := sort.Search(len(sorted), func(i int) bool { return sorted[i].key >= key })
	if at == len(sorted) || sorted[at].key != key {
		return nil
	}
	return &sorted[at]
}

// in returns the field of a struct, unless an embedded pointer on the way is nil.
func (f *field) in(v reflect.Value) (reflect.Value, bool) {
	if len(f.index) == 1 {
		return v.Field(f.index[0]), true
	}
	found, err := v.FieldByIndexErr(f.index)
	return found, err == nil
}

// toFill returns the field of a struct. Each embedded pointer on the way gets a
// copy of its own, so that a failure leaves the caller's data alone.
func (f *field) toFill(v reflect.Value) reflect.Value {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			v = renew(v)
		}
		v = v.Field(i)
	}
	return v
}

// renew points a pointer to a copy of what it pointed to, and returns that.
func renew(pointer reflect.Value) reflect.Value {
	fresh := reflect.New(pointer.Type().Elem())
	if !pointer.IsNil() {
		fresh.Elem().Set(pointer.Elem())
	}
	pointer.Set(fresh)
	return fresh.Elem()
}
