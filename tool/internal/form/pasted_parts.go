package form

import (
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Pasted JSON is often a piece of one of Pulumi's files: a resource, a list of resources, a
// request, or an update from a stack's history. This file recognises those by their shape, so that
// their secrets are found as in the whole file.

// deepestPiece is how far down such a piece is looked for.
const deepestPiece = 4

// appendPastedBags appends the bags of the resources and settings in a revealed value. If the value
// is itself a resource and has no URN, its subject is own.
func (f *Form) appendPastedBags(bags []SubjectBag, own Subject, n inspect.Node, depth int) []SubjectBag {
	if !n.Tag().IsPlainContainer() || depth > deepestPiece {
		return bags
	}
	if urn := resourceref.URN(n.Field("urn").Text()); urn.Type() != "" {
		own = subjectOf(urn)
	} else if depth > 0 {
		own = Subject{}
	}
	if own != (Subject{}) {
		first := len(bags)
		bags = f.appendBag(f.appendBag(bags, own, n.Field(string(Inputs)).Value()), own, n.Field(string(Outputs)).Value())
		if len(bags) > first {
			bags[first].SecretKeys = textsOf(n.Field("additionalSecretOutputs"))
		}
	}
	if hasConfigKeys(n.Field("config")) {
		bags = f.appendBag(bags, StackConfig, n.Field("config").Value())
	}
	if hasConfigKeys(n.Field("variables")) {
		bags = f.appendBag(f.appendBag(bags, ProviderSettings, n.Field("variables").Value()), ProviderSettings, n.Field("args").Value())
	}
	for _, child := range n.Children() {
		bags = f.appendPastedBags(bags, own, child, depth+1)
	}
	return bags
}

// hasConfigKeys reports whether n is a map whose keys all have a namespace, as aws:region does.
func hasConfigKeys(n inspect.Node) bool {
	for i := range n.Children() {
		if !strings.Contains(n.Key(i), ":") {
			return false
		}
	}
	return n.Tag() == inspect.Map && n.Len() > 0
}

// withPastedConfigMarked marks the secret settings in what pulumi config get --json and
// pulumi stack history --json print.
func (r *Record) withPastedConfigMarked(n inspect.Node, depth int) inspect.Node {
	switch {
	case depth == 0 && isListedSetting(n) && n.Has("value") && (n.Len() == 2 || n.Len() == 3 && n.Has("objectValue")):
		return r.markSetting(n)
	case isConfigList(n):
		return r.markConfigList(n)
	case !n.Tag().IsPlainContainer() || depth > deepestPiece:
		return n
	}
	return n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return r.withPastedConfigMarked(child, depth+1) })
}
