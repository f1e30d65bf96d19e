package fuzz_test

import (
	"fmt"
	"math"
	"net/netip"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/deep"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// check runs ten cases in each of rapid's rounds, as these cases are cheap.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

func TestStructs(t *testing.T) {
	check(t, func(t *rapid.T) {
		s := fuzz.Struct().Draw(t, "struct")
		_, err := codec.Decode[codec.Value](s)
		require.NoError(t, err)
		fuzz.CheckStruct(t, s)
	})
}

func TestNearMisses(t *testing.T) {
	check(t, func(t *rapid.T) { fuzz.CheckStruct(t, fuzz.NearMissStruct().Draw(t, "struct")) })
}

func TestConcatenatedAndDamagedBytes(t *testing.T) {
	check(t, func(t *rapid.T) {
		var wire []byte
		for _, s := range rapid.SliceOfN(fuzz.Struct(), 1, 2).Draw(t, "structs") {
			var err error
			wire, err = proto.MarshalOptions{Deterministic: true}.MarshalAppend(wire, s)
			require.NoError(t, err)
		}
		fuzz.CheckBytes(t, wire)
		if len(wire) > 0 {
			wire[rapid.IntRange(0, len(wire)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			fuzz.CheckBytes(t, wire)
		}
	})
}

func TestValues(t *testing.T) {
	check(t, func(t *rapid.T) { fuzz.CheckValue(t, fuzz.Value().Draw(t, "value")) })
}

func TestGoTypes(t *testing.T) {
	check(t, func(t *rapid.T) { fuzz.CheckGoType(t, fuzz.GoType().Draw(t, "type")) })
}

// Frequent collections reuse addresses early, which shows any place that takes one for an identity.
func TestTheLawsHoldUnderABusyCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	rapid.Check(t, func(t *rapid.T) {
		fuzz.CheckStruct(t, fuzz.NearMissStruct().Draw(t, "struct"))
		fuzz.CheckValue(t, fuzz.Value().Draw(t, "value"))
		fuzz.CheckGoType(t, fuzz.GoType().Draw(t, "type"))
		_, err := codec.ValueOf(branches(6))
		require.NoError(t, err)
	})
}

// branches becomes that many levels of fresh maps and lists.
type branches int

func (levels branches) MarshalProperty() (any, error) {
	switch {
	case levels == 0:
		return nil, nil //nolint:nilnil // A null.
	case levels%3 == 0:
		return []branches{levels - 1, levels - 1}, nil
	}
	return map[string]branches{"a": levels - 1, "b": levels - 1}, nil
}

type Common struct {
	Name string `pulumi:"name"`
}

type Database struct {
	*Common
	Password codec.Output[string]   `pulumi:"password"`
	Keys     secret.Value[[]string] `pulumi:"keys"`
	Token    *string                `provider:"secret"         pulumi:"token"`
	Schema   *asset.Asset           `pulumi:"schema"`
	Network  resourceref.Ref        `pulumi:"network,optional"`
	Serial   uint64                 `pulumi:"serial,string"`
	Created  time.Time              `pulumi:"created"`
	Address  netip.Addr             `pulumi:"address"`
	Replicas []Database             `pulumi:"replicas"`
	Cache    chan int
}

func TestAUsersType(t *testing.T) { fuzz.RoundTrip[Database](t) }

type mixed struct {
	A      *mixed               `pulumi:"a"`
	B      []mixed              `pulumi:"b"`
	Value  secret.Value[string] `pulumi:"value,optional"`
	Secret []string             `pulumi:"secret,secret"`
	ID     map[string]string    `pulumi:"id"`
	Zero   int8                 `pulumi:"0,optional"`
	Star   struct {
		A bool `pulumi:"a,optional"`
	} `pulumi:"*,optional"`
}

// Decode fills structs without a tree where it can, and DecodeBytes never does.
func decodesAlike[T any](t *rapid.T, s *structpb.Struct) {
	opts := []codec.Option{codec.MaxDepth(rapid.IntRange(1, 12).Draw(t, "depth")), codec.MaxSize(proto.Size(s) + rapid.IntRange(-1, 4000).Draw(t, "room"))}
	for _, option := range []codec.Option{codec.Lenient(), codec.RevealSecrets(), codec.RefuseExtraKeys(), codec.AllowMissing()} {
		if rapid.Bool().Draw(t, "option") {
			opts = append(opts, option)
		}
	}
	quick, quickErr := codec.Decode[T](s, opts...)
	ordinary, err := codec.DecodeBytes[T](wiretest.Deterministic(t, s), opts...)
	require.Equal(t, err == nil, quickErr == nil, "%v\n%v", err, quickErr)
	require.True(t, deep.Equal(ordinary, quick))
}

func TestBothPathsFillAStructAlike(t *testing.T) {
	check(t, func(t *rapid.T) {
		decodesAlike[mixed](t, fuzz.NearMissStruct().Draw(t, "any"))
		s, err := codec.Encode(fuzz.GoValue[Database]().Draw(t, "database"))
		require.NoError(t, err)
		decodesAlike[Database](t, s)
		s, err = codec.Encode(fuzz.GoValue[mixed]().Draw(t, "mixed"))
		require.NoError(t, err)
		decodesAlike[mixed](t, s)
	})
}

// forgetful loses its second number.
type forgetful [2]int8

func (f *forgetful) UnmarshalProperty(v codec.Value) error {
	err := v.Into((*[2]int8)(f))
	f[1] = 0
	return err
}

type verdict struct {
	rapid.TB
	failed bool
}

func (v *verdict) Fatalf(string, ...any) { v.failed = true }

func TestALossyTypeIsCaught(t *testing.T) {
	v := &verdict{TB: t}
	fuzz.CheckGoValue(v, forgetful{1, 0})
	assert.False(t, v.failed)
	fuzz.CheckGoValue(v, forgetful{1, 2})
	assert.True(t, v.failed)
}

func TestEveryKindAndEnvelopeIsGenerated(t *testing.T) {
	seen := map[string]bool{}
	note := func(v codec.Value) {
		for _, part := range v.Walk() {
			seen[part.Kind().String()] = true
			stack := ""
			for _, signature := range part.Envelopes() {
				stack += "/" + sig.Name(signature)
				seen[stack] = true
			}
			if f, ok := part.AsNumber(); ok && (f == 0 || math.IsNaN(f) || math.IsInf(f, 0)) {
				seen[fmt.Sprint(f)] = true
			}
			if message, err := codec.EncodeValue(part); err == nil {
				seen[sig.Name(message.GetStringValue())] = true
			}
		}
	}
	for seed := range 1000 {
		note(fuzz.Value().Example(seed))
		note(fuzz.SealedValue().Example(seed))
		lenient, err := codec.Decode[codec.Value](fuzz.NearMissStruct().Example(seed), codec.Lenient())
		require.NoError(t, err)
		note(lenient)
		seen[fmt.Sprint("asset source ", fuzz.Asset().Example(seed).Source())] = true
		seen[fmt.Sprint("archive source ", fuzz.Archive().Example(seed).Source())] = true
	}
	want := []string{
		"/secret", "/output", "/asset", "/archive", "/reference", "/byte string", "/secret/secret", "/output/secret", "/output/output",
		"NaN", "-0", "+Inf", "unknown bool", "unknown number", "unknown list", "unknown map", "unknown asset", "unknown archive",
	}
	for kind := codec.KindNull; kind <= codec.KindMalformed; kind++ {
		want = append(want, kind.String())
	}
	for source := asset.Inline; source <= asset.HashOnly; source++ {
		want = append(want, fmt.Sprint("asset source ", source), fmt.Sprint("archive source ", source))
	}
	for _, what := range want {
		assert.True(t, seen[what], what)
	}
}

func ExampleGoValue() {
	type Args struct {
		Token secret.Value[string] `pulumi:"token"`
	}
	// In a test, draw inside rapid.Check: args := fuzz.GoValue[Args]().Draw(t, "args")
	fmt.Println(fuzz.GoValue[Args]().Example(1))
	// Output: {[secret]}
}
