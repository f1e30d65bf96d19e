// Package inspect shows a [codec.Value] as it stands on the wire. It is for linters,
// viewers and debuggers.
//
// The accessors of a Value look through envelopes, so a secret list of strings and
// a secret list of secret strings look alike there. A [Node] is one envelope,
// container or scalar, and looks through nothing.
//
// The shape of a secret is open to view: its tags, lengths, sizes and nesting. Its
// strings, numbers, bools and keys stay hidden until the caller says [Reveal].
package inspect

import (
	"fmt"
	"io"
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// Tag says what a [Node] is.
type Tag uint8

// The tags. Those after Map are envelopes: maps that hold Pulumi's signature key.
const (
	Null    = Tag(tree.Null)
	Bool    = Tag(tree.Bool)
	Number  = Tag(tree.Number)
	String  = Tag(tree.String)
	Unknown = Tag(tree.Unknown)
	List    = Tag(tree.List)
	Map     = Tag(tree.Map)
	// Secret and Output are the wrappers, which hold another value.
	Secret = Tag(tree.Secret)
	Output = Tag(tree.Output)
	// Bytes is a string that travels as base64.
	Bytes   = Tag(tree.Bytes)
	Asset   = Tag(tree.Asset)
	Archive = Tag(tree.Archive)
	Ref     = Tag(tree.Ref)
	// Sealed is a secret that is still encrypted, or of which a file has only a mask.
	Sealed = Tag(tree.Sealed)
	// Malformed is a broken or unfamiliar envelope. It counts as secret.
	Malformed = Tag(tree.Malformed)
)

// IsPlainContainer reports whether the tag is [List] or [Map].
func (t Tag) IsPlainContainer() bool { return t == List || t == Map }

// IsWrapper reports whether the tag is [Secret] or [Output].
func (t Tag) IsWrapper() bool { return t == Secret || t == Output }

// IsEnvelope reports whether a node with the tag is a map with the signature key.
func (t Tag) IsEnvelope() bool { return t > Map }

// Node is one part of a value, as it is spelled on the wire. It is immutable, and
// the zero Node is null.
type Node struct {
	// A hidden node is stored as its parent, with its position there in state. A number
	// sits in the node's own bits, where a printer that uses reflection would find it.
	stored tree.Node
	state  state
}

// state is one word, because the compiler keeps only small structs in registers.
type state uint64

const (
	inSecret state = 1 << iota
	revealed
	indirect
	omitted
	positionShift = iota
)

// Of returns the outermost node of v. The contents of secrets are hidden.
func Of(v codec.Value) Node { return Node{stored: tree.Settle(tree.Node(v))} }

// Reveal is [Of] with nothing hidden. Whatever is read from the result can be printed.
func Reveal(v codec.Value) Node { return Node{tree.Settle(tree.Node(v)), revealed} }

// Reveal returns the same node with nothing hidden.
func (n Node) Reveal() Node { return Node{n.node(), n.state&inSecret | revealed} }

func (n Node) node() tree.Node {
	if n.state&indirect != 0 {
		return n.lookUp()
	}
	return n.stored
}

//go:noinline
func (n Node) lookUp() tree.Node { return n.stored.Child(int(n.state >> positionShift)) }

func (s state) hidden() bool { return s&(inSecret|revealed) == inSecret }

// below returns the state of a node's children.
func (s state) below(parent tree.Node) state {
	if parent.IsSecret() {
		s |= inSecret
	}
	return s & (inSecret | revealed)
}

// child takes the state that below returned for the parent.
func (s state) child(parent tree.Node, i int) Node {
	if s.hidden() {
		return Node{parent, s | indirect | state(i)<<positionShift}
	}
	return Node{parent.Child(i), s}
}

// Value returns the node as a Value, with its own envelopes. A hidden node comes
// back as a secret.
func (n Node) Value() codec.Value {
	if n.state.hidden() {
		return codec.Value(n.node()).WithSecret()
	}
	return codec.Value(n.stored)
}

// Format prints the node as [Node.Value] prints, for every verb.
func (n Node) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, n.Value().String()) }

// Tag says what the node is.
func (n Node) Tag() Tag { return Tag(n.node().Tag()) }

// IsSecret reports whether the node is sealed or malformed, or is a stack of
// wrappers of which one is secret.
func (n Node) IsSecret() bool { return n.node().IsSecret() }

