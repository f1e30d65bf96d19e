package node

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// A picture is a JavaScript value in the JSON notation of pictures.js.
type (
	picture = any
	object  = map[string]picture
)

const tag = "$js"

var (
	unknown   = object{tag: "unknown"}
	undefined = object{tag: "undefined"}
)

func output(value picture, secret bool, dependencies ...resourceref.URN) object {
	urns := []picture{}
	for _, urn := range dependencies {
		urns = append(urns, string(urn))
	}
	return object{tag: "output", "value": value, "secret": secret, "dependencies": urns}
}

// rawSecret is a secret's envelope, where a program sees it as a plain object.
func rawSecret(value picture) object { return object{sig.Key: sig.Secret, "value": value} }

// parse reads a picture in the shorthand of wiretest.
func parse(t *testing.T, short string) (p picture) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(wiretest.JSON(short)), &p))
	return p
}

// meaning returns what a program would write for v: each marked part is an output.
func meaning(v codec.Value) picture {
	n := tree.Node(v)
	data := drawData(n.Data(), func(child tree.Node) picture { return meaning(codec.Value(child)) })
	if marks := n.Marks(); marks.Secret || marks.HasDeps() {
		return output(data, marks.Secret, marks.URNs()...)
	}
	return data
}

// drawData returns the picture of a node that has no marks of its own.
func drawData(n tree.Node, drawChild func(tree.Node) picture) picture {
	switch n.Tag() {
	case tree.Bool:
		return n.Bool()
	case tree.Number:
		return drawNumber(n.Float())
	case tree.String, tree.Bytes:
		text, _ := n.Text()
		return text
	case tree.Unknown:
		return unknown
	case tree.Asset, tree.Archive:
		return drawMember(n.Member())
	case tree.Ref:
		p := object{tag: "resource", "urn": string(n.Ref().URN)}
		if !n.Ref().IsComponent() {
			p["id"] = n.Ref().ID
		}
		return p
	case tree.List:
		items := []picture{}
		for _, item := range n.Items() {
			items = append(items, drawChild(item))
		}
		return items
	case tree.Map:
		entries := object{}
		for _, e := range n.Entries() {
			entries[e.Key()] = drawChild(e.Value)
		}
		return entries
	}
	return nil
}

func drawNumber(f float64) picture {
	if math.IsNaN(f) || math.IsInf(f, 0) || f == 0 && math.Signbit(f) {
		return object{tag: "number", "text": strings.NewReplacer("+", "", "Inf", "Infinity").Replace(strconv.FormatFloat(f, 'g', -1, 64))}
	}
	return f
}

// drawMember leaves out the hash, which Node neither reads nor writes.
func drawMember(m asset.Member) picture {
	kind := "Archive"
	if _, isAsset := m.(*asset.Asset); isAsset {
		kind = "Asset"
	}
	if path, ok := m.Path(); ok {
		return object{tag: "File" + kind, "source": path}
	}
	if uri, ok := m.URI(); ok {
		return object{tag: "Remote" + kind, "source": uri}
	}
	if a, isAsset := m.(*asset.Asset); isAsset {
		text, _ := a.Text()
		return object{tag: "StringAsset", "source": text}
	}
	members, _ := m.(*asset.Archive).Members()
	source := object{}
	for name, member := range members {
		source[name] = drawMember(member)
	}
	return object{tag: "AssetArchive", "source": source}
}

// redraw returns p with each object replaced by what f makes of it, children first.
func redraw(p picture, f func(object) picture) picture {
	switch p := p.(type) {
	case []picture:
		items := []picture{}
		for _, item := range p {
			items = append(items, redraw(item, f))
		}
		return items
	case object:
		entries := object{}
		for key, value := range p {
			entries[key] = redraw(value, f)
		}
		return f(entries)
	}
	return p
}

// holds reports whether any object in p passes a test.
func holds(p picture, test func(object) bool) (found bool) {
	redraw(p, func(o object) picture {
		found = found || test(o)
		return o
	})
	return found
}

func isRawSecret(o object) bool { return o[sig.Key] == sig.Secret }
func isUnknown(o object) bool   { return o[tag] == "unknown" }
