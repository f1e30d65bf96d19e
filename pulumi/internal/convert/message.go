package convert

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Message copies the fields of one message into those of the same JSON name in another, and returns
// that. Pulumi's protocol has several such twins, such as three messages for a resource's
// options. The two messages share their lists and maps afterwards.
func Message[To proto.Message](to To, from proto.Message) To {
	copyFields(to.ProtoReflect(), from.ProtoReflect())
	return to
}

func copyFields(to, from protoreflect.Message) {
	for field, value := range from.Range {
		twin := to.Descriptor().Fields().ByJSONName(field.JSONName())
		switch {
		case twin == nil:
		case twin.Message() != field.Message() && twin.Cardinality() != protoreflect.Repeated:
			copyFields(to.Mutable(twin).Message(), value.Message())
		default:
			to.Set(twin, value)
		}
	}
}