// InSecret reports whether the node was reached through a secret.
func (n Node) InSecret() bool { return n.state&inSecret != 0 }

// AddsSecrecy reports whether this one wrapper makes its contents secret.
func (n Node) AddsSecrecy() bool { return n.node().AddsSecrecy() }

// HoldsOpenSecret reports, in constant time, whether the node is or holds a wrapper
// that adds secrecy.
func (n Node) HoldsOpenSecret() bool { return n.node().Has(tree.HasOpenSecret) }

// HoldsSealed reports, in constant time, whether the node is or holds a [Sealed] one.
func (n Node) HoldsSealed() bool { return n.node().Has(tree.HasSealed) }

// Height returns the number of levels of lists, maps and envelopes in the node.
func (n Node) Height() int { return n.node().Height() }

// Size returns the bytes that the node takes as a protobuf Value, up to about 2 GiB.
func (n Node) Size() int64 { return int64(n.node().Size()) }

// Same reports, in constant time, whether both are the very same node. A node that
// [Node.Rewrite] did not change is the same as before.
func (n Node) Same(other Node) bool { return n.node().Same(other.node()) }

// Len returns the number of a list's items, or of a map's or envelope's fields.
func (n Node) Len() int {
	if node := n.node(); node.Tag() >= tree.List {
		return node.Len()
	}
	return 0
}

// Child returns the i-th item or field, in key order. It is null if there is none.
func (n Node) Child(i int) Node {
	parent := n.node()
	if parent.Tag() < tree.List || i < 0 || i >= parent.Len() {
		return Node{}
	}
	return n.state.below(parent).child(parent, i)
}

// Children yields the items of a [List] or the values of a [Map], with their
// positions. For the fields of an envelope, use [Node.Child].
func (n Node) Children() iter.Seq2[int, Node] {
	return func(yield func(int, Node) bool) {
		parent := n.node()
		if !Tag(parent.Tag()).IsPlainContainer() {
			return
		}
		below := n.state.below(parent)
		for i := range parent.Len() {
			if !yield(i, below.child(parent, i)) {
				return
			}
		}
	}
}

// Key returns the key of the i-th field. It is empty in a list, and where it is hidden.
func (n Node) Key(i int) string {
	parent := n.node()
	entries := parent.Entries()
	if i < 0 || i >= len(entries) || n.state.below(parent).hidden() {
		return ""
	}
	return entries[i].Key()
}

// Has reports whether a map or envelope has a field with that key.
func (n Node) Has(key string) bool { return n.node().FieldIndex(key) >= 0 }

// Field returns a field of a map or envelope. It is null if there is none.
func (n Node) Field(key string) Node { return n.Child(n.node().FieldIndex(key)) }

// Inner returns what one wrapper holds. An output with no value holds an unknown.
// Any other node is returned as it is.
func (n Node) Inner() Node {
	if !n.Tag().IsWrapper() {
		return n
	}
	if i := n.node().FieldIndex("value"); i >= 0 {
		return n.Child(i)
	}
	return Node{tree.NewUnknown(), n.state.below(n.node())}
}

// Data returns what is under all of the node's wrappers.
func (n Node) Data() Node {
	for n.node().IsWrapper() {
		n = n.Inner()
	}
	return n
}

// Text returns the text of a [String] or [Bytes] that is not hidden, or else "".
func (n Node) Text() string {
	if n.state.hidden() {
		return ""
	}
	text, _ := n.node().Text()
	return text
}

// Sentinel returns the string that stands for an [Unknown], or else "".
func (n Node) Sentinel() string {
	if n.Tag() != Unknown {
		return ""
	}
	return n.node().Raw()
}

// Ciphertext returns the ciphertext of a [Sealed] node, or else "".
func (n Node) Ciphertext() string {
	if n.Tag() != Sealed || n.state.hidden() {
		return ""
	}
	return n.node().TextField("ciphertext")
}

// IsMask reports whether the node is a [Sealed] one that no key opens, because the
// file has secret.Mask in place of its ciphertext.
func (n Node) IsMask() bool { return n.node().IsMask() }

// Problem says what is wrong with a [Malformed] node, without quoting it.
func (n Node) Problem() string {
	if n.Tag() != Malformed {
		return ""
	}
	return n.node().Reason().Detail
}
