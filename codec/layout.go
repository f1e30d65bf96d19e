package codec

import (
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
)

func init() {
	gotype.LayoutOf = func(t reflect.Type, s *settings.Settings) gotype.Layout {
		return newInputReader(s).layout(plansFor(s).of(t))
	}
}

var kindOfShape = map[shape]gotype.Kind{
	shapeBool: gotype.Bool, shapeInt: gotype.Integer, shapeUint: gotype.Integer, shapeFloat: gotype.Number, shapeJSONNumber: gotype.Number,
	shapeString: gotype.String, shapeText: gotype.String, shapeBytes: gotype.String,
	shapeSlice: gotype.List, shapeArray: gotype.List, shapeMap: gotype.Map, shapeStruct: gotype.Object,
	shapeAsset: gotype.Asset, shapeMember: gotype.Asset, shapeArchive: gotype.Archive, shapeRef: gotype.Reference,
	shapeAny: gotype.Any, shapeValue: gotype.Any,
}

func (r *inputReader) layout(p *plan) (l gotype.Layout) {
	for hops := 0; hops < maxHops && (p.write == shapePointer || p.write == shapeSecret || p.write == shapeOutput); hops++ {
		l.Secret, l.CanBeNull = l.Secret || p.write == shapeSecret, l.CanBeNull || p.write != shapeSecret
		p = p.elem
	}
	l.Go, l.Kind, l.Problem = p.typ, kindOfShape[p.write], p.problem
	l.CanBeNull = l.CanBeNull || p.nillable || p.write == shapeValue || p.isAssetUnion()
	l.Elem = func() gotype.Layout { return r.layout(p.elem) }
	l.Fields = func() []gotype.Field { return r.fieldLayouts(p) }
	switch name := "the Go type " + typeName(p.typ); {
	case l.Kind == gotype.Integer && p.quoted:
		l.Kind = gotype.String
		return l
	case l.Kind == gotype.Object && p.isAssetUnion():
		l.Kind = gotype.Asset
	case l.Kind == gotype.Object && p.extra != nil:
		l.Kind, l.Problem = gotype.Opaque, name+" collects extra keys, which an object in a schema cannot have"
	case p.write == shapeCustom:
		l.Problem = name + " has a marshaler"
	case p.write == shapeInterface:
		l.Problem = name + " is an interface"
	case p.write == shapePointer:
		l.Problem = name + " points to itself without end"
	}
	if values, isEnum := enumValues(p.typ); isEnum {
		for i, written := range r.allowed(p) {
			l.Enum = append(l.Enum, gotype.EnumValue{Go: values.Index(i).Interface(), Written: written.node()})
		}
	}
	return l
}

func (r *inputReader) fieldLayouts(p *plan) []gotype.Field {
	fields, reader := make([]gotype.Field, len(p.fields)), goReader{settings: r.settings}
	for i := range p.fields {
		f := &p.fields[i]
		l := r.layout(f.plan)
		l.Secret, l.CanBeNull = l.Secret || f.secret, l.CanBeNull && !f.required
		fields[i] = gotype.Field{
			Layout: l, Key: f.key, Name: f.name, Tag: p.typ.FieldByIndex(f.index).Tag,
			Required: reader.requires(f) && f.behindPointer == 0, Replaces: f.replaces,
			WritesOtherThanEnum: f.optional && f.writesZero() && r.zeroBreaksAnEnum(f.plan),
		}
	}
	return fields
}

// zeroBreaksAnEnum reports whether the zero value of a type is, or holds, a value that its enum lacks.
func (r *inputReader) zeroBreaksAnEnum(p *plan) bool {
	zero := reflect.New(p.typ).Elem()
	n := r.write(zero, p)
	var hasFault func(gotype.Input) bool
	hasFault = func(in gotype.Input) bool { return in.Fault != "" || slices.ContainsFunc(in.Parts, hasFault) }
	return hasFault(r.read(inputSource{given: n, sent: true, data: n, sample: zero, written: true}, p))
}
