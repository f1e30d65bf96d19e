package codec

import (
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Encode turns a struct, a map or a [Value] into a property bag. [ValueOf] says
// what each Go type becomes.
func Encode(v any, opts ...Option) (*structpb.Struct, error) {
	return outgoing(v, true, settings.Of(opts), writeStruct)
}

// EncodeValue is [Encode] for a value of any kind, such as one secret.
func EncodeValue(v any, opts ...Option) (*structpb.Value, error) {
	return outgoing(v, false, settings.Of(opts), writeValue)
}

// EncodeBytes is [Encode] and then a deterministic proto.Marshal, with no Struct
// built in between.
func EncodeBytes(v any, opts ...Option) ([]byte, error) {
	return outgoing(v, true, settings.Of(opts), writeBytes)
}

// Decode turns a property bag into a T: a struct, a map, any or a [Value]. A nil
// Struct is empty. [Value.Into] says what each Go type accepts. On an error it
// returns the zero T.
func Decode[T any](s *structpb.Struct, opts ...Option) (T, error) {
	set := settings.Of(opts)
	if result, ok := readQuickly[T](s, set); ok {
		return result, nil
	}
	n, err := readStruct(s, set)
	return incoming[T](n, err, true, set)
}

// DecodeValue is [Decode] for a value of any kind. A nil Value is null.
func DecodeValue[T any](v *structpb.Value, opts ...Option) (T, error) {
	set := settings.Of(opts)
	n, err := readValue(v, set)
	return incoming[T](n, err, false, set)
}

// DecodeBytes is proto.Unmarshal and then [Decode], with no Struct built in
// between. The strings in the result share one copy of b; see [Value.Clone].
func DecodeBytes[T any](b []byte, opts ...Option) (T, error) {
	set := settings.Of(opts)
	n, err := readBytes(b, set)
	return incoming[T](n, err, true, set)
}

func outgoing[Message any](v any, bag bool, s *settings.Settings, write func(tree.Node) Message) (message Message, err error) {
	value, isValue := v.(Value)
	n := value.settled().node()
	if !isValue {
		// No part of this tree outlives the call.
		b := tree.NewScratchBuilder()
		defer b.Release()
		if n, err = fromGo(b, v, s); err != nil {
			return message, err
		}
	}
	if err := checkWrite(n, bag, s); err != nil {
		return message, err
	}
	return write(n), nil
}

func incoming[T any](n tree.Node, readErr error, bag bool, s *settings.Settings) (T, error) {
	var result T
	if readErr != nil {
		return result, readErr
	}
	if err := checkRead(n, bag, s); err != nil {
		return result, err
	}
	if v, ok := any(&result).(*Value); ok {
		*v = Value(n)
		return result, nil
	}
	return intoNew[T](n, s)
}
