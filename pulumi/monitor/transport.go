package monitor

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pvwire/pvwire/codec"
)

// withBag is a message whose one Struct field stands beside it as a Value. On the wire
// it is the ordinary message, but no Struct is ever built.
type withBag struct {
	message proto.Message
	field   protoreflect.Name
	bag     codec.Value
}

func (m *withBag) number() protowire.Number {
	return m.message.ProtoReflect().Descriptor().Fields().ByName(m.field).Number()
}

// exchange makes one call. A response with no field is an ordinary message.
func (c *Client) exchange(ctx context.Context, method string, request, response *withBag) error {
	// The codec only moves bytes, since gRPC would reduce our errors to their text.
	sent, err := request.marshal(c.opts)
	if err != nil {
		return err
	}
	var received []byte
	if err := c.conn.Invoke(ctx, method, sent, &received, grpc.ForceCodec(rawCodec{})); err != nil {
		return err
	}
	return response.unmarshal(received, c.opts)
}

func (m *withBag) marshal(opts []codec.Option) ([]byte, error) {
	bag, err := codec.EncodeBytes(m.bag, opts...)
	if err != nil {
		return nil, err
	}
	b := make([]byte, 0, proto.Size(m.message)+protowire.SizeTag(m.number())+protowire.SizeBytes(len(bag)))
	b = protowire.AppendBytes(protowire.AppendTag(b, m.number(), protowire.BytesType), bag)
	return proto.MarshalOptions{UseCachedSize: true}.MarshalAppend(b, m.message)
}

func (m *withBag) unmarshal(b []byte, opts []codec.Option) (err error) {
	if m.field == "" {
		return proto.Unmarshal(b, m.message)
	}
	var bag, rest []byte
	for wanted := m.number(); len(b) > 0; {
		number, wireType, size := protowire.ConsumeField(b)
		if size < 0 {
			return errors.New("the answer is not a protobuf message")
		}
		if number == wanted && wireType == protowire.BytesType {
			_, _, tagSize := protowire.ConsumeTag(b)
			part, _ := protowire.ConsumeBytes(b[tagSize:])
			// Protobuf merges a message that is repeated, which is to join its bytes.
			if bag == nil {
				bag = slices.Clip(part)
			} else {
				bag = append(bag, part...)
			}
		} else {
			rest = append(rest, b[:size]...)
		}
		b = b[size:]
	}
	if m.bag, err = codec.DecodeBytes[codec.Value](bag, opts...); err != nil {
		return err
	}
	return proto.Unmarshal(rest, m.message)
}

// rawCodec sends a []byte, and receives into a *[]byte.
type rawCodec struct{}

func (rawCodec) Name() string                        { return "proto" }
func (rawCodec) Marshal(message any) ([]byte, error) { return message.([]byte), nil }

func (rawCodec) Unmarshal(b []byte, message any) error {
	*message.(*[]byte) = b
	return nil
}
