package secrets

import (
	"cmp"
	"iter"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// Described is a bag of values, and what the schemas say of it.
type Described struct {
	// Field has the bag, with printed masks as secrets. For stack config, the bag has one setting.
	form.Field
	// Token is the type of the bag's resource, the token of its function, or the package of its setting.
	Token string
	// Shape says nothing unless IsCovered.
	Shape     schema.Shape
	IsCovered bool
}

// Describe yields the bags of a record that a schema could describe.
func (f *File) Describe(r *form.Record) iter.Seq[Described] {
	return func(yield func(Described) bool) {
		for _, field := range r.FieldsAndPieces() {
			field.Value = f.Form.WithMasksSealed(field.Value)
			d := Described{Field: field, Token: string(r.TypeOf(field))}
			switch field.Role {
			case form.Inputs, form.OldInputs:
				d.Shape, d.IsCovered = f.Schemas.Inputs(r.TypeOf(field))
			case form.Outputs, form.OldOutputs:
				d.Shape, d.IsCovered = f.Schemas.Outputs(r.TypeOf(field))
			case form.Arguments:
				d.Token = r.Message(form.Request).Field("tok").Text()
				d.Shape, d.IsCovered = f.Schemas.Arguments(d.Token)
			case form.Result:
				d.Token = r.Message(form.Request).Field("tok").Text()
				d.Shape, d.IsCovered = f.Schemas.Result(d.Token)
			case form.Config, form.Settings, form.Variables:
				if !f.describeSettings(field, yield) {
					return
				}
				continue
			default:
				continue
			}
			if d.Token != "" && !yield(d) {
				return
			}
		}
	}
}

// describeSettings takes the settings one at a time, because each has its own package.
func (f *File) describeSettings(field form.Field, yield func(Described) bool) bool {
	settings := inspect.Of(field.Value)
	for i, setting := range settings.Children() {
		pkg, _, _ := strings.Cut(settings.Key(i), ":")
		if shape, isCovered := f.Schemas.Settings(pkg); isCovered {
			field.Value = inspect.NewMap(map[string]inspect.Node{settings.Key(i): asProviderSees(setting)}).Value()
			if !yield(Described{field, pkg, shape, true}) {
				return false
			}
		}
	}
	return true
}

// asProviderSees takes a setting out of the entry that pulumi config --json prints for it, and
// turns its secure values into secrets.
func asProviderSees(setting inspect.Node) inspect.Node {
	if setting.Field("secret").Tag() == inspect.Bool && setting.Has("value") {
		return setting.Field("value")
	}
	return withSecureValuesMasked(setting)
}

func withSecureValuesMasked(n inspect.Node) inspect.Node {
	switch {
	case IsSecureValue(n), strings.Contains(n.Text(), maskInJSON), n.Text() == secret.Mask, n.Len() == 1 && n.Field("secret").Tag() == inspect.Bool:
		return form.Mask("")
	case n.Tag().IsPlainContainer():
		return n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return withSecureValuesMasked(child) })
	}
	return n
}

// learnFromSchemas treats each property that a schema calls secret as if it were marked elsewhere.
func (f *File) learnFromSchemas(r *form.Record) {
	known := &f.finder.Known
	learn := known.Texts.Learner(f.number, r.Index).MaskOnly()
	for d := range f.Describe(r) {
		bag := inspect.Reveal(d.Value)
		paths, err := d.Shape.SecretPaths(d.Value)
		if err != nil {
			f.finder.AddGap(f.Name, f.Name+": every property of "+d.Token+" was hidden, because its schema cannot be read: "+err.Error())
			for i := range bag.Children() {
				paths = append(paths, bag.ChildPath(codec.Path{}, i))
			}
		}
		for _, path := range paths {
			key, n := "", bag
			for _, step := range path.Steps() {
				if key, n = cmp.Or(step.Key, key), n.Data(); step.Kind == codec.StepIndex {
					n = n.Child(step.Index)
				} else {
					n = n.Field(step.Key)
				}
			}
			known.learnBare(key, n, SamePlace, learn)
			known.places.markPath(r.SubjectOf(d.Field), path.Steps())
		}
	}
}

// markPath marks a place in a subject's values. A setting is marked as a whole.
func (p *places) markPath(subject form.Subject, steps []codec.Step) {
	if subject == form.StackConfig || subject == form.ProviderSettings {
		p.markSetting(subject, steps[0].Key)
		return
	}
	top := placeOf(subject)
	at := top
	for _, step := range steps {
		p.set(top, at, false)
		p.keyLengths |= lengthBit(step.Key)
		at = at.step(step)
	}
	p.set(top, at, true)
}
