package codec

import (
	"encoding/binary"
	"math"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/wire"
)

// writeBytes needs one pass and one allocation, because nodes know their sizes.
func writeBytes(bag tree.Node) []byte {
	return appendEntries(make([]byte, 0, bag.BodySize()), bag)
}

func appendEntries(b []byte, n tree.Node) []byte {
	for _, e := range n.Entries() {
		key, size := e.Key(), e.Value.Size()
		b = appendHeader(b, wire.TagElement, tree.FieldSize(uint64(len(key)))+tree.FieldSize(size))
		b = append(appendHeader(b, wire.TagKey, uint64(len(key))), key...)
		b = appendValue(appendHeader(b, wire.TagValue, size), e.Value)
	}
	return b
}

func appendValue(b []byte, n tree.Node) []byte {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		return append(appendHeader(b, wire.TagString, uint64(n.Len())), n.Raw()...)
	case tree.Number:
		return binary.LittleEndian.AppendUint64(append(b, wire.TagNumber), math.Float64bits(n.Float()))
	case tree.Bool:
		if n.Bool() {
			return append(b, wire.TagBool, 1)
		}
		return append(b, wire.TagBool, 0)
	case tree.Null:
		return appendHeader(b, wire.TagNull, uint64(int64(n.NullEnum())))
	case tree.List:
		b = appendHeader(b, wire.TagList, n.BodySize())
		for _, item := range n.Items() {
			b = appendValue(appendHeader(b, wire.TagElement, item.Size()), item)
		}
		return b
	}
	return appendEntries(appendHeader(b, wire.TagStruct, n.BodySize()), n)
}

func appendHeader(b []byte, tag byte, varint uint64) []byte {
	if varint < 0x80 {
		return append(b, tag, byte(varint))
	}
	return binary.AppendUvarint(append(b, tag), varint)
}
