package redact

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// blankURN returns a made-up URN. If the original's type has only two parts, so does the new one,
// because Go's SDK panics on such a type and the copy should show that.
func blankURN(original resourceref.URN) resourceref.URN {
	if strings.Count(string(original.Type()), ":") == 1 {
		return "urn:pulumi:redacted::redacted::redacted:Redacted::redacted"
	}
	return "urn:pulumi:redacted::redacted::redacted:index:Redacted::redacted"
}

var (
	// blankSecretString is made once, because most secrets become it.
	blankSecretString = envelope(sig.Secret, map[string]inspect.Node{"value": text(secret.Mask)})
	sealedMask        = form.Mask("")
	signatureShape    = regexp.MustCompile(`^[0-9a-f]{32}$|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
)

func text(s string) inspect.Node { return inspect.Of(codec.String(s)) }

func envelope(signature string, fields map[string]inspect.Node) inspect.Node {
	fields[sig.Key] = text(signature)
	return inspect.NewMap(fields)
}

// blank replaces a revealed secret by one with the same kinds and envelopes, but none of its data
// or keys.
func blank(n inspect.Node) inspect.Node {
	switch n.Tag() {
	case inspect.Bool:
		return inspect.Of(codec.Bool(false))
	case inspect.Number:
		return inspect.Of(codec.Number(0))
	case inspect.String:
		return text(secret.Mask + placeholderIn(n.Text()))
	case inspect.Bytes:
		return text("\xff")
	case inspect.List:
		return n.Rewrite(func(_ int, item inspect.Node) inspect.Node { return blank(item) })
	case inspect.Map:
		fields := make(map[string]inspect.Node, n.Len())
		for i, field := range n.Children() {
			fields["key"+strconv.Itoa(i+1)+placeholderIn(n.Key(i))] = blank(field)
		}
		return inspect.NewMap(fields)
	case inspect.Secret:
		if inner := n.Inner(); inner.Tag() == inspect.String && placeholderIn(inner.Text()) == "" {
			return blankSecretString
		}
		return envelope(sig.Secret, map[string]inspect.Node{"value": blank(n.Inner())})
	case inspect.Output:
		return blankOutput(n)
	case inspect.Asset, inspect.Archive, inspect.Ref:
		v, _ := codec.ValueOf(blankFileOrRef(n)) // Each stand-in is valid.
		return inspect.Of(v)
	case inspect.Sealed:
		return sealedMask
	case inspect.Malformed:
		// An unknown signature is kept, because a bug report needs it. A known one is not, because
		// without its other fields the envelope would become valid.
		if signature := n.Field(sig.Key).Text(); signatureShape.MatchString(signature) && !sig.IsSignature(signature) {
			return envelope(signature, map[string]inspect.Node{})
		}
		return envelope("malformed", map[string]inspect.Node{})
	}
	return n
}

func blankOutput(n inspect.Node) inspect.Node {
	fields := map[string]inspect.Node{}
	if n.Inner().Tag() != inspect.Unknown {
		fields["value"] = blank(n.Inner())
	}
	if n.AddsSecrecy() && !n.Inner().IsSecret() {
		fields["secret"] = inspect.Of(codec.Bool(true))
	}
	return envelope(sig.Output, fields)
}

// blankFileOrRef returns the Go value that takes the place of an asset, an archive or a reference.
// What made an SDK fail is kept, so that check finds the same errors in the copy.
func blankFileOrRef(n inspect.Node) any {
	fails := stackref.Node.Refuses(n)
	if ref, isRef := n.Value().AsRef(); isRef {
		blanked := resourceref.Ref{URN: blankURN(ref.URN), IDUnknown: ref.IDUnknown}
		if fails == stackref.InvalidVersion {
			blanked.PackageVersion = "redacted"
		} else if fails != "" {
			blanked.URN = "redacted"
		}
		if ref.ID != "" {
			blanked.ID = secret.Mask
		}
		return blanked
	}
	file := asset.FromText(secret.Mask)
	if fails != "" {
		file = asset.FromText("")
	}
	if n.Tag() == inspect.Archive {
		return asset.ArchiveOf(map[string]asset.Member{"key1": file})
	}
	return file
}
