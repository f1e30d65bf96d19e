package codec

import (
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/cell"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// quickReader fills a Go struct straight from a Struct, with no tree for its plain
// parts. It reports no errors. At any fault it gives up, and the caller starts again
// with goReader, so that the rules and messages stand in one place. Since it may give
// up, it leaves alone the types whose decoding runs the caller's code.
type quickReader struct {
	messages structReader
	values   goReader
	// room is a lower bound on what is left of the size limit.
	room int
}

// mostOverhead is the most bytes that an item or entry takes on the wire, apart from its text.
const mostOverhead = 32

// mostQuickSize bounds what is built from a message whose shared parts make it too large.
const mostQuickSize = 64 << 20

func readQuickly[T any](s *structpb.Struct, set *settings.Settings) (result T, ok bool) {
	typ := reflect.TypeFor[T]()
	if typ == reflect.TypeFor[Value]() {
		return result, false
	}
	p := plansFor(set).of(typ)
	if _, isEnvelope := s.GetFields()[sig.Key]; p.read != shapeStruct || isEnvelope || p.callsUnmarshalers() || set.Registry != nil {
		return result, false
	}
	b := tree.NewBuilder(0)
	defer b.Release()
	q := quickReader{structReader{Builder: b, settings: set, room: set.MaxSize}, goReader{settings: set}, min(set.MaxSize, mostQuickSize)}
	draft := new(T)
	if !q.fields(s.GetFields(), reflect.ValueOf(draft).Elem(), p, 1) || q.room < 0 {
		return result, false
	}
	return *draft, true
}

func (q *quickReader) enter(children, level int) bool {
	q.room -= mostOverhead * children
	return q.room >= 0 && level <= q.messages.settings.MaxDepth
}

func (q *quickReader) fields(fields map[string]*structpb.Value, dst reflect.Value, p *plan, level int) bool {
	if p.extra != nil || !q.enter(len(fields), level) {
		return false
	}
	found := 0
	for i := range p.fields {
		f := &p.fields[i]
		v, present := fields[f.key]
		if !present {
			if q.values.requires(f) {
				return false
			}
			continue
		}
		found, q.room = found+1, q.room-len(f.key)
		target := f.toFill(dst)
		var done, ok bool
		// A field tagged secret lets secrets into all its parts, which takes the tree.
		if !f.secret {
			done, ok = q.plain(v, target, f.plan, level)
		}
		if !done {
			n, readable := q.node(v, level)
			if ok = readable; ok {
				q.values.field(n, target, f)
			}
		}
		if !ok || len(q.values.list) > 0 {
			return false
		}
	}
	return found == len(fields) || q.skipExtraKeys(fields, p, level)
}

// skipExtraKeys checks that the keys which no field takes can be ignored.
func (q *quickReader) skipExtraKeys(fields map[string]*structpb.Value, p *plan, level int) bool {
	for key, v := range fields {
		if hasField(p.fields, key) {
			continue
		}
		q.room -= len(key)
		if _, ok := q.node(v, level); !ok || tree.KeyProblem(key) != "" || q.values.settings.RefuseExtraKeys {
			return false
		}
	}
	return true
}

// node reads a part that is not plain into a tree.
func (q *quickReader) node(v *structpb.Value, level int) (tree.Node, bool) {
	n := q.messages.value(v, level)
	q.room -= int(min(n.Size(), uint64(max(q.room, 0))+1))
	return n, q.messages.overLimit == nil && !n.Has(tree.HasMalformed) && q.room >= 0
}

func (q *quickReader) text(v *structpb.Value) (string, bool) {
	kind, _ := v.GetKind().(*structpb.Value_StringValue)
	if kind == nil {
		return "", false
	}
	q.room -= len(kind.StringValue)
	return kind.StringValue, q.room >= 0 && tree.ValidUTF8(kind.StringValue) && tree.FromWire(kind.StringValue).Tag() == tree.String
}

// plain fills dst if the value has no marks and is of the kind that the Go type needs.
// Otherwise it returns false for done, and leaves dst alone.
func (q *quickReader) plain(v *structpb.Value, dst reflect.Value, p *plan, level int) (done, ok bool) {
	switch p.read {
	case shapeString:
		if text, ok := q.text(v); ok {
			dst.SetString(text)
			return true, true
		}
	case shapeInt, shapeUint, shapeFloat:
		if kind, _ := v.GetKind().(*structpb.Value_NumberValue); kind != nil {
			return true, setNumber(kind.NumberValue, dst)
		}
	case shapeBool:
		if kind, _ := v.GetKind().(*structpb.Value_BoolValue); kind != nil {
			dst.SetBool(kind.BoolValue)
			return true, true
		}
	case shapeSlice, shapeStruct, shapeMap:
		return q.container(v, dst, p, level+1)
	case shapeOutput:
		if p.scalar && q.scalarOutput(v, dst.Addr().Interface()) {
			return true, true
		}
	case shapeSecret:
		if p.elem.read == shapeString && q.secretString(v, dst, level+1) {
			return true, true
		}
	}
	return false, false
}

// secretString fills the commonest secret from its commonest spelling.
func (q *quickReader) secretString(v *structpb.Value, dst reflect.Value, level int) bool {
	kind, _ := v.GetKind().(*structpb.Value_StructValue)
	if kind == nil {
		return false
	}
	fields := kind.StructValue.GetFields()
	signature, _ := q.text(fields[sig.Key])
	text, ok := q.text(fields["value"])
	if q.room -= len(sig.Key); !ok || signature != sig.Secret || len(fields) != 2 || !q.enter(2, level) {
		return false
	}
	contents, _ := cell.Of(as[any](dst))
	contents.Fill().SetString(text)
	return true
}

func (q *quickReader) container(v *structpb.Value, dst reflect.Value, p *plan, level int) (done, ok bool) {
	if kind, _ := v.GetKind().(*structpb.Value_ListValue); kind != nil && p.read == shapeSlice {
		return true, q.items(kind.ListValue.GetValues(), dst, p, level)
	}
	kind, _ := v.GetKind().(*structpb.Value_StructValue)
	if kind == nil {
		return false, false
	}
	fields := kind.StructValue.GetFields()
	if p.read == shapeStruct && p.extra == nil {
		if _, isEnvelope := fields[sig.Key]; !isEnvelope {
			return true, q.fields(fields, dst, p, level)
		}
	}
	if !p.isStringMap() || !q.enter(len(fields), level) {
		return false, false
	}
	m := make(map[string]string, len(fields))
	for key, field := range fields {
		q.room -= len(key)
		if m[key], ok = q.text(field); !ok || tree.KeyProblem(key) != "" {
			return false, false
		}
	}
	dst.Set(reflect.ValueOf(m))
	return true, true
}

func (q *quickReader) items(values []*structpb.Value, dst reflect.Value, p *plan, level int) bool {
	if !q.enter(len(values), level) {
		return false
	}
	makeSlice(dst, len(values))
	for i, v := range values {
		done, ok := q.plain(v, dst.Index(i), p.elem, level)
		if !done {
			n, readable := q.node(v, level)
			if ok = readable; ok {
				q.values.value(n, dst.Index(i), p.elem, 0)
			}
		}
		if !ok || len(q.values.list) > 0 {
			return false
		}
	}
	return true
}
