package secrets

import (
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// Known is what the finder has learned. It hides the secrets that stand outside their
// envelopes: plain copies, and envelopes inside strings.
type Known struct{ texts textSet }

// Text returns text with the mask in place of each secret in it. Text that holds an
// envelope is masked as a whole.
func (k *Known) Text(text string) string {
	if form.HoldsEnvelope(text) {
		return secret.Mask
	}
	return k.texts.mask(text)
}

// Key is Text for the i-th key of a map. A masked key gets that number, to stay unique.
func (k *Known) Key(key string, i int) string {
	if masked := k.Text(key); masked != key {
		return strings.ToValidUTF8(masked, "?") + "#" + strconv.Itoa(i+1)
	}
	return key
}

// Path applies Text to each key of a path.
func (k *Known) Path(path codec.Path) codec.Path {
	steps, changed := path.Steps(), false
	for i, step := range steps {
		steps[i].Key = k.Text(step.Key)
		changed = changed || steps[i].Key != step.Key
	}
	if !changed {
		return path
	}
	return form.PathOf(steps)
}

// Value applies Text to every string and key of a value that is not in a secret. If there
// is nothing to mask, the result is the same node.
func (k *Known) Value(v codec.Value) codec.Value { return k.node(inspect.Of(v)).Value() }

func (k *Known) node(n inspect.Node) inspect.Node {
	tag := n.Tag()
	switch {
	case tag == inspect.String || tag == inspect.Bytes:
		if text, masked := n.Text(), k.Text(n.Text()); masked != text {
			return inspect.Of(codec.String(masked))
		}
		return n
	case n.IsSecret() || n.Len() == 0:
		return n
	}
	masked := n.Rewrite(func(i int, child inspect.Node) inspect.Node {
		if tag.IsEnvelope() && n.Key(i) == sig.Key {
			return child
		}
		return k.node(child)
	})
	switch {
	case tag == inspect.Map:
		return k.keys(masked)
	case !masked.Same(n) && (tag == inspect.Asset || tag == inspect.Archive):
		// The hash of contents that hold a secret would confirm a guess at it.
		return masked.Rewrite(func(i int, field inspect.Node) inspect.Node {
			if masked.Key(i) == "hash" {
				return inspect.Omit()
			}
			return field
		})
	}
	return masked
}

func (k *Known) keys(n inspect.Node) inspect.Node {
	first := 0
	for first < n.Len() && k.Text(n.Key(first)) == n.Key(first) {
		first++
	}
	if first == n.Len() {
		return n
	}
	fields := make(map[string]inspect.Node, n.Len())
	for i, field := range n.Children() {
		fields[k.Key(n.Key(i), i)] = field
	}
	return inspect.NewMap(fields)
}
