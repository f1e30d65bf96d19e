package cli

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// withMasksSealed reads the string "[secret]" as the secret that pulumi stack output
// and pulumi preview print it for, unless the value has real secrets. Masks with
// different labels are not comparable.
func withMasksSealed(v codec.Value, label string) codec.Value {
	sealed := tree.NewSealed(tree.NewMap(
		tree.NewEntry(sig.Key, tree.NewString(sig.Secret)), tree.NewEntry("ciphertext", tree.NewString(secret.Mask+label))))
	marked := v.ContainsSecret()
	result, _ := visit.Rewrite(v, func(_ *visit.Cursor, n tree.Node) (tree.Node, error) { // The function has no errors.
		if text, _ := n.Text(); input.IsMask(n) || text == secret.Mask && !marked {
			return sealed, nil
		}
		return n, nil
	})
	return result
}

// forComparing respells what a file only prints, so that it can be compared with the
// real thing: masks, and bytes as b"<base64>".
func forComparing(f *input.File, v codec.Value, label string) codec.Value {
	switch {
	case f.Form == input.State && !tree.Node(v).Has(tree.HasSealed), f.Form == input.GRPCLog, f.Form == input.Protobuf:
		return v
	case f.Form != input.Fragment:
		return withMasksSealed(v, label)
	}
	result, _ := visit.Rewrite(withMasksSealed(v, label), func(_ *visit.Cursor, n tree.Node) (tree.Node, error) { // As above.
		text, _ := n.Text()
		if encoded, ok := strings.CutPrefix(text, `b"`); ok && strings.HasSuffix(encoded, `"`) {
			if decoded, err := base64.StdEncoding.DecodeString(encoded[:len(encoded)-1]); err == nil && !utf8.Valid(decoded) {
				return tree.NewString(string(decoded)), nil
			}
		}
		return n, nil
	})
	return result
}
