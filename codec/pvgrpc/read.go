package pvgrpc

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/wire"
)

// maxDepth is how many lists and maps deep this package goes. Protobuf's own limit is higher,
// and decides about the rest.
const maxDepth = 1000

const unusual = "an unusual spelling"

// reader reads Structs in two passes. The first counts the messages, and checks that each is
// spelled as every writer spells it: an entry is a key and then a Value, and a Value has
// exactly one field. The second builds them, and has only the text left to check.
type reader struct {
	wire.Reader
	messages wire.Messages
	// lengths holds the length of each list and map, in the order in which they start.
	lengths []int32
}

func (r *reader) startContainer(at, level int) (index int) {
	if level > maxDepth {
		r.Fail(at, unusual)
	}
	r.lengths = append(r.lengths, 0)
	return len(r.lengths) - 1
}

func (r *reader) countFields(at, end, level int) {
	index, length := r.startContainer(at, level), int32(0)
	for ; at < end && r.Problem == ""; length++ {
		if size, _ := wire.ShortEntry(r.Text[at:end]); size > 0 {
			r.messages.Texts.Count++
			at += size
			continue
		}
		_, _, valueStart, next := r.entry(at, end)
		r.countValue(valueStart, next, level)
		at = next
	}
	r.messages.Maps.Count++
	r.lengths[index] = length
}

// entry returns where an entry's key and Value are. The Value runs to the end of the entry.
func (r *reader) entry(at, end int) (keyStart, keyEnd, valueStart, next int) {
	entryTag, start, next := r.Field(at, end)
	keyTag, keyStart, keyEnd := r.Field(start, next)
	valueTag, valueStart, valueEnd := r.Field(keyEnd, next)
	if entryTag != wire.TagElement || keyTag != wire.TagKey || valueTag != wire.TagValue || valueEnd != next {
		r.Fail(at, unusual)
	}
	return keyStart, keyEnd, valueStart, next
}

func (r *reader) countItems(at, end, level int) {
	index, length := r.startContainer(at, level), int32(0)
	for ; at < end && r.Problem == ""; length++ {
		tag, start, next := r.Field(at, end)
		if tag != wire.TagElement {
			r.Fail(at, unusual)
		}
		r.countValue(start, next, level)
		at = next
	}
	r.messages.Lists.Count++
	r.messages.Items.Count += int(length)
	r.lengths[index] = length
}

func (r *reader) countValue(at, end, level int) {
	switch tag, start, next := r.Field(at, end); {
	case next != end:
		r.Fail(at, unusual)
	case tag == wire.TagString:
		r.messages.Texts.Count++
	case tag == wire.TagStruct:
		r.countFields(start, next, level+1)
	case tag == wire.TagList:
		r.countItems(start, next, level+1)
	case tag == wire.TagNumber:
		r.messages.Numbers.Count++
	case tag == wire.TagBool, tag == wire.TagNull:
		r.messages.Bools.Count++
	default:
		r.Fail(at, unusual)
	}
}

func (r *reader) nextLength() int {
	length := r.lengths[0]
	r.lengths = r.lengths[1:]
	return int(length)
}

func (r *reader) fields(at, end int) *structpb.Value {
	length := r.nextLength()
	// As from protobuf, an empty Struct has a nil map.
	if length == 0 {
		return r.messages.Map(nil)
	}
	fields := make(map[string]*structpb.Value, length)
	for at < end {
		if size, keyEnd := wire.ShortEntry(r.Text[at:end]); size > 0 {
			key := r.String(at+4, at+keyEnd)
			fields[key] = r.messages.Text(r.String(at+keyEnd+4, at+size))
			at += size
			continue
		}
		keyStart, keyEnd, valueStart, next := r.entry(at, end)
		key := r.String(keyStart, keyEnd)
		fields[key], at = r.value(valueStart, next), next
	}
	return r.messages.Map(fields)
}

func (r *reader) value(at, end int) *structpb.Value {
	tag, start, _ := r.Field(at, end)
	switch tag {
	case wire.TagString:
		return r.messages.Text(r.String(start, end))
	case wire.TagStruct:
		return r.fields(start, end)
	case wire.TagNumber:
		return r.messages.Number(r.Number(start))
	case wire.TagBool:
		return r.messages.Bool(r.Varint(start, end) != 0)
	case wire.TagNull:
		return r.messages.Null(int32(r.Varint(start, end)))
	}
	list, items := r.messages.List(r.nextLength())
	for i := range items {
		_, itemStart, next := r.Field(start, end)
		items[i], start = r.value(itemStart, next), next
	}
	return list
}
