package redact

import (
	"fmt"
	"regexp"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// value returns a value with its secrets blanked and their copies masked, or the
// same node if it has neither.
func (r *redactor) value(n tree.Node) tree.Node {
	masked := r.secrets.Value(n)
	if !masked.Same(n) {
		r.Copies++
	}
	return r.blankSecrets(masked)
}

func (r *redactor) blankSecrets(n tree.Node) tree.Node {
	switch {
	case !n.Has(tree.HasSecret):
		return n
	case !n.IsSecret():
		return tree.MapChildren(n, func(_ int, child tree.Node) tree.Node { return r.blankSecrets(child) })
	}
	opened, err := r.file.Unseal(codec.Value(n))
	if err != nil {
		r.fail(err)
		return n
	}
	if r.Secrets++; tree.Node(opened).Has(tree.HasSealed) && !n.IsMask() {
		r.Sealed++
	}
	return blank(tree.Node(opened))
}

var (
	maskNode       = tree.NewString(secret.Mask)
	signatureShape = regexp.MustCompile(`^[0-9a-f]{32}$|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

// blank keeps the kinds and envelopes of a secret, and none of its data or keys.
func blank(n tree.Node) tree.Node {
	switch n.Tag() {
	case tree.Bool:
		return tree.NewBool(false)
	case tree.Number:
		return tree.NewNumber(0)
	case tree.String:
		return maskNode
	case tree.Bytes:
		return tree.NewString("\xff")
	case tree.List:
		return tree.MapChildren(n, func(_ int, item tree.Node) tree.Node { return blank(item) })
	case tree.Map:
		entries := make([]tree.Entry, n.Len())
		for i, e := range n.Entries() {
			entries[i] = tree.NewEntry(fmt.Sprint("key", i+1), blank(e.Value))
		}
		return tree.NewMap(entries...)
	case tree.Secret:
		return tree.NewEnvelope(sig.Secret, tree.NewEntry("value", blank(n.Inner())))
	case tree.Output:
		return tree.NewOutput(blank(n.Inner()), tree.Marks{Secret: n.AddsSecrecy()})
	case tree.Asset, tree.Archive:
		return blankMember(n)
	case tree.Ref:
		ref := resourceref.Ref{URN: "urn:pulumi:redacted::redacted::redacted:index:Redacted::redacted", IDUnknown: n.Ref().IDUnknown}
		if n.Ref().ID != "" {
			ref.ID = secret.Mask
		}
		return tree.NewRef(ref)
	case tree.Sealed:
		return tree.NewMask("")
	case tree.Malformed:
		// An unfamiliar signature is what a bug report needs. A familiar one would be valid alone.
		if signature, _ := n.Signature(); signatureShape.MatchString(signature) && !sig.IsSignature(signature) {
			return tree.NewEnvelope(signature)
		}
		return tree.NewEnvelope("malformed")
	}
	return n
}

func blankMember(n tree.Node) tree.Node {
	var member asset.Member = asset.FromText(secret.Mask)
	if n.LacksSource() {
		member = asset.FromText("")
	}
	if n.Tag() == tree.Archive {
		member = asset.ArchiveOf(map[string]asset.Member{"key1": member})
	}
	return tree.NewMember(member)
}
