// Package wire holds what the readers and writers of google.protobuf.Struct have in
// common: its tags, the rules of protobuf's fields, and messages made in bulk.
package wire

import (
	"encoding/binary"
	"math"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pvwire/pvwire/internal/tree"
)

// The protobuf tags of google/protobuf/struct.proto: field number<<3 | wire type.
const (
	TagElement = 1<<3 | 2 // a Struct's entry, or a ListValue's item
	TagKey     = 1<<3 | 2
	TagValue   = 2<<3 | 2

	TagNull   = 1 << 3
	TagNumber = 2<<3 | 1
	TagString = 3<<3 | 2
	TagBool   = 4 << 3
	TagStruct = 5<<3 | 2
	TagList   = 6<<3 | 2
)

// Reader reads the fields of a serialized message by their offsets. It goes on after a
// fault, so that callers need to check only once.
type Reader struct {
	Input []byte
	// Text is the one copy of the input, from which all strings are sliced.
	Text string
	// Problem is the first fault, if there is one, and ProblemAt its offset.
	Problem   string
	ProblemAt int
	// asciiEnd is where the ASCII ends that runs on from the last string read.
	asciiEnd int
}

// NewReader returns a Reader of input, which it copies.
func NewReader(input []byte) Reader { return Reader{Input: input, Text: string(input)} }

// Fail records a fault, unless there is one already.
func (r *Reader) Fail(at int, problem string) {
	if r.Problem == "" {
		r.Problem, r.ProblemAt = problem, at
	}
}

// Field reads the field at an offset before end. Its contents run from start to
// next. After a fault the tag is 0 and next is end.
func (r *Reader) Field(at, end int) (tag uint64, start, next int) {
	// Nearly every field has a one-byte tag, and a length of one or two bytes.
	if b := r.Text[at:end]; len(b) > 2 && b[0]&0x87 == byte(protowire.BytesType) && b[0] >= 8 {
		start, next = at+2, at+2+int(b[1])
		if b[1] >= 0x80 {
			start, next = at+3, at+3+int(b[1]&0x7f)+int(b[2])<<7
		}
		if next <= end && b[1]&b[2] < 0x80 {
			return uint64(b[0]), start, next
		}
	} else if len(b) == 9 && b[0] == TagNumber || len(b) == 2 && b[0] == TagBool && b[1] < 0x80 {
		return uint64(b[0]), at + 1, end
	}
	return r.anyField(at, end)
}

func (r *Reader) anyField(at, end int) (tag uint64, start, next int) {
	number, wireType, tagSize := protowire.ConsumeTag(r.Input[at:end])
	if tagSize < 0 || number > protowire.MaxValidNumber {
		r.Fail(at, "a bad field number")
		return 0, end, end
	}
	start = at + tagSize
	var size, prefix int
	if wireType == protowire.BytesType {
		var contents []byte
		contents, size = protowire.ConsumeBytes(r.Input[start:end])
		prefix = size - len(contents)
	} else {
		size = protowire.ConsumeFieldValue(number, wireType, r.Input[start:end])
	}
	if size < 0 {
		r.Fail(at, "a truncated or invalid field")
		return 0, end, end
	}
	return protowire.EncodeTag(number, wireType), start + prefix, start + size
}

// String returns the contents of a string field. Strings must be read in order.
func (r *Reader) String(start, end int) string {
	if end > r.asciiEnd {
		r.checkUTF8(start, end)
	}
	return r.Text[start:end]
}

// checkUTF8 looks ahead past the string, because tags and short lengths are ASCII
// too, so one scan clears many strings.
func (r *Reader) checkUTF8(start, end int) {
	r.asciiEnd = start + tree.ASCIIPrefix(r.Text[start:])
	if end > r.asciiEnd && !utf8.ValidString(r.Text[r.asciiEnd:end]) {
		r.Fail(start, "a string that is not UTF-8")
	}
}

// Number returns the contents of a double field.
func (r *Reader) Number(start int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.Input[start:]))
}

// Varint returns the contents of a bool or enum field.
func (r *Reader) Varint(start, end int) uint64 {
	varint, _ := protowire.ConsumeVarint(r.Input[start:end])
	return varint
}

// ShortEntry recognises the commonest entry of a Struct: a key and then a string, in under
// 128 bytes. It returns the size of the entry and where its key ends, both counted from the
// start of b. The key starts at 4, and the string at keyEnd+4. For any other entry the size is 0.
func ShortEntry(b string) (size, keyEnd int) {
	if len(b) < 8 || b[0] != TagElement || b[2] != TagKey {
		return 0, 0
	}
	size, keyEnd = 2+int(b[1]), 4+int(b[3])
	if b[1] >= 0x80 || size > len(b) || keyEnd+4 > size || !IsShortString(b[keyEnd:size], TagValue) {
		return 0, 0
	}
	return size, keyEnd
}

// IsShortString reports whether b, of 4 to 129 bytes, is one field that holds a Value
// with nothing but a string.
func IsShortString(b string, tag byte) bool {
	return b[0] == tag && int(b[1]) == len(b)-2 && b[2] == TagString && int(b[3]) == len(b)-4
}
