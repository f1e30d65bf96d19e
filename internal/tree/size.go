package tree

import "math/bits"

// maxSize is where sizes saturate: shared subtrees can double them at each level.
const maxSize = 1 << 31

// LeastValueSize is the least that any item or entry adds to a message.
const LeastValueSize = 4

// summary accumulates the flags, height and size of a container's children.
type summary struct {
	// flags is the children's words ORed together. highest is the largest of their low 32 bits,
	// whose upper half is the height.
	flags, highest uint64
	size           uint64
}

func (s summary) with(meta, size uint64) summary {
	return summary{s.flags | meta, max(s.highest, uint64(uint32(meta))), s.size + size}
}

// Size is the size of the node as a protobuf Value.
func (n Node) Size() uint64 { return FieldSize(n.content(n.meta())) }

// FieldSize is the size of a length-delimited field with that much content.
func FieldSize(content uint64) uint64 {
	if content < 0x80 {
		return 2 + content
	}
	return 1 + uint64(9*bits.Len64(content)+64)/64 + content
}

func newList(slots []Node) Node {
	var sum summary
	for _, item := range slots[1:] {
		meta := item.meta()
		sum = sum.with(meta, FieldSize(FieldSize(item.content(meta))))
	}
	return containerNode(List, slots, len(slots)-1, sum)
}

func newMap(slots []Node) Node {
	var sum summary
	for pairs := slots[1:]; len(pairs) >= 2; pairs = pairs[2:] {
		meta := pairs[1].meta()
		key, value := uint64(pairs[0].Len()), pairs[1].content(meta)
		// A short entry has four tags, and four lengths of one byte.
		size := key + value + 8
		if size >= 0x80 {
			size = FieldSize(FieldSize(key) + FieldSize(FieldSize(value)))
		}
		sum = sum.with(meta, size)
	}
	return containerNode(Map, slots, len(slots)/2, sum)
}
