package changes

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Masked is a value together with what may be printed of it. The whole value is masked before it is
// taken apart, because a piece of a secret's copy would no longer be recognised. The zero Masked is
// null.
type Masked struct {
	raw, shown inspect.Node
	// open says that secrets are to be shown.
	open bool
}

// Mask masks a value with all that is known.
func Mask(masker secrets.Masker, v codec.Value) Masked {
	return Masked{inspect.Reveal(v), inspect.Reveal(masker.Value(v)), masker.ShowSecrets}
}

// Raw returns the value itself, which must not be printed.
func (m Masked) Raw() codec.Value { return m.raw.Value() }

// Shown returns the value as it may be printed.
func (m Masked) Shown() codec.Value {
	if m.open {
		return m.Raw().Reveal()
	}
	return m.shown.Value()
}

// hasCopy reports whether masking changed the value.
func (m Masked) hasCopy() bool { return !m.raw.Same(m.shown) }

// hidesAnything reports whether any part of the value is kept from view.
func (m Masked) hidesAnything() bool { return !m.open && (m.hasCopy() || m.Raw().ContainsSecret()) }

// showsParts reports whether the value has items or fields, and their names may be printed.
func (m Masked) showsParts() bool {
	switch tag := m.raw.Data().Tag(); tag {
	case inspect.List, inspect.Map, inspect.Asset, inspect.Archive, inspect.Ref:
		return m.open || !m.raw.IsSecret() && !m.shown.IsSecret() && m.shown.Data().Tag() == tag
	}
	return false
}

var hidden = inspect.Reveal(codec.String("").WithSecret())

func (m Masked) item(i int) Masked {
	part := Masked{m.raw.Data().Child(i), hidden, m.open}
	if m.showsParts() && m.shown.Data().Len() == m.raw.Data().Len() {
		part.shown = m.shown.Data().Child(i)
	}
	return part
}

func (m Masked) field(key string) Masked {
	part := Masked{m.raw.Data().Field(key), hidden, m.open}
	if m.showsParts() && m.shown.Data().Has(key) {
		part.shown = m.shown.Data().Field(key)
	}
	return part
}

// At returns the part at a path. A path that runs into a secret gives the secret.
func (m Masked) At(path codec.Path) (part Masked, ok bool) {
	for _, step := range path.Steps() {
		switch data := m.raw.Data(); {
		case !m.showsParts():
			return m, m.raw.IsSecret() || m.hasCopy()
		case step.Kind == codec.StepIndex && data.Tag() == inspect.List && step.Index >= 0 && step.Index < data.Len():
			m = m.item(step.Index)
		case step.Kind == codec.StepKey && step.Key != sig.Key && data.Has(step.Key):
			m = m.field(step.Key)
		default:
			return Masked{}, false
		}
	}
	return m, true
}

// Together returns values that stood in one place at different times, as they may be
// printed. If one holds a secret or a copy of one, all are hidden, because the others are
// likely an older or newer secret.
func Together(values ...Masked) []codec.Value {
	hide := false
	for _, m := range values {
		hide = hide || m.hidesAnything()
	}
	shown := make([]codec.Value, len(values))
	for i, m := range values {
		// That a value is not known yet gives nothing away.
		if shown[i] = m.Shown(); hide && m.raw.Data().Tag() != inspect.Unknown {
			shown[i] = shown[i].WithSecret()
		}
	}
	return shown
}

// Visible returns how many steps of a path lie outside the secrets in the value.
func (m Masked) Visible(path codec.Path) int {
	for i, step := range path.Steps() {
		if !m.open && (m.raw.IsSecret() || m.hasCopy() && !m.showsParts()) {
			return i
		}
		m, _ = m.At(codec.PathOf(step)) // What is absent is null, and hides nothing.
	}
	return path.Len()
}
