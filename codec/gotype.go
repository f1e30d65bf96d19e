package codec

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
)

func init() {
	gotype.Of = func(t reflect.Type, s *settings.Settings) gotype.Type { return describe(plansFor(s).of(t)) }
}

// describedPlan is a plan as a gotype.Type.
type describedPlan struct{ *plan }

func describe(p *plan) describedPlan { return describedPlan{p.unwrapped()} }

func (p describedPlan) Go() reflect.Type { return p.typ }

func (p describedPlan) IsStruct() bool { return p.read == shapeStruct }

func (p describedPlan) Keys() []string {
	if !p.IsStruct() {
		return nil
	}
	keys := make([]string, len(p.fields))
	for i := range p.fields {
		keys[i] = p.fields[i].key
	}
	return keys
}

func (p describedPlan) Part(key string) (gotype.Type, bool) {
	switch p.read {
	case shapeSlice, shapeArray, shapeMap:
		return describe(p.elem), true
	case shapeStruct:
		if f := findField(p.fields, key); f != nil {
			return describe(f.plan), true
		}
		if p.extra != nil {
			return describe(p.extra.plan.elem), true
		}
	}
	// The type says nothing about its parts, so each may be anything.
	return describe(anyValuePlan()), !p.IsStruct()
}

func (p describedPlan) Err() (err error) {
	p.reaches(func(part *plan) bool {
		if part.read == shapeUnsupported {
			err = &Error{Err: ErrUnsupported, Detail: part.problem}
		}
		return err != nil
	})
	return err
}

// isSecret reports whether the type is a secret.Value, or a pointer to one.
func (p *plan) isSecret() bool {
	return p.write == shapeSecret || p.write == shapePointer && p.elem.write == shapeSecret
}
