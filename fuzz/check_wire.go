package fuzz

import (
	"bytes"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
)

// CheckStruct checks the laws on any Struct that protobuf can serialize. The Struct
// and bytes paths must give the same verdict every time, and leave their input
// alone. What they accept, strictly or leniently, must encode to the same bytes.
func CheckStruct(t rapid.TB, s *structpb.Struct) {
	t.Helper()
	before := marshal(t, s)
	want := proto.CloneOf(s)
	fillEmptyKinds(structpb.NewStructValue(want))
	for _, opts := range [][]codec.Option{nil, {codec.Lenient()}} {
		fromStruct, structErr := codec.Decode[codec.Value](s, opts...)
		_, againErr := codec.Decode[codec.Value](s, opts...)
		fromBytes, bytesErr := codec.DecodeBytes[codec.Value](before, opts...)
		if fmt.Sprint(structErr) != fmt.Sprint(againErr) || fmt.Sprint(structErr) != fmt.Sprint(bytesErr) {
			t.Fatalf("the verdicts differ:\n%v\n%v\n%v", structErr, againErr, bytesErr)
		}
		if structErr != nil {
			continue
		}
		for _, v := range []codec.Value{fromStruct, fromBytes} {
			encodesTo(t, want, v)
		}
	}
	if !bytes.Equal(before, marshal(t, s)) {
		t.Fatalf("decoding changed its argument")
	}
}

// CheckBytes checks that codec.DecodeBytes gives the same verdict on any bytes as
// proto.Unmarshal, and the same value.
func CheckBytes(t rapid.TB, wire []byte) {
	t.Helper()
	var s structpb.Struct
	theirErr := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(wire, &s)
	v, ourErr := codec.DecodeBytes[codec.Value](wire, codec.Lenient())
	if errors.Is(ourErr, codec.ErrTooDeep) {
		return
	}
	if (theirErr != nil) != errors.Is(ourErr, codec.ErrSyntax) {
		t.Fatalf("the verdicts differ:\nprotobuf: %v\npvwire: %v", theirErr, ourErr)
	}
	if theirErr != nil {
		return
	}
	CheckStruct(t, &s)
	if _, err := codec.Decode[codec.Value](&s, codec.Lenient()); (err == nil) != (ourErr == nil) {
		t.Fatalf("the verdicts differ:\nStruct: %v\nbytes: %v", err, ourErr)
	}
	if ourErr == nil {
		fillEmptyKinds(structpb.NewStructValue(&s))
		encodesTo(t, &s, v)
	}
}

func encodesTo(t rapid.TB, want *structpb.Struct, v codec.Value) {
	t.Helper()
	s, err := codec.Encode(v)
	must(t, err)
	sameMessage(t, "Encode", want, s)
	wire, err := codec.EncodeBytes(v)
	must(t, err)
	if !bytes.Equal(marshal(t, want), wire) {
		t.Fatalf("EncodeBytes differs from proto.Marshal:\n%x\n%x", marshal(t, want), wire)
	}
}

// fillEmptyKinds makes each Value with no kind a null, as decoding does.
func fillEmptyKinds(v *structpb.Value) {
	if v.GetKind() == nil {
		v.Kind = &structpb.Value_NullValue{}
	}
	for _, item := range v.GetListValue().GetValues() {
		fillEmptyKinds(item)
	}
	for _, field := range v.GetStructValue().GetFields() {
		fillEmptyKinds(field)
	}
}

func marshal(t rapid.TB, m proto.Message) []byte {
	t.Helper()
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	must(t, err)
	return wire
}

func sameMessage(t rapid.TB, step string, want, got proto.Message) {
	t.Helper()
	if !bytes.Equal(marshal(t, want), marshal(t, got)) {
		t.Fatalf("%s changed the message:\n%v\n%v", step, want, got)
	}
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}
