package secrets

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/sig"
)

// Editor says what takes the place of the things that [Known.Hide] finds. Masking writes the
// mask, and redacting writes a blank of the same kind.
type Editor interface {
	// Secret is for a value that is marked.
	Secret(n inspect.Node) inspect.Node
	// Whole is for a plain value that has to be hidden as a whole.
	Whole(n inspect.Node, why Reason) inspect.Node
	// Text is for a string that stands under a key. Key is for the i-th key of the map that stands
	// under parent. Both hide at least what [Known.Copies] hides, unless the text is one of
	// Pulumi's own words.
	Text(key, text string) string
	Key(parent, key string, i int) string
	// Other may take over any value that is neither a string, a list nor a map.
	Other(key string, n inspect.Node) (c *Change, isDecided bool)
	// Enter and Leave follow the walk.
	Enter(parent inspect.Node, step codec.Step)
	Leave()
}

// Hide decides what to hide in a revealed value that stands under a key. Masking and redacting both
// use it, so they cannot disagree.
func (k *Known) Hide(key string, n inspect.Node, e Editor) *Change {
	if n.IsSecret() {
		return Between(n, e.Secret(n))
	}
	if why := k.Bare(key, n); why != NoReason {
		return ReplaceWith(e.Whole(n, why))
	}
	tag := n.Tag()
	if tag.IsPlainContainer() {
		return k.hideParts(key, n, e)
	}
	if number, isNumber := n.Value().AsNumber(); isNumber && tag == inspect.Number {
		if digits := copies.LongNumber(number); k.Copies(digits) != digits {
			return ReplaceWith(e.Whole(n, CopiedNumber))
		}
	}
	if tag != inspect.String {
		if c, isDecided := e.Other(key, n); isDecided {
			return c
		}
	}
	switch {
	case tag == inspect.String || tag == inspect.Bytes:
		if after := e.Text(key, n.Text()); after != n.Text() {
			return ReplaceWith(inspect.Reveal(codec.String(after)))
		}
	case tag.IsEnvelope():
		// An envelope is replaced as a whole, because the forms spell its fields differently.
		if c := k.hideParts(key, n, e); c != nil {
			return ReplaceWith(withoutHash(c.Apply(n)))
		}
	}
	return nil
}

// envelopeKeys are never masked. So an envelope stays valid even if a secret is the word "value".
var envelopeKeys = []string{"dependencies", "packageVersion"}

func (k *Known) hideParts(key string, n inspect.Node, e Editor) *Change {
	var parts []PartChange
	tag := n.Tag()
	for i := range n.Len() {
		step, newKey := codec.Step{Kind: codec.StepIndex, Index: i}, ""
		if tag != inspect.List {
			newKey = n.Key(i)
			step = codec.Step{Key: newKey}
			if tag.IsEnvelope() && newKey == sig.Key {
				continue
			} else if !tag.IsEnvelope() || !slices.Contains(envelopeKeys, newKey) {
				newKey = e.Key(key, newKey, i)
			}
		}
		e.Enter(n, step)
		c := k.Hide(KeyOf(n, i, key), n.Child(i), e)
		e.Leave()
		if c != nil || newKey != step.Key {
			parts = append(parts, PartChange{i, step.Key, newKey, c})
		}
	}
	if parts == nil {
		return nil
	}
	return &Change{Parts: parts}
}

// withoutHash is for an asset or archive that held a secret. Its hash would confirm a guess at that.
func withoutHash(n inspect.Node) inspect.Node {
	if n.Tag() != inspect.Asset && n.Tag() != inspect.Archive {
		return n
	}
	return n.Rewrite(func(i int, field inspect.Node) inspect.Node {
		if n.Key(i) == "hash" {
			return inspect.Omit()
		}
		return field
	})
}
