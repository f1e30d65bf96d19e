package tree

import "math/bits"

// maxSize is where sizes saturate: shared subtrees can double them at each level.
const maxSize = 1 << 31

// summary is what a container learns from its children.
type summary struct {
	flags  Flags
	height uint64
	size   uint64
}

// add takes in a child, and returns its size as a protobuf Value.
func (s *summary) add(child Node) uint64 {
	meta := child.meta()
	s.flags |= Flags(meta & flagMask)
	s.height = max(s.height, meta>>heightShift&maxHeight)
	return child.Size()
}

// Size is the size of the node as a protobuf Value.
func (n Node) Size() uint64 {
	switch tag := n.Tag(); {
	case tag >= List:
		return FieldSize(n.BodySize())
	case tag >= String:
		return FieldSize(uint64(n.payload()))
	case tag == Number:
		return 9
	}
	return 1 + varintSize(uint64(int64(int32(n.payload()))))
}

// FieldSize is the size of a length-delimited field with that much content.
func FieldSize(content uint64) uint64 { return 1 + varintSize(content) + content }

func varintSize(v uint64) uint64 { return uint64(9*bits.Len64(v)+64) / 64 }

func newList(slots []Node) Node {
	var sum summary
	for _, item := range slots[1:] {
		sum.size += FieldSize(sum.add(item))
	}
	return containerNode(List, slots, len(slots)-1, sum)
}

func newMap(slots []Node) Node {
	var sum summary
	entries := asEntries(slots[1:])
	for i := range entries {
		e := &entries[i]
		sum.size += FieldSize(FieldSize(uint64(e.key.payload())) + FieldSize(sum.add(e.Value)))
	}
	return containerNode(Map, slots, len(entries), sum)
}
