package codec

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

var (
	badKey    = tree.NewInvalid(&tree.Reason{Cause: ErrMalformed, Detail: "a map key is not UTF-8"})
	badString = tree.NewInvalid(&tree.Reason{Cause: ErrMalformed, Detail: "a protobuf string is not UTF-8"})
)

// structReader turns structpb messages into a tree. It records a fault as a node, to be
// found afterwards, so that Go's random map order cannot change which error is reported.
type structReader struct {
	*tree.Builder
	settings *settings.Settings
	// room is what is left of the size limit.
	room int
	// overLimit ends the reading, because messages in memory can form cycles.
	overLimit *Error
	// inKeyOrder is set when a limit was passed and the message is read again, this time in a
	// fixed order, so that the error is the same every time.
	inKeyOrder bool
	shared     sharedParts[proto.Message]
}

func readStruct(s *structpb.Struct, set *settings.Settings) (tree.Node, error) {
	return readMessage(set, len(s.GetFields()), func(r *structReader) tree.Node { return r.fields(s, 1) })
}

func readValue(v *structpb.Value, set *settings.Settings) (tree.Node, error) {
	return readMessage(set, 0, func(r *structReader) tree.Node { return r.value(v, 0) })
}

func readMessage(set *settings.Settings, properties int, read func(*structReader) tree.Node) (tree.Node, error) {
	b := tree.NewBuilder(min(5*properties, 256))
	defer b.Release()
	r := structReader{Builder: b, settings: set, room: set.MaxSize}
	n := read(&r)
	if r.overLimit == nil {
		return n, nil
	}
	r = structReader{Builder: b, settings: set, room: set.MaxSize, inKeyOrder: true}
	read(&r)
	return tree.Node{}, r.overLimit
}

func (r *structReader) enter(children, level int) bool {
	r.room -= leastValueSize * children
	switch {
	case r.overLimit != nil:
	case level > r.settings.MaxDepth:
		r.overLimit = tooDeep(r.settings)
	case r.room < 0:
		r.overLimit = tooLarge(r.settings)
	}
	return r.overLimit == nil
}

// spend counts text against the size limit, before any time is spent on it.
func (r *structReader) spend(text string) bool {
	r.room -= len(text)
	return r.room >= 0 || r.enter(0, 0)
}

func (r *structReader) value(v *structpb.Value, level int) tree.Node {
	switch kind := v.GetKind().(type) {
	case *structpb.Value_StringValue:
		if kind == nil || !r.spend(kind.StringValue) {
			break
		}
		if !tree.ValidUTF8(kind.StringValue) {
			return badString
		}
		return tree.FromWire(kind.StringValue)
	case *structpb.Value_StructValue:
		if kind != nil && r.settings.MaxSize-r.room > shareAfter {
			return r.once(kind.StructValue, level, func() tree.Node { return r.fields(kind.StructValue, level+1) })
		} else if kind != nil {
			return r.fields(kind.StructValue, level+1)
		}
	case *structpb.Value_NumberValue:
		if kind != nil {
			return tree.NewNumber(kind.NumberValue)
		}
	case *structpb.Value_BoolValue:
		if kind != nil {
			return tree.NewBool(kind.BoolValue)
		}
	case *structpb.Value_ListValue:
		if kind != nil && r.settings.MaxSize-r.room > shareAfter {
			return r.once(kind.ListValue, level, func() tree.Node { return r.items(kind.ListValue.GetValues(), level+1) })
		} else if kind != nil {
			return r.items(kind.ListValue.GetValues(), level+1)
		}
	case *structpb.Value_NullValue:
		if kind != nil {
			return tree.NewNull(int32(kind.NullValue))
		}
	}
	return tree.Node{}
}

// once reads a list or map, unless it has read that very message before.
func (r *structReader) once(message proto.Message, level int, read func() tree.Node) tree.Node {
	if part, found := r.shared.find(message, level); found {
		r.room -= min(part.cost, max(r.room, 0)+1)
		r.enter(0, 0)
		return part.node
	}
	before := r.room
	n := read()
	r.shared.remember(message, sharedPart{node: n, cost: before - r.room, level: level})
	return n
}

func (r *structReader) items(values []*structpb.Value, level int) tree.Node {
	if !r.enter(len(values), level) {
		return tree.Node{}
	}
	list := r.DraftList(len(values))
	for i, v := range values {
		list.Items()[i] = r.value(v, level)
	}
	return list.List()
}

func (r *structReader) fields(s *structpb.Struct, level int) tree.Node {
	fields := s.GetFields()
	if !r.enter(len(fields), level) {
		return tree.Node{}
	}
	if r.inKeyOrder {
		r.findLimit(fields, level)
		return tree.Node{}
	}
	if len(fields) <= tree.MaxFewKeys {
		return r.fewFields(fields, level)
	}
	mark, keysValid := r.Mark(), true
	for key, v := range fields {
		if !r.spend(key) {
			break
		}
		keysValid = keysValid && tree.ValidUTF8(key)
		r.PushEntry(key, r.value(v, level))
	}
	n, _ := r.Map(mark)
	if !keysValid {
		return badKey
	}
	return tree.Classify(n)
}

// fewFields sorts before it reads, so that each entry is written once.
func (r *structReader) fewFields(fields map[string]*structpb.Value, level int) tree.Node {
	var keys tree.FewKeys
	var values [tree.MaxFewKeys]*structpb.Value
	count := 0
	for key, v := range fields {
		if !r.spend(key) {
			return tree.Node{}
		}
		keys.Add(count, key)
		values[count] = v
		// The iterator is slow to find that nothing is left.
		if count++; count == len(fields) {
			break
		}
	}
	draft := r.DraftMap(count)
	entries := draft.Entries()
	for place := range entries {
		i, key := keys.Sorted(place)
		entries[place] = tree.NewEntry(key, r.value(values[i], level))
	}
	if keys.NotUTF8 {
		return badKey
	}
	return tree.Classify(draft.Map(count))
}

func (r *structReader) findLimit(fields map[string]*structpb.Value, level int) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if r.spend(key) {
			r.value(fields[key], level)
		}
		if r.overLimit != nil {
			if level == 1 && r.room >= 0 && fields[sig.Key] == nil {
				r.overLimit.Path = Path{}.Key(key)
			}
			return
		}
	}
}
