package reference

import (
	"encoding/base64"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/sig"
)

// part is one place in a message. Its methods read the message itself, so that
// what a property leaves out does not depend on either decoder.
type part struct {
	*structpb.Value
	inList bool
}

// class is a set of parts on which pvwire differs from a reference on purpose.
type class func(part) bool

// drawBag generates a bag, and replaces only the parts that are in a class. The
// rest of the bag is still compared, which dropping the whole case would not do.
func drawBag(t *rapid.T, excluded ...class) *structpb.Struct {
	return without(t, fuzz.Struct().Draw(t, "bag"), excluded...)
}

func without(t *rapid.T, bag *structpb.Struct, excluded ...class) *structpb.Struct {
	for _, v := range bag.GetFields() {
		part{Value: v}.replace(excluded)
	}
	t.Log(bag.AsMap())
	return bag
}

func (p part) replace(excluded []class) {
	for _, child := range slices.Concat(p.children(), p.extraFields()) {
		child.replace(excluded)
	}
	if slices.ContainsFunc(excluded, func(in class) bool { return in(p) }) {
		p.Kind = &structpb.Value_StringValue{StringValue: "excluded"}
	}
}

func (p part) field(name string) part   { return part{Value: p.GetStructValue().GetFields()[name]} }
func (p part) text(name string) string  { return p.field(name).GetStringValue() }
func (p part) has(name string) bool     { return p.field(name).Value != nil }
func (p part) is(signature string) bool { return p.text(sig.Key) == signature }
func (p part) isWrapper() bool          { return p.is(sig.Secret) || p.is(sig.Output) }
func (p part) isFile() bool             { return p.is(sig.Asset) || p.is(sig.Archive) }
func (p part) isSentinel() bool         { return sig.IsUnknown(p.GetStringValue()) }

// children are the items, the entries, or the value that a secret or output holds.
func (p part) children() (children []part) {
	switch {
	case p.isWrapper() && p.has("value"):
		return []part{p.field("value")}
	case p.has(sig.Key):
		return nil
	}
	for _, item := range p.GetListValue().GetValues() {
		children = append(children, part{item, true})
	}
	for v := range maps.Values(p.GetStructValue().GetFields()) {
		children = append(children, part{Value: v})
	}
	return children
}

var namedFields = map[string][]string{
	sig.Secret: {"value"}, sig.Output: {"value", "secret", "dependencies"}, sig.ByteString: {"value"},
	sig.Reference: {"urn", "id", "packageVersion", "name", "type"},
	sig.Asset:     {"hash", "path", "uri", "text"}, sig.Archive: {"hash", "path", "uri", "assets"},
}

// extraFields are the fields of an envelope that the protocol does not name.
func (p part) extraFields() (extra []part) {
	named, isEnvelope := namedFields[p.text(sig.Key)]
	for name, v := range p.GetStructValue().GetFields() {
		if isEnvelope && name != sig.Key && !slices.Contains(named, name) {
			extra = append(extra, part{Value: v})
		}
	}
	return extra
}

// anyLayer looks at a part and at what its stacked secrets and outputs hold.
func (p part) anyLayer(in class) bool {
	return in(p) || p.isWrapper() && p.has("value") && p.field("value").anyLayer(in)
}

// anyMember looks at the members of an archive, at every depth.
func (p part) anyMember(in class) bool {
	return p.is(sig.Archive) && slices.ContainsFunc(p.field("assets").children(), func(m part) bool { return in(m) || m.anyMember(in) })
}

func (p part) isNull() bool {
	_, null := p.GetKind().(*structpb.Value_NullValue)
	return null
}

func (p part) bytes() string {
	decoded, _ := base64.StdEncoding.DecodeString(p.text("value"))
	return string(decoded)
}

func sentinelLookalike(p part) bool       { return p.is(sig.ByteString) && sig.IsUnknown(p.bytes()) }
func commonSentinelLookalike(p part) bool { return p.is(sig.ByteString) && p.bytes() == sig.Unknown }

func secretOutput(p part) bool  { return p.is(sig.Output) && p.field("secret").GetBoolValue() }
func secretLayer(p part) bool   { return p.is(sig.Secret) || secretOutput(p) }
func unknownOutput(p part) bool { return p.is(sig.Output) && !p.has("value") }
func emptyID(p part) bool       { return p.is(sig.Reference) && p.has("id") && p.text("id") == "" }
func sentinelID(p part) bool    { return p.is(sig.Reference) && p.field("id").isSentinel() }
func unknownID(p part) bool     { return emptyID(p) || sentinelID(p) }
func unhashed(p part) bool      { return p.isFile() && p.text("hash") == "" }

func hasDependencies(p part) bool {
	return p.is(sig.Output) && len(p.field("dependencies").children()) > 0
}

func falseFlagAroundSecret(p part) bool {
	return p.is(sig.Output) && p.has("secret") && !secretOutput(p) && p.field("value").anyLayer(secretLayer)
}

func stackedDependencies(p part) bool {
	return hasDependencies(p) && p.field("value").anyLayer(hasDependencies)
}

func hasPlace(p part) bool { return p.text("path")+p.text("uri") != "" }

// losingMembers is an archive whose path or URI overrides its members.
func losingMembers(p part) bool {
	return p.is(sig.Archive) && hasPlace(p) && len(p.field("assets").children()) > 0 || p.anyMember(losingMembers)
}

// emptyPlace is an asset or archive with nothing but an empty path or URI.
func emptyPlace(p part) bool {
	return unhashed(p) && (p.has("path") || p.has("uri")) && !hasPlace(p) && !p.has("text") && !p.has("assets") || p.anyMember(emptyPlace)
}

const emptyArchiveHash = "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef"

func hashOnlyArchiveMember(p part) bool {
	return p.anyMember(func(m part) bool {
		return m.is(sig.Archive) && !hasPlace(m) && len(m.field("assets").children()) == 0 && !unhashed(m) && m.text("hash") != emptyArchiveHash
	})
}

// checkMostly runs a property that may end in both sides refusing the input. It
// reports whether it compared results, which most cases must.
func checkMostly(t *testing.T, property func(*rapid.T) (compared bool)) {
	t.Helper()
	var all, compared int
	rapid.Check(t, func(t *rapid.T) {
		if all++; property(t) {
			compared++
		}
	})
	assert.Greater(t, compared, all/2, "of %d cases, too few gave a result", all)
}
