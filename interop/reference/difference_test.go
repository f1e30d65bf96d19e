package reference

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/propertyrpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// Outcomes other than a message in the shorthand of package wiretest.
const (
	fails  = "an error"
	panics = "a panic"
)

// route takes a message through one side, and back to a message.
type route func(*structpb.Struct) (*structpb.Struct, error)

// difference is one input, and what each side makes of it.
type difference struct {
	name           string
	via            routes
	input          string
	pulumi, pvwire string
}

type routes struct{ pulumi, pvwire route }

func assertDifferences(t *testing.T, differences []difference) {
	for _, d := range differences {
		t.Run(d.name, func(t *testing.T) {
			require.NotEqual(t, d.pulumi, d.pvwire)
			assertOutcome(t, "Pulumi", d.via.pulumi, d.input, d.pulumi)
			assertOutcome(t, "pvwire", d.via.pvwire, d.input, d.pvwire)
		})
	}
}

func assertOutcome(t *testing.T, side string, via route, input, want string) {
	in := message(t, input)
	if want == panics {
		assert.Panics(t, func() { _, _ = via(in) }, side)
		return
	}
	got, err := via(in)
	if want == fails {
		assert.Error(t, err, side)
	} else if assert.NoError(t, err, side) {
		assert.Equal(t, message(t, want).AsMap(), got.AsMap(), side)
	}
}

func message(t *testing.T, short string) *structpb.Struct {
	return wiretest.Proto(t, short).GetStructValue()
}

type optionChange func(*plugin.MarshalOptions)

func keepAllBut(changes []optionChange) plugin.MarshalOptions {
	o := keepAll
	for _, change := range changes {
		change(&o)
	}
	return o
}

// writing applies the options when Pulumi writes, and reading when it reads.
func writing(changes ...optionChange) routes {
	o := keepAllBut(changes)
	return routes{throughPlugin(keepAll, o), throughUs(func(v codec.Value) (codec.Value, error) { return likeMarshal(v, o) })}
}

func reading(changes ...optionChange) routes {
	o := keepAllBut(changes)
	return routes{throughPlugin(o, keepAll), throughUs(func(v codec.Value) (codec.Value, error) { return likeUnmarshal(v, o) })}
}

var forwarding = routes{throughPropertyrpc, throughUs()}

func throughPlugin(read, write plugin.MarshalOptions) route {
	return func(s *structpb.Struct) (*structpb.Struct, error) {
		bag, err := plugin.UnmarshalProperties(s, read)
		if err != nil {
			return nil, err
		}
		return plugin.MarshalProperties(bag, write)
	}
}

func throughPropertyrpc(s *structpb.Struct) (*structpb.Struct, error) {
	bag, err := propertyrpc.Unmarshal(s)
	return propertyrpc.Marshal(bag), err
}

func throughUs(steps ...step) route {
	return func(s *structpb.Struct) (*structpb.Struct, error) {
		v, err := codec.Decode[codec.Value](s)
		if err == nil {
			v, err = apply(v, steps...)
		}
		if err != nil {
			return nil, err
		}
		return codec.Encode(v)
	}
}

func pluginWrites(t *testing.T, v resource.PropertyValue) *structpb.Struct {
	s, err := plugin.MarshalProperties(resource.PropertyMap{"p": v}, keepAll)
	require.NoError(t, err)
	return s
}
