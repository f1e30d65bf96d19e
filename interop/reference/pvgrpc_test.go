package reference

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec/pvgrpc"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// fillMessage gives a value to some fields of every kind, Structs in nested messages too.
func fillMessage(t *rapid.T, m protoreflect.Message, levels int) {
	if m.Descriptor().FullName() == "google.protobuf.Struct" {
		proto.Merge(m.Interface(), fuzz.Struct().Draw(t, "bag"))
		return
	}
	for i := range m.Descriptor().Fields().Len() {
		switch field := m.Descriptor().Fields().Get(i); {
		case rapid.IntRange(0, 3).Draw(t, "absent") == 0:
		case field.IsMap() && field.MapKey().Kind() == protoreflect.StringKind:
			entries := m.Mutable(field).Map()
			entries.Set(protoreflect.ValueOfString("k").MapKey(), entries.NewValue())
		case field.IsMap(), field.Message() != nil && levels == 0:
		case field.IsList() && field.Message() != nil:
			fillMessage(t, m.Mutable(field).List().AppendMutable().Message(), levels-1)
		case field.IsList():
			m.Mutable(field).List().Append(m.Mutable(field).List().NewElement())
		case field.Message() != nil:
			fillMessage(t, m.Mutable(field).Message(), levels-1)
		case field.Kind() == protoreflect.StringKind:
			m.Set(field, protoreflect.ValueOfString(string(field.Name())))
		default:
			m.Set(field, field.Default())
		}
	}
}

func TestTheGRPCCodecOnEachOfPulumisMessages(t *testing.T) {
	var types []protoreflect.MessageType
	protoregistry.GlobalTypes.RangeMessages(func(typ protoreflect.MessageType) bool {
		if typ.Descriptor().ParentFile().Package() == "pulumirpc" {
			types = append(types, typ)
		}
		return true
	})
	require.Greater(t, len(types), 100)
	slices.SortFunc(types, func(a, b protoreflect.MessageType) int {
		return cmp.Compare(a.Descriptor().FullName(), b.Descriptor().FullName())
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, typ := range rapid.Permutation(types).Draw(t, "types")[:5] {
			want, viaOurReader, viaOurWriter := typ.New().Interface(), typ.New().Interface(), typ.New().Interface()
			fillMessage(t, want.ProtoReflect(), 2)
			serialized := wiretest.Deterministic(t, want)

			require.NoError(t, pvgrpc.Codec{}.Unmarshal(serialized, viaOurReader))
			require.Equal(t, serialized, wiretest.Deterministic(t, viaOurReader))

			written, err := pvgrpc.Codec{}.Marshal(want)
			require.NoError(t, err)
			require.NoError(t, proto.Unmarshal(written, viaOurWriter))
			require.Equal(t, serialized, wiretest.Deterministic(t, viaOurWriter))
		}
	})
}
