package compare

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// withSecureOpened turns each {"secure": ciphertext} of stack config into a secret, which stays
// sealed if there is no key.
func (s *side) withSecureOpened(n inspect.Node) inspect.Node {
	if !n.Tag().IsPlainContainer() {
		return n
	}
	if !secrets.IsSecureValue(n) {
		return n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return s.withSecureOpened(child) })
	}
	if text, isOpen := s.OpenSecure(n.Child(0).Text()); isOpen {
		return inspect.Of(codec.String(text).WithSecret())
	}
	sealed, err := pvjson.Decode(fmt.Appendf(nil, `{%q:%q,"ciphertext":%q}`, sig.Key, sig.Secret, n.Child(0).Text()), pvjson.State)
	if err != nil {
		return s.mask
	}
	return inspect.Of(sealed)
}

// besideSettings returns the members of a stack's settings file that its record's Value lacks,
// such as the environments that it imports. It is null for any other record.
func besideSettings(r *form.Record) inspect.Node {
	var document yaml.Node
	isSettings := slices.ContainsFunc(r.Fields, func(f form.Field) bool { return f.Role == form.Settings && f.Within().Len() > 0 })
	if !isSettings || yaml.Unmarshal(r.Piece.Text, &document) != nil || len(document.Content) == 0 {
		return inspect.Node{}
	}
	return membersOf(document.Content[0], inspect.Of(r.Value))
}

// membersOf returns the members of a mapping, except those that known has.
func membersOf(mapping *yaml.Node, known inspect.Node) inspect.Node {
	members := map[string]inspect.Node{}
	for i := 1; i < len(mapping.Content); i += 2 {
		switch key := mapping.Content[i-1].Value; {
		case known.Has(key):
		case key == "fn::secret":
			members[key] = inspect.Of(fromYAML(mapping.Content[i]).Value().WithSecret())
		default:
			members[key] = fromYAML(mapping.Content[i])
		}
	}
	return inspect.NewMap(members)
}

// fromYAML takes each scalar, and the name of each alias, as text.
func fromYAML(n *yaml.Node) inspect.Node {
	switch n.Kind {
	case yaml.MappingNode:
		return membersOf(n, inspect.Node{})
	case yaml.SequenceNode:
		items := make([]inspect.Node, len(n.Content))
		for i, item := range n.Content {
			items[i] = fromYAML(item)
		}
		return inspect.NewList(items...)
	}
	return inspect.Of(codec.String(n.Value))
}
