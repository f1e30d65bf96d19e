package form

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// Some forms are what Pulumi prints for people, with text in place of secrets and bytes.
// These methods turn that text back into what it stands for.

// Mask returns a sealed secret that no key opens. It stands for a printed "[secret]". Two masks
// with different labels never compare as equal. A label has only letters and digits.
func Mask(label string) inspect.Node {
	text := fmt.Appendf(nil, `{%q:%q,"ciphertext":%q}`, sig.Key, sig.Secret, secret.Mask+label)
	mask, _ := pvjson.Decode(text, pvjson.State) // The text is valid.
	return inspect.Of(mask)
}

var plainMask = Mask("")

// WithMasksSealed reads the string "[secret]" as a [Mask], if the form prints masks and
// the value has no real secrets.
func (f *Form) WithMasksSealed(v codec.Value) codec.Value {
	if !f.Is(PrintsMasks) {
		return v
	}
	return sealMasks(v, plainMask)
}

// HoldsMasks reports whether [Form.WithMasksSealed] would find any.
func (f *Form) HoldsMasks(v codec.Value) bool {
	return !inspect.Of(f.WithMasksSealed(v)).Same(inspect.Of(v)) && !v.ContainsSecret()
}

func sealMasks(v codec.Value, mask inspect.Node) codec.Value {
	isMarked := v.ContainsSecret()
	return mapLeaves(inspect.Reveal(v), func(n inspect.Node) inspect.Node {
		if n.IsMask() || !isMarked && n.Text() == secret.Mask {
			return mask
		}
		return n
	}).Value()
}

// ForComparing prepares a value for comparing with a value of another form. Each "[secret]" becomes
// mask, and each b"<base64>" becomes bytes.
func (f *Form) ForComparing(v codec.Value, mask inspect.Node) codec.Value {
	if f.Is(PrintsMasks) || inspect.Of(v).HoldsSealed() {
		v = sealMasks(v, mask)
	}
	if !f.Is(PrintsBytes) {
		return v
	}
	return mapLeaves(inspect.Reveal(v), func(n inspect.Node) inspect.Node {
		if encoded, ok := strings.CutPrefix(n.Text(), `b"`); ok && strings.HasSuffix(encoded, `"`) {
			if decoded, err := base64.StdEncoding.DecodeString(encoded[:len(encoded)-1]); err == nil && !utf8.Valid(decoded) {
				return inspect.Of(codec.String(string(decoded)))
			}
		}
		return n
	}).Value()
}

// mapLeaves replaces each leaf by the result of f. Lists, maps and envelopes stay as they are
// spelled.
func mapLeaves(n inspect.Node, f func(inspect.Node) inspect.Node) inspect.Node {
	data := n.Data()
	if !data.Tag().IsPlainContainer() {
		return n.WithData(f(data))
	}
	return n.WithData(data.Rewrite(func(_ int, child inspect.Node) inspect.Node { return mapLeaves(child, f) }))
}
