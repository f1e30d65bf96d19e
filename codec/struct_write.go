package codec

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/tree"
)

// structWriter turns a tree into structpb messages. It counts them first, and
// makes one allocation for all those of a kind.
type structWriter struct {
	texts   slab[textMessage]
	numbers slab[numberMessage]
	bools   slab[boolMessage]
	lists   slab[listMessage]
	maps    slab[mapMessage]
	items   slab[*structpb.Value]
}

type (
	textMessage struct {
		value structpb.Value
		kind  structpb.Value_StringValue
	}
	numberMessage struct {
		value structpb.Value
		kind  structpb.Value_NumberValue
	}
	boolMessage struct {
		value structpb.Value
		kind  structpb.Value_BoolValue
		null  structpb.Value_NullValue
	}
	listMessage struct {
		value structpb.Value
		kind  structpb.Value_ListValue
		list  structpb.ListValue
	}
	mapMessage struct {
		value  structpb.Value
		kind   structpb.Value_StructValue
		fields structpb.Struct
	}
)

type slab[T any] struct {
	needed int
	free   []T
}

func (s *slab[T]) take(n int) []T {
	if s.free == nil {
		s.free = make([]T, s.needed)
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func writeStruct(n tree.Node) *structpb.Struct { return writeValue(n).GetStructValue() }

func writeValue(n tree.Node) *structpb.Value {
	var w structWriter
	w.count(n)
	return w.value(n)
}

func (w *structWriter) count(n tree.Node) {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		w.texts.needed++
	case tree.Number:
		w.numbers.needed++
	case tree.Bool, tree.Null:
		w.bools.needed++
	case tree.List:
		w.lists.needed++
		w.items.needed += n.Len()
		for _, item := range n.Items() {
			w.count(item)
		}
	default:
		w.maps.needed++
		for _, e := range n.Entries() {
			w.count(e.Value)
		}
	}
}

func (w *structWriter) value(n tree.Node) *structpb.Value {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		m := &w.texts.take(1)[0]
		m.kind.StringValue, m.value.Kind = n.Raw(), &m.kind
		return &m.value
	case tree.Number:
		m := &w.numbers.take(1)[0]
		m.kind.NumberValue, m.value.Kind = n.Float(), &m.kind
		return &m.value
	case tree.Bool:
		m := &w.bools.take(1)[0]
		m.kind.BoolValue, m.value.Kind = n.Bool(), &m.kind
		return &m.value
	case tree.Null:
		m := &w.bools.take(1)[0]
		m.null.NullValue, m.value.Kind = structpb.NullValue(n.NullEnum()), &m.null
		return &m.value
	case tree.List:
		m := &w.lists.take(1)[0]
		m.list.Values, m.kind.ListValue, m.value.Kind = w.items.take(n.Len()), &m.list, &m.kind
		for i, item := range n.Items() {
			m.list.Values[i] = w.value(item)
		}
		return &m.value
	}
	m := &w.maps.take(1)[0]
	fields := make(map[string]*structpb.Value, n.Len())
	m.fields.Fields, m.kind.StructValue, m.value.Kind = fields, &m.fields, &m.kind
	for _, e := range n.Entries() {
		fields[e.Key()] = w.value(e.Value)
	}
	return &m.value
}
