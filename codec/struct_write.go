package codec

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/wire"
)

// structWriter turns a tree into structpb messages. It counts them first, and
// makes one allocation for all those of a kind.
type structWriter struct{ wire.Messages }

func writeStruct(n tree.Node) *structpb.Struct { return writeValue(n).GetStructValue() }

func writeValue(n tree.Node) *structpb.Value {
	var w structWriter
	w.count(n)
	w.Allocate()
	return w.value(n)
}

func (w *structWriter) count(n tree.Node) {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		w.Texts.Count++
	case tree.Number:
		w.Numbers.Count++
	case tree.Bool, tree.Null:
		w.Bools.Count++
	case tree.List:
		w.Lists.Count++
		w.Items.Count += n.Len()
		for _, item := range n.Items() {
			w.count(item)
		}
	default:
		w.Maps.Count++
		for _, e := range n.Entries() {
			if e.Value.Tag() == tree.String {
				w.Texts.Count++
			} else {
				w.count(e.Value)
			}
		}
	}
}

func (w *structWriter) value(n tree.Node) *structpb.Value {
	switch n.Tag() {
	case tree.String, tree.Unknown:
		return w.Text(n.Raw())
	case tree.Number:
		return w.Number(n.Float())
	case tree.Bool:
		return w.Bool(n.Bool())
	case tree.Null:
		return w.Null(n.NullEnum())
	case tree.List:
		list, items := w.List(n.Len())
		for i, item := range n.Items() {
			items[i] = w.value(item)
		}
		return list
	}
	fields := make(map[string]*structpb.Value, n.Len())
	for _, e := range n.Entries() {
		fields[e.Key()] = w.value(e.Value)
	}
	return w.Map(fields)
}
