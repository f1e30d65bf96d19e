package wire

import "google.golang.org/protobuf/types/known/structpb"

// Messages makes structpb messages from slabs: one allocation serves many of a kind, and
// each Value lies beside the structs that it points to.
type Messages struct {
	Texts   Slab[textMessage]
	Numbers Slab[numberMessage]
	// Bools serves for nulls too.
	Bools Slab[boolMessage]
	Lists Slab[listMessage]
	Maps  Slab[mapMessage]
	Items Slab[*structpb.Value]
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

// Slab holds the messages of one kind. They are counted first, then allocated at once,
// and then handed out from the end.
type Slab[T any] struct {
	Count int
	all   []T
}

func (s *Slab[T]) allocate() {
	if s.Count > 0 {
		s.all = make([]T, s.Count)
	}
}

func (s *Slab[T]) next() *T {
	s.Count--
	return &s.all[s.Count]
}

// Allocate makes room for as many messages as have been counted.
func (m *Messages) Allocate() {
	m.Texts.allocate()
	m.Numbers.allocate()
	m.Bools.allocate()
	m.Lists.allocate()
	m.Maps.allocate()
	m.Items.allocate()
}

// Text returns a string.
func (m *Messages) Text(s string) *structpb.Value {
	made := m.Texts.next()
	made.kind.StringValue, made.value.Kind = s, &made.kind
	return &made.value
}

// Number returns a number.
func (m *Messages) Number(f float64) *structpb.Value {
	made := m.Numbers.next()
	made.kind.NumberValue, made.value.Kind = f, &made.kind
	return &made.value
}

// Bool returns a bool.
func (m *Messages) Bool(b bool) *structpb.Value {
	made := m.Bools.next()
	made.kind.BoolValue, made.value.Kind = b, &made.kind
	return &made.value
}

// Null returns a null with any number in its enum.
func (m *Messages) Null(enum int32) *structpb.Value {
	made := m.Bools.next()
	made.null.NullValue, made.value.Kind = structpb.NullValue(enum), &made.null
	return &made.value
}

// List returns a list, and its items for the caller to fill.
func (m *Messages) List(length int) (*structpb.Value, []*structpb.Value) {
	made := m.Lists.next()
	m.Items.Count -= length
	items := m.Items.all[m.Items.Count : m.Items.Count+length : m.Items.Count+length]
	made.list.Values, made.kind.ListValue, made.value.Kind = items, &made.list, &made.kind
	return &made.value, items
}

// Map returns a map with those fields.
func (m *Messages) Map(fields map[string]*structpb.Value) *structpb.Value {
	made := m.Maps.next()
	made.fields.Fields, made.kind.StructValue, made.value.Kind = fields, &made.fields, &made.kind
	return &made.value
}
