package stackref

import (
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Language is the language of a program that reads a stack reference.
type Language string

// The languages. The predictions for each are tested against its real SDK.
const (
	Node   Language = "Node"
	Python Language = "Python"
	Go     Language = "Go"
)

// Languages returns all the languages.
func Languages() []Language { return []Language{Node, Python, Go} }

// Obstacle is a kind of value that an SDK cannot read. Its text fits after "it holds".
type Obstacle string

// The obstacles.
const (
	MalformedEnvelope    Obstacle = "a malformed envelope"
	ByteString           Obstacle = "a byte string"
	InvalidURN           Obstacle = "a reference with an invalid URN"
	InvalidVersion       Obstacle = "a reference with an invalid package version"
	EmptyAsset           Obstacle = "an empty asset"
	ArchiveWithoutSource Obstacle = "an archive with no source"
	UnknownValue         Obstacle = "an unknown"
	// TwoPartType is a type such as my:Component.
	TwoPartType Obstacle = "a reference whose type has only two parts"
	// SecretOutputs is what additionalSecretOutputs makes of a reference's outputs.
	SecretOutputs Obstacle = "outputs that are secret as a whole"
)

// Refuses says why the language's SDK fails on one node, or returns "". It looks
// into an archive, but not into a wrapper, list or map.
func (l Language) Refuses(n inspect.Node) Obstacle {
	switch n = n.Reveal(); {
	case n.Tag() == inspect.Malformed:
		return MalformedEnvelope
	case l != Go:
		return l.cannotBuild(n)
	case n.Tag() == inspect.Ref && l.cannotBuild(n) == "":
		return goPanicsOn(n)
	}
	return ""
}

// Loses says why one node reaches a program as nil in an update, with no error, or
// returns "". It looks as far as [Language.Refuses] does. For an unknown only the node
// itself is lost. For any other obstacle, so is the whole output that holds it.
func (l Language) Loses(n inspect.Node) Obstacle {
	switch n = n.Reveal(); {
	case l.leaf(n).Tag() == inspect.Unknown:
		return UnknownValue
	case l == Go:
		// GetOutput drops the error that fails the other languages.
		return l.cannotBuild(n)
	}
	return ""
}

// Fails returns the first value in a payload that stops a program from reading the
// reference at all, whichever output it asks for. The path starts at the outputs.
// The obstacle is "" if there is none.
func (l Language) Fails(payload codec.Value) (at codec.Path, obstacle Obstacle) {
	outputs := inspect.Of(payload).Field("outputs")
	if at, obstacle = find(outputs, l.Refuses); obstacle == "" && l == Go && outputs.IsSecret() {
		obstacle = SecretOutputs
	}
	return at, obstacle
}

// Panics reports whether failing on an obstacle crashes the program, where otherwise its
// outputs carry an error.
func (l Language) Panics(o Obstacle) bool { return l == Go && (o == TwoPartType || o == InvalidURN) }

// find returns the first obstacle that test sees in any part of a node.
func find(root inspect.Node, test func(inspect.Node) Obstacle) (at codec.Path, obstacle Obstacle) {
	root.Walk(codec.Path{}, func(n inspect.Node, path func() codec.Path) bool {
		if obstacle == "" {
			if obstacle = test(n.Data().Reveal()); obstacle != "" {
				at = path()
			}
		}
		return obstacle == ""
	})
	return at, obstacle
}

// cannotBuild says why the SDK cannot turn a revealed envelope into a value of its language.
func (l Language) cannotBuild(n inspect.Node) Obstacle {
	switch tag := n.Tag(); {
	case tag == inspect.Bytes && l != Go:
		return ByteString
	case tag == inspect.Ref && !l.findsType(n):
		return InvalidURN
	case tag == inspect.Ref && !l.parsesVersion(n.Field("packageVersion").Text()):
		return InvalidVersion
	case tag == inspect.Asset && !l.findsSource(n, "text"):
		return EmptyAsset
	case tag == inspect.Archive && !l.findsSource(n, "assets"):
		return ArchiveWithoutSource
	case tag == inspect.Archive && (l != Go || !hasText(n, "path") && !hasText(n, "uri")):
		// Only Go prefers an archive's path or URI to its members.
		for _, member := range n.Field("assets").Children() {
			if obstacle := l.cannotBuild(member); obstacle != "" {
				return obstacle
			}
		}
	}
	return ""
}

// findsSource follows the SDKs: Python asks whether a field is there, and Node whether it
// is truthy, which an empty string is not. Go takes no source for empty contents, unless
// the hash says otherwise.
func (l Language) findsSource(n inspect.Node, inline string) bool {
	switch hash := n.Field("hash").Text(); {
	case l == Python:
		return n.Has(inline) || n.Has("path") || n.Has("uri")
	case hasText(n, inline) || hasText(n, "path") || hasText(n, "uri"):
		return true
	case l == Node:
		return n.Field(inline).Tag() == inspect.Map
	case n.Tag() == inspect.Asset:
		return asset.FromText("").WithHash(hash).Source() != asset.HashOnly
	default:
		return n.Field(inline).Len() > 0 || asset.ArchiveOf(nil).WithHash(hash).Source() != asset.HashOnly
	}
}

func hasText(n inspect.Node, key string) bool { return n.Field(key).Text() != "" }

// findsType reports whether the SDK gets past taking a reference's type from its URN.
func (l Language) findsType(ref inspect.Node) bool {
	return l == Go || l == Python && ref.Has("name") && ref.Has("type") || strings.Count(ref.Field("urn").Text(), "::") >= 2
}

func goPanicsOn(ref inspect.Node) Obstacle {
	urn, err := resourceref.ParseURN(ref.Field("urn").Text())
	typ := resourceref.Type(ref.Field("type").Text())
	if typ == "" {
		typ = urn.Type()
	}
	switch _, isProvider := typ.ProviderPackage(); {
	case strings.Count(string(typ), ":") == 1:
		return TwoPartType
	case isProvider && err != nil:
		return InvalidURN
	}
	return ""
}
