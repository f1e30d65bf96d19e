package cli

import (
	"encoding/base64"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
)

// withMasksSealed reads the string "[secret]" as the secret that pulumi stack output
// and pulumi preview print it for, unless the value has real secrets. Masks with
// different labels are not comparable.
func withMasksSealed(v codec.Value, label string) codec.Value {
	sealed, marked := tree.NewMask(label), v.ContainsSecret()
	return codec.Value(mapLeaves(tree.Node(v), func(n tree.Node) tree.Node {
		if text, _ := n.Text(); n.IsMask() || text == secret.Mask && !marked {
			return sealed
		}
		return n
	}))
}

// mapLeaves keeps every list, map and wrapper as it is spelled.
func mapLeaves(n tree.Node, f func(tree.Node) tree.Node) tree.Node {
	if n.Tag() < tree.List || n.Tag() > tree.Output {
		return f(n)
	}
	return tree.MapChildren(n, func(i int, child tree.Node) tree.Node {
		if n.IsWrapper() && n.Entries()[i].Key() != "value" {
			return child
		}
		return mapLeaves(child, f)
	})
}

// forComparing respells what a file only prints, so that it can be compared with the
// real thing: masks, and bytes as b"<base64>".
func forComparing(f *input.File, v codec.Value, label string) codec.Value {
	if f.PrintsMasks() || tree.Node(v).Has(tree.HasSealed) {
		v = withMasksSealed(v, label)
	}
	if f.Form != input.Fragment {
		return v
	}
	return codec.Value(mapLeaves(tree.Node(v), func(n tree.Node) tree.Node {
		text, _ := n.Text()
		if encoded, ok := strings.CutPrefix(text, `b"`); ok && strings.HasSuffix(encoded, `"`) {
			if decoded, err := base64.StdEncoding.DecodeString(encoded[:len(encoded)-1]); err == nil && !utf8.Valid(decoded) {
				return tree.NewString(string(decoded))
			}
		}
		return n
	}))
}

// diffAcrossForms is codec.Diff, except that an asset has not changed just because one
// side has no hash yet, or has its text left out.
func diffAcrossForms(before, after codec.Value) []codec.Change {
	return codec.Diff(before, codec.Value(alignAssets(tree.Node(before), tree.Node(after))))
}

func alignAssets(before, after tree.Node) tree.Node {
	x, y := before.Data(), after.Data()
	switch {
	case x.Tag() != y.Tag():
	case (y.Tag() == tree.Asset || y.Tag() == tree.Archive) && sameContents(x.Member(), y.Member()):
		y = x
	case y.Tag() == tree.List || y.Tag() == tree.Map:
		y = tree.MapChildren(y, func(i int, child tree.Node) tree.Node {
			if y.Tag() == tree.Map {
				old, _ := x.Field(y.Entries()[i].Key())
				return alignAssets(old, child)
			} else if i < x.Len() {
				return alignAssets(x.Child(i), child)
			}
			return child
		})
	}
	return tree.WithData(after, y)
}

func sameContents(a, b asset.Member) bool {
	if a.Hash() != "" && b.Hash() != "" {
		return a.Hash() == b.Hash() && location(a) == location(b)
	}
	x, isArchive := a.(*asset.Archive)
	y, bothAre := b.(*asset.Archive)
	if !isArchive || !bothAre {
		text := func(m asset.Member) string { return tree.NewMember(m).TextField("text") }
		return isArchive == bothAre && a.Source() == b.Source() && location(a) == location(b) && text(a) == text(b)
	}
	these, _ := x.Members()
	those, _ := y.Members()
	return a.Source() == b.Source() && location(a) == location(b) && maps.EqualFunc(these, those, sameContents)
}

func location(m asset.Member) string {
	path, _ := m.Path()
	uri, _ := m.URI()
	return path + uri
}
