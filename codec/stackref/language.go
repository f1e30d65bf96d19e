package stackref

import (
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Language is the language of a program that reads a stack reference.
type Language string

// The languages. The predictions for Node are tested against its SDK. Those for
// Python and Go follow their SDKs' source.
const (
	Node   Language = "Node"
	Python Language = "Python"
	Go     Language = "Go"
)

// Languages returns all the languages.
func Languages() []Language { return []Language{Node, Python, Go} }

// Obstacle is a kind of value on which an SDK fails. Its text fits after "it holds".
type Obstacle string

// The obstacles.
const (
	MalformedEnvelope    Obstacle = "a malformed envelope"
	ByteString           Obstacle = "a byte string"
	InvalidURN           Obstacle = "a reference with an invalid URN"
	EmptyAsset           Obstacle = "an empty asset"
	ArchiveWithoutSource Obstacle = "an archive with no source"
)

// Refuses says why the language's SDK fails on one node, or returns "". It looks
// into an archive, but not into a wrapper, list or map.
func (l Language) Refuses(n inspect.Node) Obstacle {
	n = n.Reveal()
	switch tag := n.Tag(); {
	case tag == inspect.Malformed:
		return MalformedEnvelope
	case l == Go:
	case tag == inspect.Bytes:
		return ByteString
	case tag == inspect.Ref && l == Node && strings.Count(n.Field("urn").Text(), "::") < 2:
		return InvalidURN
	case tag == inspect.Asset && !l.findsSource(n, "text", "path", "uri"):
		return EmptyAsset
	case tag == inspect.Archive && !l.findsSource(n, "assets", "path", "uri"):
		return ArchiveWithoutSource
	case tag == inspect.Archive:
		for _, member := range n.Field("assets").Children() {
			if obstacle := l.Refuses(member); obstacle != "" {
				return obstacle
			}
		}
	}
	return ""
}

// findsSource follows the SDKs: Python asks whether a field is there, and Node
// whether it is truthy, which an empty string is not.
func (l Language) findsSource(n inspect.Node, keys ...string) bool {
	for _, key := range keys {
		if field := n.Field(key); n.Has(key) && (l == Python || field.Tag() != inspect.String || field.Text() != "") {
			return true
		}
	}
	return false
}

// Fails returns the first value in a payload that stops a program from reading the
// reference at all, whichever output it asks for. The path starts at the outputs.
// The obstacle is "" if there is none.
func (l Language) Fails(payload codec.Value) (at codec.Path, obstacle Obstacle) {
	inspect.Of(payload).Field("outputs").Walk(codec.Path{}, func(n inspect.Node, path func() codec.Path) bool {
		if obstacle == "" {
			if obstacle = l.Refuses(n.Data()); obstacle != "" {
				at = path()
			}
		}
		return obstacle == ""
	})
	return at, obstacle
}
