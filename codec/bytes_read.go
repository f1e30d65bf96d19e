package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// bytesReader turns a serialized Struct into a tree. It follows proto.Unmarshal:
// fields come in any order, unknown ones are skipped, the last of equal keys
// wins, and a message that is repeated is merged.
type bytesReader struct {
	*tree.Builder
	settings *settings.Settings
	input    []byte
	// text is the one copy of the input, from which all strings are sliced.
	text string
	// asciiEnd is where the ASCII ends that runs on from the last string read.
	asciiEnd int
	err      *Error
}

func readBytes(input []byte, s *settings.Settings) (tree.Node, error) {
	if len(input) > s.MaxSize {
		return tree.Node{}, tooLarge(s)
	}
	r := bytesReader{Builder: tree.NewBuilder(len(input)/28 + min(len(input)/16, 64)), settings: s, input: input, text: string(input)}
	defer r.Release()
	r.entries(0, len(input), 1)
	if r.err != nil {
		return tree.Node{}, r.err
	}
	n, _ := r.Map(0)
	return tree.Classify(n), nil
}

func (r *bytesReader) fail(at int, problem string) {
	if r.err == nil {
		r.err = &Error{Err: ErrSyntax, Detail: fmt.Sprintf("not a protobuf Struct: %s at byte %d", problem, at)}
	}
}

// field reads the field at a place before end. Its contents run from start to
// next. After a fault the tag is 0 and next is end.
func (r *bytesReader) field(at, end int) (tag uint64, start, next int) {
	// Nearly every field has a one-byte tag, and a length of one or two bytes.
	if b := r.text[at:end]; len(b) > 2 && b[0]&0x87 == byte(protowire.BytesType) && b[0] >= 8 {
		start, next = at+2, at+2+int(b[1])
		if b[1] >= 0x80 {
			start, next = at+3, at+3+int(b[1]&0x7f)+int(b[2])<<7
		}
		if next <= end && b[1]&b[2] < 0x80 {
			return uint64(b[0]), start, next
		}
	} else if len(b) == 9 && b[0] == tagNumber || len(b) == 2 && b[0] == tagBool && b[1] < 0x80 {
		return uint64(b[0]), at + 1, end
	}
	return r.anyField(at, end)
}

func (r *bytesReader) anyField(at, end int) (tag uint64, start, next int) {
	number, wireType, tagSize := protowire.ConsumeTag(r.input[at:end])
	if tagSize < 0 || number > protowire.MaxValidNumber {
		r.fail(at, "a bad field number")
		return 0, end, end
	}
	start = at + tagSize
	var size, prefix int
	if wireType == protowire.BytesType {
		var contents []byte
		contents, size = protowire.ConsumeBytes(r.input[start:end])
		prefix = size - len(contents)
	} else {
		size = protowire.ConsumeFieldValue(number, wireType, r.input[start:end])
	}
	if size < 0 {
		r.fail(at, "a truncated or invalid field")
		return 0, end, end
	}
	return protowire.EncodeTag(number, wireType), start + prefix, start + size
}

func (r *bytesReader) string(start, end int) string {
	if end > r.asciiEnd {
		r.checkUTF8(start, end)
	}
	return r.text[start:end]
}

// checkUTF8 looks ahead past the string, because tags and short lengths are ASCII
// too, so one scan clears many strings.
func (r *bytesReader) checkUTF8(start, end int) {
	r.asciiEnd = start + tree.ASCIIPrefix(r.text[start:])
	if end > r.asciiEnd && !utf8.ValidString(r.text[r.asciiEnd:end]) {
		r.fail(start, "a string that is not UTF-8")
	}
}

func (r *bytesReader) enter(level int) bool {
	if level > r.settings.MaxDepth && r.err == nil {
		r.err = tooDeep(r.settings)
	}
	return r.err == nil
}

// entries pushes the entries of a Struct.
func (r *bytesReader) entries(at, end, level int) {
	for r.enter(level) && at < end {
		if size := r.shortEntry(at, end); size > 0 {
			at += size
			continue
		}
		tag, start, next := r.field(at, end)
		if at = next; tag == tagElement {
			r.entry(start, next, level)
		}
	}
}

// shortEntry pushes the commonest entry, a key and then a string in under 128 bytes,
// and returns its size. For any other it returns 0.
func (r *bytesReader) shortEntry(at, end int) int {
	b := r.text[at:end]
	if len(b) < 8 || b[0] != tagElement || b[2] != tagKey {
		return 0
	}
	size, keyEnd := 2+int(b[1]), 4+int(b[3])
	if b[1] >= 0x80 || size > len(b) || keyEnd+4 > size || !isShortString(b[keyEnd:size], tagValue) {
		return 0
	}
	r.PushEntry(r.string(at+4, at+keyEnd), tree.FromWire(r.string(at+keyEnd+4, at+size)))
	return size
}

// isShortString reports whether b, of 4 to 129 bytes, is one field that holds a Value
// with nothing but a string.
func isShortString(b string, tag byte) bool {
	return b[0] == tag && int(b[1]) == len(b)-2 && b[2] == tagString && int(b[3]) == len(b)-4
}

func (r *bytesReader) entry(at, end, level int) {
	var key string
	value := openValue{mark: r.Mark()}
	for at < end {
		tag, start, next := r.field(at, end)
		switch at = next; tag {
		case tagKey:
			key = r.string(start, next)
		case tagValue:
			r.merge(&value, start, next, level)
		}
	}
	if level == 1 && r.err != nil && r.err.Err == ErrTooDeep { //nolint:errorlint // Set above, unwrapped.
		r.err.Path = Path{}.Key(key)
	}
	r.PushEntry(key, r.close(&value))
}

// items pushes the items of a ListValue.
func (r *bytesReader) items(at, end, level int) {
	for r.enter(level) && at < end {
		tag, start, next := r.field(at, end)
		switch size := next - at; {
		case size >= 4 && size < 0x80 && isShortString(r.text[at:next], tagElement):
			r.Push(tree.FromWire(r.string(at+4, next)))
		case tag == tagElement:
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
		tag, start, next := r.field(at, end)
		switch at = next; tag {
		case tagString:
			v.scalar = tree.FromWire(r.string(start, next))
		case tagNumber:
			v.scalar = tree.NewNumber(math.Float64frombits(binary.LittleEndian.Uint64(r.input[start:])))
		case tagBool:
			varint, _ := protowire.ConsumeVarint(r.input[start:next])
			v.scalar = tree.NewBool(varint != 0)
		case tagNull:
			varint, _ := protowire.ConsumeVarint(r.input[start:next])
			v.scalar = tree.NewNull(int32(varint))
		case tagStruct, tagList:
		default:
			continue
		}
		if v.tag != tag && v.tag >= tagStruct {
			r.Drop(v.mark)
		}
		switch v.tag = tag; tag {
		case tagStruct:
			r.entries(start, next, level+1)
		case tagList:
			r.items(start, next, level+1)
		}
	}
}

func (r *bytesReader) close(v *openValue) tree.Node {
	switch v.tag {
	case tagStruct:
		n, _ := r.Map(v.mark)
		return tree.Classify(n)
	case tagList:
		return r.List(v.mark)
	}
	return v.scalar
}
