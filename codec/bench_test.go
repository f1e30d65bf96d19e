package codec_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/secret"
)

type database = workload.Database[secret.Value[string]]

// operations returns the directions of the codec on one workload.
func operations(t testing.TB, w workload.Workload) map[string]func() error {
	wire, err := proto.Marshal(w.Struct)
	require.NoError(t, err)
	v, err := codec.DecodeBytes[codec.Value](wire)
	require.NoError(t, err)
	all := map[string]func() error{
		"StructToValue": func() error { return errorOf(codec.Decode[codec.Value](w.Struct)) },
		"ValueToStruct": func() error { return errorOf(codec.Encode(v)) },
		"BytesToValue":  func() error { return errorOf(codec.DecodeBytes[codec.Value](wire)) },
		"ValueToBytes":  func() error { return errorOf(codec.EncodeBytes(v)) },
	}
	if w.Name == "small" {
		var typed database
		require.NoError(t, v.Into(&typed))
		all["StructToGo"] = func() error { return errorOf(codec.Decode[database](w.Struct)) }
		all["GoToStruct"] = func() error { return errorOf(codec.Encode(&typed)) }
	}
	return all
}

func BenchmarkCodec(b *testing.B) {
	workloads := workload.All(1)
	for _, direction := range []string{"StructToValue", "ValueToStruct", "BytesToValue", "ValueToBytes", "StructToGo", "GoToStruct"} {
		for _, w := range workloads {
			run, ok := operations(b, w)[direction]
			if !ok {
				continue
			}
			b.Run(direction+"/"+w.Name, func(b *testing.B) {
				b.SetBytes(int64(proto.Size(w.Struct)))
				b.ReportAllocs()
				for b.Loop() {
					if err := run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
