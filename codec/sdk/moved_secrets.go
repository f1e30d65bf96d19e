package sdk

import (
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// concealMovedSecrets makes secret each part of the outputs to which a service may have moved a
// secret of the inputs. The secrets that stayed in their places get their marks later. t is the Go
// type that the outputs were written from.
func concealMovedSecrets(inputs, outputs tree.Node, t reflect.Type, s *settings.Settings) tree.Node {
	outputs, lost := concealChildren(inputs, outputs)
	if len(lost) == 0 {
		return outputs
	}
	// A bag cannot be secret, and nearly all outputs have new properties, such as an ID.
	isLost, filledIn := isAmong(lost), withoutZeroValues(outputs, t, s)
	return tree.MapChildren(outputs, func(i int, property tree.Node) tree.Node {
		given, _ := inputs.Field(outputs.KeyAt(i))
		returned, _ := filledIn.Field(outputs.KeyAt(i))
		return tree.Wrap(property, tree.Marks{Secret: holdsNew(given, returned, isLost)})
	})
}

// withoutZeroValues puts null in place of each zero value, which is no copy of anything. Some do not
// look blank when written, such as the zero time.
func withoutZeroValues(bag tree.Node, t reflect.Type, s *settings.Settings) tree.Node {
	seen := gotype.Of(t, s).Read(bag, s)
	return seen.Rewrite(func(part *gotype.Input, n tree.Node) tree.Node {
		if part.Unset && !part.Stray && !hasChildren(n) {
			return tree.Node{}
		}
		return n
	})
}

// isAmong returns a test of whether a leaf has the same data as any of the leaves.
func isAmong(leaves []tree.Node) func(leaf tree.Node) bool {
	byFingerprint := map[uint64][]tree.Node{}
	for _, leaf := range leaves {
		fingerprint := fingerprintOfLeaf(leaf.Data(), true)
		byFingerprint[fingerprint] = append(byFingerprint[fingerprint], leaf)
	}
	return func(leaf tree.Node) bool {
		return slices.ContainsFunc(byFingerprint[fingerprintOfLeaf(leaf.Data(), true)], func(other tree.Node) bool { return sameData(leaf, other) })
	}
}

// concealPart returns the output, and the data of the secrets that are gone from it and need a
// container further out.
func concealPart(input, output tree.Node) (concealed tree.Node, lost []tree.Node) {
	from, to := input.Data(), output.Data()
	switch {
	case !input.Has(tree.HasSecret):
		return output, nil
	case input.IsSecret() || from.Tag() != to.Tag():
		if isBlank(output) {
			lost = secretLeaves(input, false)
		}
		return output, lost
	case to.Tag() != tree.List:
		concealed, lost = concealChildren(input, output)
	case secretsInPlace(input, output):
		return output, nil
	default:
		concealed = tree.Wrap(output, tree.Marks{Secret: true})
		lost = slices.DeleteFunc(secretLeaves(input, false), isAmong(secretLeaves(concealed, false)))
	}
	if len(lost) > 0 && holdsNew(input, output, func(tree.Node) bool { return true }) {
		return tree.Wrap(concealed, tree.Marks{Secret: true}), nil
	}
	return concealed, lost
}

// concealChildren is concealPart for the entries of two maps.
func concealChildren(input, output tree.Node) (concealed tree.Node, lost []tree.Node) {
	from, to := input.Data(), output.Data()
	for i, given := range from.Children() {
		if to.FieldIndex(from.KeyAt(i)) < 0 {
			lost = append(lost, secretLeaves(given, false)...)
		}
	}
	concealed = tree.WithData(output, tree.MapChildren(to, func(i int, child tree.Node) tree.Node {
		given, _ := from.Field(to.KeyAt(i))
		child, lostInChild := concealPart(given, child)
		lost = append(lost, lostInChild...)
		return child
	}))
	return concealed, lost
}

// secretLeaves lists the secret data in n, apart from what is blank or unknown.
func secretLeaves(n tree.Node, inSecret bool) (leaves []tree.Node) {
	inSecret = inSecret || n.IsSecret()
	if inSecret && !hasChildren(n) && !isBlank(n) && !n.Has(tree.HasUnknown) {
		return []tree.Node{n}
	}
	for _, child := range n.Data().Children() {
		leaves = append(leaves, secretLeaves(child, inSecret)...)
	}
	return leaves
}

// holdsNew reports whether the output has a leaf that counts, and that the input lacks at the
// same path. What stands in a secret's place is not new, since it becomes secret anyway.
func holdsNew(input, output tree.Node, counts func(leaf tree.Node) bool) bool {
	if input.IsSecret() {
		return false
	}
	if !hasChildren(output) {
		return !isBlank(output) && !sameData(input, output) && counts(output)
	}
	for i, child := range output.Data().Children() {
		if holdsNew(counterpart(input, output, i), child, counts) {
			return true
		}
	}
	return false
}

func secretsInPlace(input, output tree.Node) bool {
	if input.IsSecret() {
		return sameData(input, output)
	}
	for i, given := range input.Data().Children() {
		if given.Has(tree.HasSecret) && !secretsInPlace(given, counterpart(output, input, i)) {
			return false
		}
	}
	return true
}

// counterpart returns the child of n that has the key or index of the other's i-th child, or null.
func counterpart(n, other tree.Node, i int) (child tree.Node) {
	switch n, other = n.Data(), other.Data(); {
	case n.Tag() != other.Tag():
	case n.Tag() == tree.Map:
		child, _ = n.Field(other.KeyAt(i))
	case i < n.Len():
		child = n.Child(i)
	}
	return child
}

func sameData(a, b tree.Node) bool {
	x, _ := codec.Value(a).RevealMarks()
	y, _ := codec.Value(b).RevealMarks()
	return x.Equal(y)
}

func hasChildren(n tree.Node) bool {
	data := n.Data()
	return (data.Tag() == tree.List || data.Tag() == tree.Map) && data.Len() > 0
}

// isBlank reports whether the data is null, false, 0, "", or an empty list or map.
func isBlank(n tree.Node) bool {
	switch data := n.Data(); data.Tag() {
	case tree.Null:
		return true
	case tree.Bool:
		return !data.Bool()
	case tree.Number:
		return data.Float() == 0
	case tree.String, tree.List, tree.Map:
		return data.Len() == 0
	default:
		return false
	}
}
