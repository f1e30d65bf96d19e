package form

import (
	"bytes"
	"io"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// protobufStruct is the bytes of a Struct, or of a ReadResourceResponse around one.
var protobufStruct = Form{
	Name:   "a protobuf Struct",
	Traits: Binary,
	// These are the tags of an entry and of its value. JSON may start with the first, which
	// is a newline, but never holds the second.
	detect: func(p *probe) bool {
		return bytes.HasPrefix(p.head, []byte{0x0a}) && bytes.IndexByte(p.head, 0x12) >= 0
	},
	newReader: func(f *File, _ *probe) reader { return protobufReader{f} },
	Rewrite:   rewriteProtobuf,
}

type protobufReader struct{ file *File }

func (p protobufReader) split(_ io.Reader, emit func(*Record) error) error {
	whole, err := readWhole(p.file.File, pvjson.MaxPieceSize)
	if err != nil {
		return err
	}
	return emit(&Record{Owner: OfNobody, Piece: whole, findLines: func(*lineTree) {}})
}

func (protobufReader) decode(r *Record) (err error) {
	// Every item and every entry starts with this tag.
	if bytes.Count(r.Piece.Text, []byte{0x0a}) > maxValues {
		return errTooManyValues
	}
	_, properties := splitResponse(r.Piece.Text)
	r.Value, err = codec.DecodeBytes[codec.Value](properties, codec.Lenient())
	return err
}

func (protobufReader) describe(r *Record) { r.addWhole(Other) }

// splitResponse returns the URN and the properties of a ReadResourceResponse. Any other
// protobuf has no URN, and is all properties.
func splitResponse(wire []byte) (urn string, properties []byte) {
	if len(wire) == 0 {
		return "", wire
	}
	urn, size := protowire.ConsumeString(wire[1:])
	if size < 0 || !strings.HasPrefix(urn, "urn:pulumi:") || !bytes.HasPrefix(wire[1+size:], []byte{0x12}) {
		return "", wire
	}
	if properties, size := protowire.ConsumeBytes(wire[2+size:]); size >= 0 {
		return urn, properties
	}
	return "", wire
}

func rewriteProtobuf(r *Record, edit Editor) ([]byte, error) {
	properties, err := codec.EncodeBytes(edit.Value(nil, r.Value))
	urn, _ := splitResponse(r.Piece.Text)
	if urn == "" {
		return properties, err
	}
	response := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), edit.Text([]string{"urn"}, urn))
	return protowire.AppendBytes(protowire.AppendTag(response, 2, protowire.BytesType), properties), err
}
