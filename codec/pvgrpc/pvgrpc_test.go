package pvgrpc_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec/pvgrpc"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/test/workload"
)

// request is declared as generated code once was, which spares this module a .proto file.
// The tests in interop use Pulumi's own messages.
type request struct {
	Token   string             `protobuf:"bytes,1,opt,name=token,proto3"`
	Olds    *structpb.Struct   `protobuf:"bytes,2,opt,name=olds,proto3"`
	Several []*structpb.Struct `protobuf:"bytes,3,rep,name=several,proto3"`
	Trigger *structpb.Value    `protobuf:"bytes,4,opt,name=trigger,proto3"`
	News    *structpb.Struct   `protobuf:"bytes,20,opt,name=news,proto3"`

	XXX_unrecognized []byte //nolint:revive // Protobuf looks for this name.
}

func (r *request) Reset()       { *r = request{} }
func (*request) String() string { return "request" }
func (*request) ProtoMessage()  {}

func (r *request) bytes(t require.TestingT) []byte {
	return wiretest.Deterministic(t, protoadapt.MessageV2Of(r))
}

// checkLikeProtobuf requires the same verdict and message for some bytes, and then the same
// message from writing that again.
func checkLikeProtobuf(t require.TestingT, serialized []byte) {
	want, got := new(request), &request{Token: "stale", Olds: &structpb.Struct{}, XXX_unrecognized: []byte{0x78, 1}}
	wantErr := proto.Unmarshal(serialized, protoadapt.MessageV2Of(want))
	reused := slices.Clone(serialized)
	err := pvgrpc.Codec{}.Unmarshal(reused, got)
	require.Equal(t, wantErr == nil, err == nil, "protobuf: %v\npvgrpc: %v", wantErr, err)
	if clear(reused); err == nil {
		require.Equal(t, want.bytes(t), got.bytes(t))
		checkWritesLikeProtobuf(t, want)
	}
}

func checkWritesLikeProtobuf(t require.TestingT, m *request) {
	want, wantErr := proto.Marshal(protoadapt.MessageV2Of(m))
	got, err := pvgrpc.Codec{}.Marshal(m)
	require.Equal(t, wantErr == nil, err == nil, "protobuf: %v\npvgrpc: %v", wantErr, err)
	if err == nil {
		back := new(request)
		require.NoError(t, proto.Unmarshal(got, protoadapt.MessageV2Of(back)))
		require.Len(t, got, len(want))
		require.Equal(t, m.bytes(t), back.bytes(t))
	}
}

func drawRequest(t *rapid.T) *request {
	m := &request{Token: "t", Olds: fuzz.NearMissStruct().Draw(t, "olds")}
	if rapid.Bool().Draw(t, "more") {
		m.News, m.Several, m.Trigger = fuzz.Struct().Draw(t, "news"), []*structpb.Struct{m.Olds, {}}, structpb.NewStructValue(m.Olds)
	}
	return m
}

func TestGeneratedAndDamagedMessages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		serialized := drawRequest(t).bytes(t)
		checkLikeProtobuf(t, serialized)
		checkLikeProtobuf(t, slices.Concat(serialized, drawRequest(t).bytes(t)))
		for range 10 {
			serialized[rapid.IntRange(0, len(serialized)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			checkLikeProtobuf(t, serialized)
		}
	})
}

func FuzzCodec(f *testing.F) {
	for seed := range 20 {
		f.Add(rapid.Custom(drawRequest).Example(seed).bytes(f))
	}
	f.Fuzz(func(t *testing.T, serialized []byte) { checkLikeProtobuf(t, serialized) })
}

func TestUnusualMessagesInMemory(t *testing.T) {
	unknown := protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1)
	extended := func(m proto.Message) { m.ProtoReflect().SetUnknown(unknown) }
	value, fields, list := structpb.NewBoolValue(true), &structpb.Struct{}, &structpb.ListValue{}
	extended(value)
	extended(fields)
	extended(list)
	for _, v := range []*structpb.Value{
		nil, {}, value, structpb.NewStructValue(fields), structpb.NewListValue(list), structpb.NewStructValue(nil), structpb.NewListValue(nil),
		structpb.NewStringValue("\xff"), structpb.NewStructValue(&structpb.Struct{Fields: map[string]*structpb.Value{"\xff": {}}}),
		{Kind: (*structpb.Value_StringValue)(nil)}, {Kind: &structpb.Value_NullValue{NullValue: -1}}, structpb.NewStringValue(strings.Repeat("x", 2<<20)),
	} {
		m := &request{Olds: &structpb.Struct{Fields: map[string]*structpb.Value{"a": v}}, XXX_unrecognized: unknown}
		checkWritesLikeProtobuf(t, m)
		if serialized, err := proto.Marshal(protoadapt.MessageV2Of(m)); err == nil {
			checkLikeProtobuf(t, serialized)
		}
	}
	checkWritesLikeProtobuf(t, &request{Token: "\xff", Olds: &structpb.Struct{}})
}

func TestDeepMessages(t *testing.T) {
	for _, levels := range []int{1000, 1001, 6000} {
		v := structpb.NewNullValue()
		for range levels - 1 {
			v = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{v}})
		}
		checkLikeProtobuf(t, (&request{Olds: &structpb.Struct{Fields: map[string]*structpb.Value{"a": v}}}).bytes(t))
	}
}

func TestOtherKindsOfMessage(t *testing.T) {
	m := &request{Olds: wiretest.Proto(t, `{"a":[1]}`).GetStructValue()}
	dynamic := dynamicpb.NewMessage(protoadapt.MessageV2Of(m).ProtoReflect().Descriptor())
	require.NoError(t, pvgrpc.Codec{}.Unmarshal(m.bytes(t), dynamic))
	serialized, err := pvgrpc.Codec{}.Marshal(dynamic)
	require.NoError(t, err)
	assert.Equal(t, m.bytes(t), serialized)

	_, err = pvgrpc.Codec{}.Marshal("text")
	require.ErrorContains(t, err, "not a protobuf message")
	require.ErrorContains(t, pvgrpc.Codec{}.Unmarshal(nil, nil), "not a protobuf message")
}

func TestOneMessageMayBeSentFromManyGoroutines(t *testing.T) {
	m := &request{Token: "t", Olds: workload.All(1)[0].Struct}
	var done sync.WaitGroup
	for range 4 {
		done.Go(func() {
			_, err := pvgrpc.Codec{}.Marshal(m)
			assert.NoError(t, err)
		})
	}
	done.Wait()
}

// Every other test would pass if the codec left all its work to protobuf.
func TestUsualStructsComeFromSlabs(t *testing.T) {
	serialized := (&request{Olds: wiretest.Proto(t, `{"a":[`+strings.Repeat(`"x",1,true,null,[],`, 200)+`{}]}`).GetStructValue()}).bytes(t)
	assert.Less(t, testing.AllocsPerRun(5, func() { require.NoError(t, pvgrpc.Codec{}.Unmarshal(serialized, new(request))) }), 100.0)
}
