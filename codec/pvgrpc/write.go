package pvgrpc

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/wire"
)

// writer serializes Structs from the end of its buffer to the start. That way each length
// is known by the time it is written, and every map is ranged over only once.
type writer struct {
	buffer []byte
	// free is how much of the buffer's start is still unused.
	free int
	// unusual: there is something that only protobuf should write or refuse, such as unknown
	// fields or text that is not UTF-8.
	unusual bool
}

const (
	maxPooledBuffer = 1 << 20
	maxHeaderSize   = 2 * binary.MaxVarintLen64
)

var writers = sync.Pool{New: func() any { return new(writer) }}

func newWriter() *writer { return writers.Get().(*writer) }

// release wipes what was written, which may hold secrets.
func (w *writer) release() {
	if len(w.buffer) <= maxPooledBuffer {
		clear(w.written())
		w.free, w.unusual = len(w.buffer), false
		writers.Put(w)
	}
}

func (w *writer) written() []byte { return w.buffer[w.free:] }
func (w *writer) size() int       { return len(w.buffer) - w.free }

// reserve makes sure that n more bytes fit.
func (w *writer) reserve(n int) {
	if w.free < n {
		w.grow(n)
	}
}

func (w *writer) grow(n int) {
	size := w.size()
	larger := make([]byte, max(2*len(w.buffer), size+n, 4096))
	copy(larger[len(larger)-size:], w.written())
	w.buffer, w.free = larger, len(larger)-size
}

// header writes a tag and a varint, which is most often the length of what follows.
func (w *writer) header(tag, varint uint64) {
	if tag|varint >= 0x80 || w.free < 2 {
		w.longHeader(tag, varint)
		return
	}
	w.free -= 2
	w.buffer[w.free], w.buffer[w.free+1] = byte(tag), byte(varint)
}

func (w *writer) longHeader(tag, varint uint64) {
	w.reserve(maxHeaderSize)
	w.free -= protowire.SizeVarint(tag) + protowire.SizeVarint(varint)
	binary.AppendUvarint(binary.AppendUvarint(w.buffer[w.free:w.free], tag), varint)
}

// closeField writes the header of a field whose contents began when the size was since.
func (w *writer) closeField(tag uint64, since int) { w.header(tag, uint64(w.size()-since)) }

func (w *writer) text(tag uint64, s string) {
	w.unusual = w.unusual || !tree.ValidUTF8(s)
	w.reserve(len(s))
	w.free -= len(s)
	copy(w.buffer[w.free:], s)
	w.header(tag, uint64(len(s)))
}

func (w *writer) structField(number protowire.Number, s *structpb.Struct) {
	since := w.size()
	w.fields(s, 1)
	w.closeField(protowire.EncodeTag(number, protowire.BytesType), since)
}

func (w *writer) fields(s *structpb.Struct, level int) {
	if w.unusual = w.unusual || s == nil || level > maxDepth || len(s.ProtoReflect().GetUnknown()) > 0; w.unusual {
		return
	}
	left := len(s.Fields)
	for key, v := range s.Fields {
		since := w.size()
		w.value(v, level)
		w.closeField(wire.TagValue, since)
		w.text(wire.TagKey, key)
		w.closeField(wire.TagElement, since)
		// The iterator is slow to find that nothing is left.
		if left--; left == 0 {
			break
		}
	}
}

func (w *writer) items(list *structpb.ListValue, level int) {
	if w.unusual = w.unusual || list == nil || level > maxDepth || len(list.ProtoReflect().GetUnknown()) > 0; w.unusual {
		return
	}
	for _, v := range slices.Backward(list.Values) {
		since := w.size()
		w.value(v, level)
		w.closeField(wire.TagElement, since)
	}
}

func (w *writer) value(v *structpb.Value, level int) {
	if v == nil || len(v.ProtoReflect().GetUnknown()) > 0 || !w.kind(v, level) {
		w.unusual = true
	}
}

// kind writes the one field of a Value, and reports whether there is one.
func (w *writer) kind(v *structpb.Value, level int) bool {
	since := w.size()
	switch kind := v.Kind.(type) {
	case *structpb.Value_StringValue:
		if kind != nil {
			w.text(wire.TagString, kind.StringValue)
		}
	case *structpb.Value_StructValue:
		if kind != nil {
			w.fields(kind.StructValue, level+1)
			w.closeField(wire.TagStruct, since)
		}
	case *structpb.Value_ListValue:
		if kind != nil {
			w.items(kind.ListValue, level+1)
			w.closeField(wire.TagList, since)
		}
	case *structpb.Value_NumberValue:
		if kind != nil {
			w.reserve(9)
			w.free -= 9
			w.buffer[w.free] = wire.TagNumber
			binary.LittleEndian.PutUint64(w.buffer[w.free+1:], math.Float64bits(kind.NumberValue))
		}
	case *structpb.Value_BoolValue:
		if kind != nil {
			w.header(wire.TagBool, protowire.EncodeBool(kind.BoolValue))
		}
	case *structpb.Value_NullValue:
		if kind != nil {
			w.header(wire.TagNull, uint64(int64(kind.NullValue)))
		}
	}
	return w.size() > since
}
