package secrets

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Masker hides the secrets that stand outside their envelopes. All that comes from a file
// goes through it before it is returned.
type Masker struct {
	known *Known
	// ShowSecrets says that it hides nothing.
	ShowSecrets bool
}

// Masker returns a Masker that hides what is known so far, whether or not secrets are to be shown.
func (k *Known) Masker() Masker { return Masker{known: k} }

// Text returns text with the secrets in it masked.
func (m Masker) Text(text string) string {
	if m.ShowSecrets {
		return text
	}
	return m.known.Text(text)
}

// Texts is Text for each of several.
func (m Masker) Texts(texts []string) (masked []string) {
	for _, text := range texts {
		masked = append(masked, m.Text(text))
	}
	return masked
}

// URN is Text for a URN.
func (m Masker) URN(urn resourceref.URN) resourceref.URN { return resourceref.URN(m.Text(string(urn))) }

// Path returns a path with the secrets in its keys masked.
func (m Masker) Path(path codec.Path) codec.Path {
	if m.ShowSecrets {
		return path
	}
	steps, changed := path.Steps(), false
	for i, step := range steps {
		steps[i].Key = m.known.Copies(step.Key)
		changed = changed || steps[i].Key != step.Key
	}
	if !changed {
		return path
	}
	return codec.PathOf(steps...)
}

// Value masks all that is secret in a value, and not in an envelope that says so. If there
// is nothing to mask, the result is the same node.
func (m Masker) Value(v codec.Value) codec.Value {
	if m.ShowSecrets {
		return v
	}
	n := inspect.Reveal(v)
	return m.known.Hide("", n, masking{m.known}).Apply(n).Value()
}

// Plain is Value for JSON, where a secret is shown by revealing it.
func (m Masker) Plain(v codec.Value) codec.Value {
	if m.ShowSecrets {
		return v.Reveal()
	}
	return m.Value(v)
}

// masking is the [Editor] that writes the mask, and leaves marked secrets in their envelopes.
type masking struct{ known *Known }

// Secret masks the dependencies of a secret, which are printed though its contents are not.
func (m masking) Secret(n inspect.Node) inspect.Node {
	if !n.Tag().IsWrapper() || n.Tag() == inspect.Secret && !n.Inner().Tag().IsWrapper() {
		return n
	}
	return n.Rewrite(func(i int, field inspect.Node) inspect.Node {
		switch n.Key(i) {
		case "dependencies":
			return m.known.Hide(n.Key(i), field, m).Apply(field)
		case "value":
			return m.Secret(field)
		}
		return field
	})
}

func (m masking) Whole(n inspect.Node, why Reason) inspect.Node { return m.known.Masked(n, why) }
func (m masking) Text(_, text string) string                    { return m.known.Copies(text) }
func (m masking) Key(_, key string, i int) string               { return m.known.Key(key, i) }
func (masking) Other(string, inspect.Node) (*Change, bool)      { return nil, false }
func (masking) Enter(inspect.Node, codec.Step)                  {}
func (masking) Leave()                                          {}
