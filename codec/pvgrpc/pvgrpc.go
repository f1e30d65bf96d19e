// Package pvgrpc is a faster gRPC codec for messages that hold protobuf Structs, as
// Pulumi's do. It needs no change to a .proto file, a stub or a handler:
//
//	server := grpc.NewServer(grpc.ForceServerCodec(pvgrpc.Codec{}))
//	conn, err := grpc.NewClient(address, grpc.WithDefaultCallOptions(grpc.ForceCodec(pvgrpc.Codec{})))
//
// It does not import gRPC.
package pvgrpc

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/wire"
)

// Codec is a gRPC codec that accepts, refuses and produces what protobuf's own does. It reads
// and writes a message's singular Struct fields itself, as real structpb.Structs, and leaves
// to protobuf all other fields and any Struct that is not spelled in the usual way.
//
// The Structs of one message share their memory, so any part of them, or any string from
// them, keeps the whole alive. proto.Clone and strings.Clone detach what is to outlive it.
type Codec struct{}

// Name returns "proto", so that the peer needs no change.
func (Codec) Name() string { return "proto" }

// Marshal serializes a protobuf message.
func (Codec) Marshal(message any) ([]byte, error) {
	m, err := asMessage(message)
	if err != nil {
		return nil, err
	}
	if serialized, ok := marshalQuickly(m.ProtoReflect()); ok {
		return serialized, nil
	}
	return proto.Marshal(m)
}

// Unmarshal replaces the contents of a protobuf message. It keeps no reference to serialized.
func (Codec) Unmarshal(serialized []byte, message any) error {
	m, err := asMessage(message)
	if err != nil {
		return err
	}
	if unmarshalQuickly(serialized, m.ProtoReflect()) {
		return nil
	}
	return proto.Unmarshal(serialized, m)
}

func asMessage(message any) (proto.Message, error) {
	switch m := message.(type) {
	case proto.Message:
		return m, nil
	case protoadapt.MessageV1:
		return protoadapt.MessageV2Of(m), nil
	}
	return nil, fmt.Errorf("pvgrpc: %T is not a protobuf message", message)
}

// messageType tells apart the generated and the dynamic messages of one descriptor.
type messageType struct {
	descriptor protoreflect.MessageDescriptor
	goType     reflect.Type
}

var structFieldsByType sync.Map // from messageType to []protoreflect.FieldDescriptor

// structFields returns the fields that this package reads and writes itself.
func structFields(m protoreflect.Message) []protoreflect.FieldDescriptor {
	key := messageType{m.Descriptor(), reflect.TypeOf(m.Interface())}
	if fields, found := structFieldsByType.Load(key); found {
		return fields.([]protoreflect.FieldDescriptor)
	}
	var fields []protoreflect.FieldDescriptor
	for i := range key.descriptor.Fields().Len() {
		field := key.descriptor.Fields().Get(i)
		if field.Kind() != protoreflect.MessageKind || field.Cardinality() != protoreflect.Optional || field.ContainingOneof() != nil && !field.ContainingOneof().IsSynthetic() {
			continue
		}
		if _, isStruct := m.NewField(field).Message().Interface().(*structpb.Struct); isStruct {
			fields = append(fields, field)
		}
	}
	structFieldsByType.Store(key, fields)
	return fields
}

// marshalQuickly reports false if anything is unusual, so that protobuf decides.
func marshalQuickly(m protoreflect.Message) ([]byte, bool) {
	fields := structFields(m)
	if !slices.ContainsFunc(fields, m.Has) {
		return nil, false
	}
	w := newWriter()
	defer w.release()
	// The message may be in use elsewhere, so its other fields are copied rather than these cleared.
	rest := m.New()
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if slices.Contains(fields, field) {
			w.structField(field.Number(), value.Message().Interface().(*structpb.Struct))
		} else {
			rest.Set(field, value)
		}
		return true
	})
	if w.unusual {
		return nil, false
	}
	rest.SetUnknown(m.GetUnknown())
	written := w.written()
	serialized := append(make([]byte, 0, len(written)+proto.Size(rest.Interface())), written...)
	serialized, err := proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(serialized, rest.Interface())
	return serialized, err == nil
}

// unmarshalQuickly reports false if anything is unusual, so that protobuf decides.
func unmarshalQuickly(serialized []byte, m protoreflect.Message) bool {
	fields := structFields(m)
	if len(fields) == 0 || !m.IsValid() {
		return false
	}
	type span struct {
		field      protoreflect.FieldDescriptor
		start, end int
	}
	spans, rest := make([]span, 0, 4), make([]byte, 0, 256)
	r := reader{Reader: wire.NewReader(serialized)}
	for at := 0; at < len(serialized); {
		tag, start, next := r.Field(at, len(serialized))
		i := slices.IndexFunc(fields, func(f protoreflect.FieldDescriptor) bool {
			return protowire.EncodeTag(f.Number(), protowire.BytesType) == tag
		})
		switch {
		case i < 0:
			rest = append(rest, serialized[at:next]...)
		case slices.ContainsFunc(spans, func(s span) bool { return s.field == fields[i] }):
			return false
		default:
			spans = append(spans, span{fields[i], start, next})
			r.countFields(start, next, 1)
		}
		at = next
	}
	if r.Problem != "" || proto.Unmarshal(rest, m.Interface()) != nil {
		return false
	}
	r.messages.Allocate()
	for _, s := range spans {
		m.Set(s.field, protoreflect.ValueOfMessage(r.fields(s.start, s.end).GetStructValue().ProtoReflect()))
	}
	return r.Problem == ""
}
