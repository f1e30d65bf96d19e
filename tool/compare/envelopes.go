package compare

import (
	"slices"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// envelopeKeys are the members of envelopes that are part of a value. Pulumi ignores any other,
// and so does the comparison of values.
var envelopeKeys = map[inspect.Tag][]string{
	inspect.Secret:  {"value"},
	inspect.Bytes:   {"value"},
	inspect.Number:  {"value"},
	inspect.Sealed:  {"ciphertext"},
	inspect.Output:  {"value", "secret", "dependencies"},
	inspect.Asset:   {"hash", "text", "path", "uri"},
	inspect.Archive: {"hash", "assets", "path", "uri"},
	inspect.Ref:     {"urn", "id", "packageVersion"},
}

// ignoredKeysName is what the result calls those other members, which are incidental.
const ignoredKeysName = "unfamiliar keys in envelopes"

// ignoredKeys returns the lists and maps that lead to such members of a revealed value, or null
// if it has none.
func ignoredKeys(n inspect.Node) inspect.Node {
	tag := n.Tag()
	if tag == inspect.Malformed {
		return inspect.Node{}
	}
	var found map[string]inspect.Node
	var items []inspect.Node
	for i := range n.Len() {
		part, key := n.Child(i), n.Key(i)
		if tag == inspect.Ref && repeatsURN(n, key) {
			continue
		}
		if tag.IsPlainContainer() || key == sig.Key || slices.Contains(envelopeKeys[tag], key) {
			if part.Len() == 0 {
				continue
			} else if part = ignoredKeys(part); part.Tag() == inspect.Null {
				continue
			}
		}
		switch {
		case tag == inspect.List:
			items = append(append(items, make([]inspect.Node, i-len(items))...), part)
		case found == nil:
			found = map[string]inspect.Node{key: part}
		default:
			found[key] = part
		}
	}
	switch {
	case items != nil:
		return inspect.NewList(items...)
	case found == nil:
		return inspect.Node{}
	case n.IsSecret():
		return inspect.Of(inspect.NewMap(found).Value().WithSecret())
	}
	return inspect.NewMap(found)
}

// repeatsURN reports whether a member of a reference is the name or type that its URN has too.
func repeatsURN(ref inspect.Node, key string) bool {
	urn, text := resourceref.URN(ref.Field("urn").Text()), ref.Field(key).Text()
	return key == "name" && text == urn.Name() || key == "type" && text == string(urn.Type())
}
