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

// slab counts first, and then hands out what it has allocated, from the end.
type slab[T any] struct {
	left int
	all  []T
}

func (s *slab[T]) allocate() {
	if s.left > 0 {
		s.all = make([]T, s.left)
	}
}

func (s *slab[T]) next() *T {
	s.left--
	return &s.all[s.left]
}

func (s *slab[T]) take(n int) []T {
	s.left -= n
	return s.all[s.left : s.left+n : s.left+n]
}

func writeStruct(n tree.Node) *structpb.Struct { return writeValue(n).GetStructValue() }

func writeValue(n tree.Node) *structpb.Value {
	var w structWriter
	w.count(n)
	w.texts.allocate()
	w.numbers.allocate()
	w.bools.allocate()
	w.lists.allocate()
	w.maps.allocate()
	w.items.allocate()
	return w.value(n)
}

func (w *structWriter) count(n tree.Node) {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		w.texts.left++
	case tree.Number:
		w.numbers.left++
	case tree.Bool, tree.Null:
		w.bools.left++
	case tree.List:
		w.lists.left++
		w.items.left += n.Len()
		for _, item := range n.Items() {
			w.count(item)
		}
	default:
		w.maps.left++
		for _, e := range n.Entries() {
			if e.Value.Tag() == tree.String {
				w.texts.left++
			} else {
				w.count(e.Value)
			}
		}
	}
}

func (w *structWriter) value(n tree.Node) *structpb.Value {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		m := w.texts.next()
		m.kind.StringValue, m.value.Kind = n.Raw(), &m.kind
		return &m.value
	case tree.Number:
		m := w.numbers.next()
		m.kind.NumberValue, m.value.Kind = n.Float(), &m.kind
		return &m.value
	case tree.Bool:
		m := w.bools.next()
		m.kind.BoolValue, m.value.Kind = n.Bool(), &m.kind
		return &m.value
	case tree.Null:
		m := w.bools.next()
		m.null.NullValue, m.value.Kind = structpb.NullValue(n.NullEnum()), &m.null
		return &m.value
	case tree.List:
		m := w.lists.next()
		m.list.Values, m.kind.ListValue, m.value.Kind = w.items.take(n.Len()), &m.list, &m.kind
		for i, item := range n.Items() {
			m.list.Values[i] = w.value(item)
		}
		return &m.value
	}
	m := w.maps.next()
	fields := make(map[string]*structpb.Value, n.Len())
	m.fields.Fields, m.kind.StructValue, m.value.Kind = fields, &m.fields, &m.kind
	for _, e := range n.Entries() {
		fields[e.Key()] = w.value(e.Value)
	}
	return &m.value
}
