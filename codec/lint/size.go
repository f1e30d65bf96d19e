package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

const (
	// Protobuf for Java stops at 100 messages by default, and a map takes three. Pulumi's
	// Java and .NET SDKs have since raised that limit.
	portableDepth = 33
	// gRPC's default for a message. The engine and the SDKs raise it to 400 MiB.
	portableSize = 4 << 20
	largestShown = 3
)

// tooDeep names, for each property, the first place past the limit.
func tooDeep(bag Bag) (all []Finding) {
	n := inspect.Of(bag.Value)
	if n.Height() <= portableDepth {
		return nil
	}
	report := func(path codec.Path, n inspect.Node, above int) {
		all = append(all, bag.finding(TooDeep, Warning, deepest(path, n, above),
			fmt.Sprintf("the value has %d levels, and Java SDKs from before August 2026 stop at about %d", above+n.Height(), portableDepth),
			"update the Java SDK of any program that reads the value, or flatten the value, or pass it as JSON text"))
	}
	if n.Tag() != inspect.Map {
		report(bag.Path, n, 0)
		return all
	}
	for i, property := range n.Children() {
		if property.Height() >= portableDepth {
			report(n.ChildPath(bag.Path, i), property, 1)
		}
	}
	return all
}

// deepest follows the first child that is too deep, down to the limit or to a secret.
// above is the number of levels around n.
func deepest(path codec.Path, n inspect.Node, above int) codec.Path {
	for ; above < portableDepth && !n.IsSecret(); above++ {
		if n.Tag().IsWrapper() {
			n = n.Inner()
			continue
		}
		parent := n
		for i, child := range parent.Children() {
			if above+1+child.Height() > portableDepth {
				path, n = parent.ChildPath(path, i), child
				break
			}
		}
	}
	return path
}

type sized struct {
	path codec.Path
	node inspect.Node
}

func tooLarge(bag Bag) []Finding {
	whole := sized{bag.Path, inspect.Of(bag.Value)}
	if whole.node.Size() <= portableSize {
		return nil
	}
	message := "the value takes " + mebibytes(whole.node) + ", over the 4 MiB at which a gRPC peer stops by default"
	bulk := narrow(whole)
	parts := largestParts(bulk, largestShown)
	if parts == nil && bulk.path.Len() > bag.Path.Len() {
		parts = []sized{bulk}
	}
	var names []string
	for _, part := range parts {
		part = narrow(part)
		names = append(names, part.path.String()+" ("+mebibytes(part.node)+")")
	}
	if len(names) > 0 {
		message += "; the largest parts are " + strings.Join(names, ", ")
	}
	return []Finding{bag.finding(TooLarge, Warning, bag.Path, message, "move large contents into file assets, since only their paths and hashes are sent")}
}

// narrow goes down for as long as one part makes up nine tenths of the size.
func narrow(s sized) sized {
	for {
		parts := largestParts(s, 1)
		if len(parts) == 0 || parts[0].node.Size()*10 < s.node.Size()*9 {
			return s
		}
		s = parts[0]
	}
}

func largestParts(s sized, most int) (parts []sized) {
	if s.node.IsSecret() {
		return nil
	}
	data := s.node.Data()
	for i, child := range data.Children() {
		// Of parts of equal size, the first ones stay.
		at := len(parts)
		for at > 0 && parts[at-1].node.Size() < child.Size() {
			at--
		}
		if at < most {
			parts = slices.Insert(parts, at, sized{data.ChildPath(s.path, i), child})
			parts = parts[:min(most, len(parts))]
		}
	}
	return parts
}

func mebibytes(n inspect.Node) string { return fmt.Sprintf("%.1f MiB", float64(n.Size())/(1<<20)) }
