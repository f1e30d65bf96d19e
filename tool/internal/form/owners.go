package form

import (
	"cmp"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
)

// TypeOf returns the type of the resource that a field belongs to, also where the file has no
// URN for it. It is empty if the record does not say.
func (r *Record) TypeOf(field Field) resourceref.Type {
	if field.Resource != "" {
		return field.Resource.Type()
	}
	typ := cmp.Or(r.Message(Request).Field("type").Text(), inspect.Of(r.Value).Field("type").Text())
	if typ == "" && r.Call != nil && r.Call.Plugin != "" && r.Subject() == ProviderSettings {
		typ = "pulumi:providers:" + r.Call.Plugin
	}
	return resourceref.Type(typ)
}

// SubjectOf returns what a field's values belong to.
func (r *Record) SubjectOf(field Field) Subject {
	switch {
	case field.Role == Config || field.Role == Settings:
		return StackConfig
	case field.Role == Variables || r.configuresProviders:
		return ProviderSettings
	case field.Resource != r.URN:
		return r.orSettings(subjectOf(field.Resource))
	}
	return r.Subject()
}

// HasSettings reports whether a field is stack config or a provider's settings.
func (r *Record) HasSettings(field Field) bool {
	subject := r.SubjectOf(field)
	return subject == StackConfig || subject == ProviderSettings || subject.isProvider()
}

// FieldsAndPieces is Fields, with more for pasted JSON. There it adds the inputs and outputs of
// each map that has a URN.
func (r *Record) FieldsAndPieces() []Field {
	if r.Owner != OfNobody {
		return r.Fields
	}
	var sides []Field
	inspect.Of(r.Value).Walk(codec.Path{}, func(n inspect.Node, path func() codec.Path) bool {
		if urn := urnAt(n, "urn"); urn.Type() != "" {
			for _, role := range []Role{Inputs, Outputs} {
				if within := path().Key(string(role)); n.Has(string(role)) {
					sides = append(sides, Field{Role: role, Bag: lint.Bag{Resource: urn, Path: r.PrintedPath(within), Value: n.Field(string(role)).Value()}, within: within})
				}
			}
		}
		return n.Tag().IsPlainContainer() && path().Len() < deepestPiece
	})
	return append(sides, r.Fields...)
}
