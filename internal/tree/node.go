// Package tree is the wire tree behind codec.Value: its layout, its builder and
// the rules of each envelope. A Node is immutable, and knows at once its height,
// its size on the wire and what it contains.
package tree

import (
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"
)

// Node is one value as it stands on the wire, envelopes included. This is the
// only file that knows its layout, and the only one that uses unsafe. An
// unsafe.Pointer also stops reflection, so printers cannot reach a secret.
//
// For a number, word holds the float's bits and ptr is &numberMark. For any other
// node, word is length<<32 | height<<16 | flags | tag, and ptr points to:
//
//	a string         its bytes
//	a null           its enum, unless that is the usual 0
//	a container      a header, then its items, or its keys and values in key order
//
// The header holds the container's size on the wire and, if it is Malformed, the reason.
type Node struct {
	_    [0]func()
	ptr  unsafe.Pointer
	word uint64
}

// Entry is one key and value of a map or envelope.
type Entry struct {
	key   Node
	Value Node
}

const (
	tagMask     = 0xf
	flagMask    = 0xfff0
	heightShift = 16
	maxHeight   = 0xffff
	lengthShift = 32
)

var numberMark byte

// NewNumber returns a number, keeping its exact bits.
func NewNumber(f float64) Node {
	return Node{ptr: unsafe.Pointer(&numberMark), word: math.Float64bits(f)}
}

// NewEntry pairs a key, which must be UTF-8, with a value.
func NewEntry(key string, value Node) Entry { return Entry{textNode(String, 0, key), value} }

// NewBool returns a bool.
func NewBool(b bool) Node {
	if b {
		return Node{word: uint64(Bool) | uint64(isTrue)}
	}
	return Node{word: uint64(Bool)}
}

// NewNull returns a null. Protobuf keeps any number in the NullValue enum.
func NewNull(enum int32) Node {
	if enum == 0 {
		return Node{}
	}
	extraBytes := uint64(bits.Len64(uint64(int64(enum)))-1) / 7
	return Node{ptr: unsafe.Pointer(new(enum)), word: extraBytes << lengthShift}
}

// NullEnum returns what NewNull was given for a Null.
func (n Node) NullEnum() int32 {
	if n.ptr == nil {
		return 0
	}
	return *(*int32)(n.ptr)
}

func textNode(tag Tag, flags Flags, s string) Node {
	return Node{
		ptr:  unsafe.Pointer(unsafe.StringData(s)),
		word: uint64(len(s))<<lengthShift | uint64(flags) | uint64(tag),
	}
}

// containerNode takes over slots, whose first element becomes the header.
func containerNode(tag Tag, slots []Node, length int, sum summary) Node {
	slots[0].word = min(sum.size, maxSize)
	height := min(sum.highest>>heightShift+1, maxHeight)
	return Node{
		ptr:  unsafe.Pointer(&slots[0]),
		word: uint64(length)<<lengthShift | height<<heightShift | sum.flags&uint64(inherited) | uint64(tag),
	}
}

func (n Node) retagged(tag Tag, flags Flags) Node {
	n.word = n.word&^(tagMask|flagMask) | uint64(flags) | uint64(tag)
	return n
}

// setReason changes the header in place, so the container must not be shared yet.
func (n Node) setReason(reason *Reason) { (*Node)(n.ptr).ptr = unsafe.Pointer(reason) }

// meta returns word, and for a number makes up one in the same layout. A scalar's length
// is its size on the wire minus two bytes, so one formula gives the size of any scalar.
func (n Node) meta() uint64 {
	if n.ptr == unsafe.Pointer(&numberMark) {
		return 7<<lengthShift | uint64(Number)
	}
	return n.word
}

// Tag says what the node is.
func (n Node) Tag() Tag { return Tag(n.meta() & tagMask) }

func (n Node) flags() Flags { return Flags(n.meta() & flagMask) }

// Height is the number of levels of lists, maps and envelopes.
func (n Node) Height() int { return int(n.meta() >> heightShift & maxHeight) }

// Len is the number of items or entries of a container.
func (n Node) Len() int { return int(n.word >> lengthShift) }

// content returns the size of the node's payload, without its tag and length.
func (n Node) content(meta uint64) uint64 {
	if meta&tagMask >= uint64(List) {
		return (*Node)(n.ptr).word
	}
	return meta >> lengthShift
}

// Same reports whether the two are copies of one node.
func (n Node) Same(other Node) bool { return n.ptr == other.ptr && n.word == other.word }

// Float returns the value of a Number.
func (n Node) Float() float64 { return math.Float64frombits(n.word) }

// Raw returns the text on the wire of a String or Unknown.
func (n Node) Raw() string { return unsafe.String((*byte)(n.ptr), n.Len()) }

// Key returns the entry's key.
func (e Entry) Key() string { return e.key.Raw() }

// Items returns the items of a List. The caller must not change them.
func (n Node) Items() []Node {
	if n.Tag() != List {
		return nil
	}
	return unsafe.Slice((*Node)(n.ptr), n.Len()+1)[1:]
}

// Entries returns the entries of a map or envelope in key order. The caller
// must not change them.
func (n Node) Entries() []Entry {
	if n.Tag() < Map || n.Len() == 0 {
		return nil
	}
	return unsafe.Slice((*Entry)(unsafe.Add(n.ptr, unsafe.Sizeof(n))), n.Len())
}

func asEntries(pairs []Node) []Entry {
	if len(pairs) == 0 {
		return nil
	}
	return unsafe.Slice((*Entry)(unsafe.Pointer(&pairs[0])), len(pairs)/2)
}

// BodySize is the size of a container as a protobuf Struct or ListValue.
func (n Node) BodySize() uint64 { return (*Node)(n.ptr).word }

// Reason says what is wrong with a Malformed node.
func (n Node) Reason() *Reason { return (*Reason)((*Node)(n.ptr).ptr) }

// load64 reads eight bytes of s, little-endian. The caller has checked that they are there.
func load64(s string, at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(s)), at))[:])
}
