package codec

import (
	"iter"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Value is any property value, checked and immutable. The zero
// Value is null.
//
// A Value keeps the envelopes that it was decoded with, and its methods look through them.
// On a secret, Kind works as usual, but the As methods return false and the iterators yield
// nothing until you call [Value.Reveal]. A child inherits its parent's secrecy and dependencies.
//
// Compare with [Value.Equal], which go-cmp finds by itself. == does not compile,
// and reflect.DeepEqual, so also testify's assert.Equal, cannot see into a
// Value: it never calls different ones equal, but may call equal ones different.
type Value tree.Node

// Bool returns a bool as a Value. [ValueOf] builds every other kind.
func Bool(b bool) Value { return Value(tree.NewBool(b)) }

// Number returns a number as a Value.
func Number(f float64) Value { return Value(tree.NewNumber(f)) }

// String returns a string as a Value. It may hold any bytes: one that is not
// UTF-8, or that equals a sentinel, travels as a byte string.
func String(s string) Value { return Value(tree.NewString(s)) }

// Unknown returns a value that is not known yet.
func Unknown() Value { return Value(tree.NewUnknown()) }

func (v Value) node() tree.Node { return tree.Node(v) }

// settled merges the dependencies that a part has inherited with its own.
func (v Value) settled() Value { return Value(tree.Settle(v.node())) }

// visible returns the data. For a secret it returns null, so that every accessor fails.
func (v Value) visible() tree.Node {
	if v.IsSecret() {
		return tree.Node{}
	}
	return v.node().Data()
}

// Kind returns the kind of the data.
func (v Value) Kind() Kind { return kindOfTag[v.node().Data().Tag()] }

// AsBool returns the data of a bool that is not secret.
func (v Value) AsBool() (b, ok bool) {
	n := v.visible()
	return n.Tag() == tree.Bool && n.Bool(), n.Tag() == tree.Bool
}

// AsNumber returns the data of a number that is not secret. For an integer that
// is checked, use [Value.Into].
func (v Value) AsNumber() (float64, bool) { return dataOf(v, tree.Number, tree.Node.Float) }

// AsString returns the data of a string that is not secret.
func (v Value) AsString() (string, bool) { return v.visible().Text() }

// AsAsset returns the data of an asset that is not secret.
func (v Value) AsAsset() (*asset.Asset, bool) { return dataOf(v, tree.Asset, tree.Node.Asset) }

// AsArchive returns the data of an archive that is not secret.
func (v Value) AsArchive() (*asset.Archive, bool) { return dataOf(v, tree.Archive, tree.Node.Archive) }

// AsRef returns the data of a reference that is not secret.
func (v Value) AsRef() (resourceref.Ref, bool) { return dataOf(v, tree.Ref, tree.Node.Ref) }

func dataOf[T any](v Value, tag tree.Tag, read func(tree.Node) T) (data T, ok bool) {
	if n := v.visible(); n.Tag() == tag {
		return read(n), true
	}
	return data, false
}

// Len returns the length of a list or map that is not secret.
func (v Value) Len() (int, bool) {
	if n := v.visible(); n.Tag() == tree.List || n.Tag() == tree.Map {
		return n.Len(), true
	}
	return 0, false
}

// Field returns a map's value for a key. In a secret map it is a secret.
func (v Value) Field(key string) (Value, bool) { return v.lookup(Step{Key: key}) }

// Index returns a list's item. In a secret list it is a secret.
func (v Value) Index(i int) (Value, bool) { return v.lookup(Step{Kind: StepIndex, Index: i}) }

func (v Value) lookup(step Step) (Value, bool) {
	child, ok := step.in(v.node().Data())
	if !ok {
		return Value{}, false
	}
	return Value(tree.Inherit(child, v.node().Marks())), true
}

// Items yields the items of a list that is not secret.
func (v Value) Items() iter.Seq2[int, Value] {
	return childrenOf(v, tree.List, func(_ tree.Node, i int) int { return i })
}

// Entries yields the entries of a map that is not secret, in key order.
func (v Value) Entries() iter.Seq2[string, Value] {
	return childrenOf(v, tree.Map, func(n tree.Node, i int) string { return n.Entries()[i].Key() })
}

func childrenOf[K any](v Value, tag tree.Tag, name func(tree.Node, int) K) iter.Seq2[K, Value] {
	return func(yield func(K, Value) bool) {
		n, marks := v.visible(), v.node().Marks()
		if n.Tag() != tag {
			return
		}
		for i, child := range n.Children() {
			if !yield(name(n, i), Value(tree.Inherit(child, marks))) {
				return
			}
		}
	}
}

// Envelopes returns the signatures of the envelopes around the data, outermost
// first, as they stand on the wire. It is for debuggers; see package sig.
func (v Value) Envelopes() []string {
	var signatures []string
	for n := v.node(); n.Tag() > tree.Map && n.Tag() != tree.Malformed; n = n.Inner() {
		signature, _ := n.Signature()
		if signatures = append(signatures, signature); !n.IsWrapper() {
			break
		}
	}
	return signatures
}

// Err describes the first value of [KindMalformed] in v, or is nil.
func (v Value) Err() error {
	if !v.node().Has(tree.HasMalformed) {
		return nil
	}
	return malformedError(v.node(), tree.HasMalformed)
}

// Clone returns a copy that shares no memory with v. A decoded Value, and every
// string taken from it, keeps the whole message alive, secrets included. Clone a
// small part that is to outlive a large message.
func (v Value) Clone() Value { return Value(tree.Clone(v.settled().node())) }
