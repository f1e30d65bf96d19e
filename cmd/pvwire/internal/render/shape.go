package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/sig"
)

// A shape is cut short past this many levels, or different parts of one container.
const (
	shapeLevels = 8
	shapeParts  = 4
)

// Shape describes a value by its kinds and envelopes alone, with no data and no
// keys, as in secret(list[secret(string) ×2]).
func Shape(n inspect.Node) string { return shape(n, shapeLevels, "secret(%s)") }

// RawShape is Shape for what a program receives, where a secret is a raw envelope.
func RawShape(n inspect.Node) string {
	return shape(n, shapeLevels, `{"`+sig.Key[:6]+`…": "`+sig.Secret[:6]+`…", "value": %s}`)
}

func shape(n inspect.Node, levels int, secretFormat string) string {
	switch tag := n.Tag(); {
	case !tag.IsPlainContainer() && !tag.IsWrapper():
		return KindName(n)
	case levels == 0:
		return "…"
	case tag == inspect.Secret:
		return fmt.Sprintf(secretFormat, shape(n.Inner(), levels-1, secretFormat))
	case tag == inspect.Output:
		return wrapperName(n) + "(" + shape(n.Inner(), levels-1, secretFormat) + ")"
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
	if n.Tag() == inspect.List {
		return "list[" + strings.Join(parts, ", ") + "]"
	}
	return "map{" + strings.Join(parts, ", ") + "}"
}

func wrapperName(n inspect.Node) string {
	switch {
	case n.Tag() == inspect.Secret:
		return "secret"
	case n.AddsSecrecy():
		return "secret output"
	}
	return "output"
}

// KindName names the kind of a node that has no wrapper.
func KindName(n inspect.Node) string {
	switch {
	case n.IsMask():
		return "secret(masked)"
	case n.Tag() == inspect.Sealed:
		return "secret(sealed)"
	case n.Tag() == inspect.Bytes:
		return "bytes"
	case n.Tag() == inspect.Unknown:
		return sig.Name(n.Sentinel())
	}
	return n.Reveal().Value().Kind().String()
}
