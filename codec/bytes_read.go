package codec

import (
	"fmt"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/wire"
)

// bytesReader turns a serialized Struct into a tree. It follows proto.Unmarshal:
// fields come in any order, unknown ones are skipped, the last of equal keys
// wins, and a message that is repeated is merged.
type bytesReader struct {
	*tree.Builder
	settings *settings.Settings
	wire.Reader
	// tooDeep is set if the depth limit was passed before any other fault.
	tooDeep *Error
}

func readBytes(input []byte, s *settings.Settings) (tree.Node, error) {
	if len(input) > s.MaxSize {
		return tree.Node{}, tooLarge(s)
	}
	r := bytesReader{Builder: tree.NewBuilder(len(input)/28 + min(len(input)/16, 64)), settings: s, Reader: wire.NewReader(input)}
	defer r.Release()
	r.entries(0, len(input), 1)
	switch {
	case r.tooDeep != nil:
		return tree.Node{}, r.tooDeep
	case r.Problem != "":
		return tree.Node{}, &Error{Err: ErrSyntax, Detail: fmt.Sprintf("not a protobuf Struct: %s at byte %d", r.Problem, r.ProblemAt)}
	}
	n, _ := r.Map(0)
	return tree.Classify(n), nil
}

func (r *bytesReader) enter(level int) bool {
	if level > r.settings.MaxDepth && r.Problem == "" {
		r.tooDeep = tooDeep(r.settings)
		r.Problem = r.tooDeep.Detail
	}
	return r.Problem == ""
}

// entries pushes the entries of a Struct.
func (r *bytesReader) entries(at, end, level int) {
	for r.enter(level) && at < end {
		if size, keyEnd := wire.ShortEntry(r.Text[at:end]); size > 0 {
			r.PushEntry(r.String(at+4, at+keyEnd), tree.FromWire(r.String(at+keyEnd+4, at+size)))
			at += size
			continue
		}
		tag, start, next := r.Field(at, end)
		if at = next; tag == wire.TagElement {
			r.entry(start, next, level)
		}
	}
}

func (r *bytesReader) entry(at, end, level int) {
	var key string
	value := openValue{mark: r.Mark()}
	for at < end {
		tag, start, next := r.Field(at, end)
		switch at = next; tag {
		case wire.TagKey:
			key = r.String(start, next)
		case wire.TagValue:
			r.merge(&value, start, next, level)
		}
	}
	if level == 1 && r.tooDeep != nil {
		r.tooDeep.Path = Path{}.Key(key)
	}
	r.PushEntry(key, r.close(&value))
}

// items pushes the items of a ListValue.
func (r *bytesReader) items(at, end, level int) {
	for r.enter(level) && at < end {
		tag, start, next := r.Field(at, end)
		switch size := next - at; {
		case size >= 4 && size < 0x80 && wire.IsShortString(r.Text[at:next], wire.TagElement):
			r.Push(tree.FromWire(r.String(at+4, next)))
		case tag == wire.TagElement:
			value := openValue{mark: r.Mark()}
			r.merge(&value, start, next, level)
			r.Push(r.close(&value))
		}
		at = next
	}
}

// openValue is a Value message to which later fields may still add. The children
// of a list or map wait in the builder, from mark on.
type openValue struct {
	tag    uint64
	mark   int
	scalar tree.Node
}

func (r *bytesReader) merge(v *openValue, at, end, level int) {
	for at < end {
		tag, start, next := r.Field(at, end)
		switch at = next; tag {
		case wire.TagString:
			v.scalar = tree.FromWire(r.String(start, next))
		case wire.TagNumber:
			v.scalar = tree.NewNumber(r.Number(start))
		case wire.TagBool:
			v.scalar = tree.NewBool(r.Varint(start, next) != 0)
		case wire.TagNull:
			v.scalar = tree.NewNull(int32(r.Varint(start, next)))
		case wire.TagStruct, wire.TagList:
		default:
			continue
		}
		if v.tag != tag && v.tag >= wire.TagStruct {
			r.Drop(v.mark)
		}
		switch v.tag = tag; tag {
		case wire.TagStruct:
			r.entries(start, next, level+1)
		case wire.TagList:
			r.items(start, next, level+1)
		}
	}
}

func (r *bytesReader) close(v *openValue) tree.Node {
	switch v.tag {
	case wire.TagStruct:
		n, _ := r.Map(v.mark)
		return tree.Classify(n)
	case wire.TagList:
		return r.List(v.mark)
	}
	return v.scalar
}
