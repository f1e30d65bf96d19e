package changes

import (
	"iter"

	"github.com/pvwire/pvwire/codec/inspect"
)

// nestingChanged names the change that codec.Diff cannot see, because to it a secret inside
// a secret adds nothing. A Node program does see it.
const nestingChanged = "nesting changed"

// nestingDiffers reports whether two revealed secrets hold other secrets in different places.
func nestingDiffers(a, b inspect.Node) bool {
	return a.IsSecret() && b.IsSecret() && layersDiffer(a, b)
}

// layersDiffer looks only at the parts that both sides have.
func layersDiffer(a, b inspect.Node) bool {
	x, y := a.Data(), b.Data()
	if x.Tag() == inspect.Sealed || y.Tag() == inspect.Sealed || !a.HoldsOpenSecret() && !b.HoldsOpenSecret() {
		return false
	}
	if layers(a) != layers(b) {
		return true
	}
	for i, other := range commonParts(x, y) {
		if layersDiffer(x.Child(i), other) {
			return true
		}
	}
	return false
}

func layers(n inspect.Node) (count int) {
	for ; n.Tag().IsWrapper(); n = n.Inner() {
		if n.AddsSecrecy() {
			count++
		}
	}
	return count
}

// commonParts yields the position of each item or field of a that b has too, and b's.
func commonParts(a, b inspect.Node) iter.Seq2[int, inspect.Node] {
	return func(yield func(int, inspect.Node) bool) {
		for i := range a.Children() {
			switch {
			case a.Tag() != b.Tag():
				return
			case a.Tag() == inspect.List && i < b.Len() && !yield(i, b.Child(i)):
				return
			case a.Tag() == inspect.Map && b.Has(a.Key(i)) && !yield(i, b.Field(a.Key(i))):
				return
			}
		}
	}
}
