package codec

import (
	"encoding/binary"
	"math"

	"github.com/pvwire/pvwire/internal/tree"
)

// The protobuf tags of google/protobuf/struct.proto: field number<<3 | wire type.
const (
	tagElement = 1<<3 | 2 // a Struct's entry, or a ListValue's item
	tagKey     = 1<<3 | 2
	tagValue   = 2<<3 | 2

	tagNull   = 1 << 3
	tagNumber = 2<<3 | 1
	tagString = 3<<3 | 2
	tagBool   = 4 << 3
	tagStruct = 5<<3 | 2
	tagList   = 6<<3 | 2
)

// writeBytes needs one pass and one allocation, because nodes know their sizes.
func writeBytes(bag tree.Node) []byte {
	return appendEntries(make([]byte, 0, bag.BodySize()), bag)
}

func appendEntries(b []byte, n tree.Node) []byte {
	for _, e := range n.Entries() {
		key, size := e.Key(), e.Value.Size()
		b = appendHeader(b, tagElement, tree.FieldSize(uint64(len(key)))+tree.FieldSize(size))
		b = append(appendHeader(b, tagKey, uint64(len(key))), key...)
		b = appendValue(appendHeader(b, tagValue, size), e.Value)
	}
	return b
}

func appendValue(b []byte, n tree.Node) []byte {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		return append(appendHeader(b, tagString, uint64(n.Len())), n.Raw()...)
	case tree.Number:
		return binary.LittleEndian.AppendUint64(append(b, tagNumber), math.Float64bits(n.Float()))
	case tree.Bool:
		if n.Bool() {
			return append(b, tagBool, 1)
		}
		return append(b, tagBool, 0)
	case tree.Null:
		return appendHeader(b, tagNull, uint64(int64(n.NullEnum())))
	case tree.List:
		b = appendHeader(b, tagList, n.BodySize())
		for _, item := range n.Items() {
			b = appendValue(appendHeader(b, tagElement, item.Size()), item)
		}
		return b
	}
	return appendEntries(appendHeader(b, tagStruct, n.BodySize()), n)
}

func appendHeader(b []byte, tag byte, varint uint64) []byte {
	if varint < 0x80 {
		return append(b, tag, byte(varint))
	}
	return binary.AppendUvarint(append(b, tag), varint)
}
