package input

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
)

// markBareSecrets marks the values that a file calls secret without an envelope.
func (s *Opener) markBareSecrets(root codec.Value, form Form) codec.Value {
	if form == GRPCLog {
		root = markSettings(root)
	}
	return codec.Value(s.markListed(tree.Node(root)))
}

// markListed goes by the lists of names that stand beside stack config and beside a
// stack reference's outputs, wherever those are.
func (s *Opener) markListed(n tree.Node) tree.Node {
	if n.Tag() != tree.List && n.Tag() != tree.Map {
		return n
	}
	n = tree.MapChildren(n, func(_ int, child tree.Node) tree.Node { return s.markListed(child) })
	config, outputs := textSet(at(n, "configSecretKeys")), textSet(at(n, "secretOutputNames"))
	if config == nil && outputs == nil {
		return n
	}
	for key := range config {
		s.Secrets.AddConfig(at(n, "config").TextField(key))
	}
	return mapFields(n, func(field string, bag tree.Node) tree.Node {
		return markKeys(bag, func(key string) bool { return field == "config" && config[key] || field == "outputs" && outputs[key] })
	})
}

func textSet(list tree.Node) (set map[string]bool) {
	for _, item := range list.Items() {
		if set == nil {
			set = map[string]bool{}
		}
		text, _ := item.Text()
		set[text] = true
	}
	return set
}

// markKeys leaves alone a value that already has its secrets marked, or masked.
func markKeys(bag tree.Node, isSecret func(key string) bool) tree.Node {
	return mapFields(bag, func(key string, value tree.Node) tree.Node {
		return tree.Wrap(value, tree.Marks{Secret: isSecret(key) && !value.Has(tree.HasSecret) && !holdsMaskText(value)})
	})
}

func holdsMaskText(n tree.Node) bool {
	for _, child := range n.Children() {
		if holdsMaskText(child) {
			return true
		}
	}
	text, _ := n.Text()
	return text == secret.Mask
}
