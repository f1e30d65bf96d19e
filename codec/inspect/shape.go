package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

// A shape is cut short past this many levels, or different parts of one container.
const (
	shapeLevels = 8
	shapeParts  = 4
)

// Shape describes a value by its kinds and envelopes alone, with no data and no
// keys, as in secret(list[secret(string) ×2]).
func (n Node) Shape() string { return shape(n, shapeLevels, "secret(%s)") }

// RawShape is Shape for what a program receives, where a secret is a raw envelope.
func (n Node) RawShape() string {
	return shape(n, shapeLevels, `{"`+sig.Key[:6]+`…": "`+sig.Secret[:6]+`…", "value": %s}`)
}

func shape(n Node, levels int, secretFormat string) string {
	switch tag := n.Tag(); {
	case !tag.IsPlainContainer() && !tag.IsWrapper():
		return n.Name()
	case levels == 0:
		return "…"
	case tag == Secret:
		return fmt.Sprintf(secretFormat, shape(n.Inner(), levels-1, secretFormat))
	case tag == Output:
		return n.Name() + "(" + shape(n.Inner(), levels-1, secretFormat) + ")"
	}
	counts := map[string]int{}
	for _, child := range n.Children() {
		counts[shape(child, levels-1, secretFormat)]++
	}
	var parts []string
	for part, count := range counts {
		if count > 1 {
			part += fmt.Sprintf(" ×%d", count)
		}
		parts = append(parts, part)
	}
	// Sorted, so that their order tells nothing of a secret's keys.
	if slices.Sort(parts); len(parts) > shapeParts {
		parts = append(parts[:shapeParts], "…")
	}
	if n.Tag() == List {
		return "list[" + strings.Join(parts, ", ") + "]"
	}
	return "map{" + strings.Join(parts, ", ") + "}"
}

// Name names the node itself, and nothing in it: "list", "secret output", "bytes",
// "secret(sealed)" and so on.
func (n Node) Name() string {
	switch tag := n.Tag(); {
	case tag == Secret:
		return "secret"
	case tag == Output && n.AddsSecrecy():
		return "secret output"
	case tag == Output:
		return "output"
	case n.IsMask():
		return "secret(masked)"
	case tag == Sealed:
		return "secret(sealed)"
	case tag == Bytes:
		return "bytes"
	case tag == Unknown:
		return sig.Name(n.Sentinel())
	}
	return n.Reveal().Value().Kind().String()
}
