// Package consumer predicts what a program receives from a stack reference, in
// each language. The Node model is checked against the real SDK.
package consumer

import (
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
	"github.com/pvwire/pvwire/sig"
)

// Language is the language of a program.
type Language string

// The languages.
const (
	Node   Language = "Node"
	Python Language = "Python"
	Go     Language = "Go"
)

// Languages lists them all.
var Languages = []Language{Node, Python, Go}

// Failure says why a program cannot read a reference at all, whichever output it asks for.
type Failure struct {
	// Path starts at the outputs.
	Path   codec.Path
	Reason string
}

// Fails returns the first output on which a language's SDK fails, or nil.
func Fails(language Language, payload codec.Value) *Failure {
	outputs, _ := tree.Node(payload).Field("outputs")
	var c visit.Cursor
	var failure *Failure
	c.Walk(outputs, func(n tree.Node) bool {
		if reason := refusal(language, n.Data()); reason != "" && failure == nil {
			failure = &Failure{c.Path(), reason}
		}
		return failure == nil
	})
	return failure
}

func refusal(language Language, n tree.Node) string {
	switch tag := n.Tag(); {
	case tag == tree.Malformed:
		return "a malformed envelope"
	case language == Go:
	case tag == tree.Bytes:
		return "a byte string"
	case tag == tree.Ref && language == Node && strings.Count(string(n.Ref().URN), "::") < 2:
		return "a reference with an invalid URN"
	case tag == tree.Asset && !hasSource(language, n, "text", "path", "uri"):
		return "an empty asset"
	case tag == tree.Archive && !hasSource(language, n, "assets", "path", "uri"):
		return "an archive with no source"
	case tag == tree.Archive:
		members, _ := n.Field("assets")
		for _, member := range members.Children() {
			if reason := refusal(language, member); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// hasSource tests a field for presence in Python, and for truth in Node.
func hasSource(language Language, n tree.Node, keys ...string) bool {
	for _, key := range keys {
		if field, ok := n.Field(key); ok && (language == Python || field.Tag() != tree.String || field.Len() > 0) {
			return true
		}
	}
	return false
}

// Receipt is what getOutput gives a program.
type Receipt struct {
	// Secret says whether the program's output is secret as a whole.
	Secret bool
	// Data is what an apply sees. Any secret envelope in it is a raw one, which the
	// SDK has failed to take off. It must be printed as a secret if the output held one.
	Data tree.Node
}

// Receive returns the getOutput of a program, for a reference that does not fail.
func Receive(language Language, payload codec.Value) func(name string) Receipt {
	sent, _ := tree.Node(payload).Field("outputs")
	seen := tree.Strip(sent, tree.HasOpenSecret)
	switch language {
	case Node:
		seen, _ = takeOffOneLayer(node(sent))
	case Python:
		seen = python(seen)
	}
	names, _ := payload.Field("secretOutputNames")
	listed := map[string]bool{}
	for _, item := range names.Reveal().Items() {
		if name, ok := item.AsString(); ok {
			listed[name] = true
		}
	}
	return func(name string) (receipt Receipt) {
		// If the outputs are a raw envelope as a whole, Node looks among its fields.
		if receipt.Data, _ = seen.Data().Field(name); seen.Tag() == tree.Secret {
			receipt.Data, _ = seen.Field(name)
		}
		switch output, _ := sent.Data().Field(name); {
		case language == Go:
			receipt.Secret = output.Has(tree.HasSecret) || sent.IsSecret()
		case names.Kind() == codec.KindList:
			receipt.Secret = listed[name]
		default:
			receipt.Secret = sent.Has(tree.HasSecret)
		}
		return receipt
	}
}

// node moves each secret outward by one layer, and wraps a secret's contents
// again without looking whether they came back wrapped.
func node(n tree.Node) tree.Node {
	switch n.Tag() {
	case tree.Unknown:
		return plainSentinel(n)
	case tree.Secret:
		return secretAround(node(n.Inner()))
	case tree.List, tree.Map:
		hadSecret := false
		n = tree.MapChildren(n, func(_ int, child tree.Node) tree.Node {
			child, wasSecret := takeOffOneLayer(node(child))
			hadSecret = hadSecret || wasSecret
			return child
		})
		if hadSecret {
			return secretAround(n)
		}
	}
	return n
}

func secretAround(n tree.Node) tree.Node {
	return tree.NewEnvelope(sig.Secret, tree.NewEntry("value", n))
}

func takeOffOneLayer(n tree.Node) (tree.Node, bool) {
	if n.Tag() == tree.Secret {
		return n.Inner(), true
	}
	return n, false
}

// python drops the null entries of maps.
func python(n tree.Node) tree.Node {
	switch n.Tag() {
	case tree.Unknown:
		return plainSentinel(n)
	case tree.List, tree.Map:
		return tree.Rebuild(n, func(_ int, child tree.Node) (tree.Node, bool) { return python(child), child.Tag() == tree.Null })
	}
	return n
}

// plainSentinel reads a typed sentinel as the string that it is outside Go.
func plainSentinel(n tree.Node) tree.Node {
	if n.Raw() == sig.Unknown {
		return n
	}
	return tree.NewString(n.Raw())
}
