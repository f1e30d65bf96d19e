package state_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/sig"
)

// unwrap turns a protobuf's plain Go form into that of the expected list, and
// notes the path of every secret envelope.
func unwrap(t *testing.T, x any, at []any, secrets *[][]any) any {
	switch x := x.(type) {
	case []any:
		for i := range x {
			x[i] = unwrap(t, x[i], append(slices.Clip(at), float64(i)), secrets)
		}
	case map[string]any:
		signature := x[sig.Key]
		if signature == sig.Secret {
			*secrets = append(*secrets, at)
			return unwrap(t, x["value"], at, secrets)
		}
		maps.DeleteFunc(x, func(key string, _ any) bool { return key == sig.Key || key == "packageVersion" })
		for key := range x {
			x[key] = unwrap(t, x[key], append(slices.Clip(at), key), secrets)
		}
		if signature == sig.ByteString {
			_, err := base64.StdEncoding.DecodeString(x["value"].(string))
			require.NoError(t, err)
			return map[string]any{"$bytes": x["value"]}
		}
		if name, ok := map[any]string{sig.Asset: "$asset", sig.Archive: "$archive", sig.Reference: "$ref"}[signature]; ok {
			return map[string]any{name: x}
		}
	}
	return x
}

func sortedKeys(t *testing.T, text []byte) []byte {
	var file map[string]any
	require.NoError(t, json.Unmarshal(text, &file))
	sorted, err := json.Marshal(file)
	require.NoError(t, err)
	return sorted
}

func TestAStacksOutputsAreWhatItsProgramExported(t *testing.T) {
	var expected map[string]struct {
		Value          any
		ContainsSecret bool
		SecretPaths    [][]any
	}
	require.NoError(t, json.Unmarshal(wiretest.Sample(t, "state/every-kind.expected.json"), &expected))
	export := wiretest.Sample(t, "state/every-kind.json")
	_, header, err := state.ReadOutputs(bytes.NewReader(export))
	require.NoError(t, err)
	key, err := passphrase.Unlock(wiretest.Passphrase, header.SecretsProvider.Salt)
	require.NoError(t, err)

	for name, input := range map[string]io.Reader{
		"export":       bytes.NewReader(export),
		"sorted keys":  bytes.NewReader(sortedKeys(t, export)),
		"byte by byte": iotest.OneByteReader(bytes.NewReader(export)),
		"shown":        bytes.NewReader(wiretest.Sample(t, "state/every-kind.shown.json")),
		"checkpoint":   bytes.NewReader(wiretest.Sample(t, "state/every-kind.checkpoint.json")),
	} {
		t.Run(name, func(t *testing.T) {
			outputs, got, err := state.ReadOutputs(input)
			require.NoError(t, err)
			assert.Equal(t, header.SecretsProvider, got.SecretsProvider)
			assert.Equal(t, 4, got.Version)
			assert.Empty(t, got.UnfamiliarFeatures())
			outputs, err = pvjson.Unseal(outputs, key)
			require.NoError(t, err)
			require.Len(t, maps.Collect(outputs.Entries()), len(expected))
			for name, v := range outputs.Entries() {
				message, err := codec.EncodeValue(v)
				require.NoError(t, err)
				secrets := [][]any{}
				assert.Equal(t, expected[name].Value, unwrap(t, message.AsInterface(), []any{}, &secrets), name)
				assert.Equal(t, expected[name].SecretPaths, secrets, name)
				assert.Equal(t, expected[name].ContainsSecret, v.ContainsSecret(), name)
			}
			zero, _ := outputs.Field("negZero")
			f, _ := zero.AsNumber()
			assert.True(t, math.Signbit(f))
		})
	}
}

const (
	stackURN = "urn:pulumi:s::p::pulumi:pulumi:Stack::p-s"
	stack    = `{"urn":"` + stackURN + `","type":"pulumi:pulumi:Stack","outputs":{"a":1},"defaults":{"b":2}}`
)

func TestEveryLayout(t *testing.T) {
	deployment := `{"manifest":{"version":"v0.1"},"resources":[` + stack + `]}`
	for text, version := range map[string]int{
		`{"stack":"s","config":{"k":{"secure":"x"}},"latest":` + deployment + `}`: 0,
		`{"version":1,"deployment":` + deployment + `}`:                           1,
		`{"checkpoint":{"latest":` + deployment + `,"stack":"s"},"version":2}`:    2,
		`{"version":4,"features":["taint"],"deployment":` + deployment + `}`:      4,
	} {
		outputs, header, err := state.ReadOutputs(strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, version, header.Version)
		wiretest.Encodes(t, `{"a":1}`, outputs)
	}
	outputs, header, err := state.ReadOutputs(strings.NewReader(`{"version":4,"features":["views","warp"],"checkpoint":{"stack":"s"}}`))
	require.NoError(t, err)
	wiretest.Encodes(t, `{}`, outputs)
	assert.Equal(t, []string{"warp"}, header.UnfamiliarFeatures())
}

func TestResources(t *testing.T) {
	text := wiretest.JSON(`{"deployment":{"pending_operations":[{"resource":{"urn":"p","inputs":{"a":1}},"type":"creating"}],"resources":[
		{"outputs":{"x":{@secret}},"urn":"bad"},{"urn":"skipped","outputs":{"x":{@secret}}},
		{"urn":"r","type":"a:b:C","id":"i","parent":"up","provider":"by","custom":true,"external":true,"delete":true,
		"inputs":null,"replacementTrigger":[2]}]}}`)
	var resources []state.Resource
	var errs []error
	reader := state.NewReader(strings.NewReader(text))
	for resource, err := range reader.Resources(func(urn resourceref.URN) bool { return urn != "skipped" }) {
		resources, errs = append(resources, resource), append(errs, err)
	}
	require.Len(t, resources, 3)
	require.NoError(t, errors.Join(errs[0], errs[2]))
	wiretest.Fails(t, errs[1], codec.ErrMalformed, "outputs.x")
	assert.Equal(t, "creating", resources[0].Pending)

	last := resources[2]
	wiretest.Encodes(t, `[{"a":1},{},{},[2]]`, []codec.Value{resources[0].Inputs, last.Inputs, last.Outputs, last.ReplacementTrigger})
	last.Inputs, last.Outputs, last.ReplacementTrigger = codec.Value{}, codec.Value{}, codec.Value{}
	assert.Equal(t, state.Resource{URN: "r", Type: "a:b:C", ID: "i", Parent: "up", Provider: "by", Custom: true, External: true, Delete: true}, last)
}

func TestBadFiles(t *testing.T) {
	for text, cause := range map[string]error{
		`{"deployment":{},"version":5}`:          state.ErrFormat,
		`{"CANARY":1}`:                           state.ErrFormat,
		`{"resources":[{}]}`:                     state.ErrFormat,
		`{"resources":"CANARY"}`:                 codec.ErrType,
		`["CANARY"]`:                             codec.ErrType,
		`{"resources":[` + stack:                 codec.ErrSyntax,
		`{"resources":[` + stack + `]} "CANARY"`: codec.ErrSyntax,
		"\x1f\x8b\x08":                           codec.ErrSyntax,
	} {
		_, _, err := state.ReadOutputs(strings.NewReader(text))
		require.ErrorIs(t, err, cause, text)
		assert.NotContains(t, err.Error(), "CANARY")
	}
	_, _, err := state.ReadOutputs(io.MultiReader(strings.NewReader(`{"resources":[`), iotest.ErrReader(io.ErrClosedPipe)))
	require.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestMemoryDoesNotGrowWithTheFile(t *testing.T) {
	resource := `{"urn":"u","inputs":{"a":[` + strings.Repeat(`{"b":["c"]},`, 20) + `1]}},`
	text := `{"resources":[` + strings.Repeat(resource, 10_000) + `{"urn":"last"}]}`
	var first, last runtime.MemStats
	for r, err := range state.NewReader(strings.NewReader(text)).Resources(nil) {
		require.NoError(t, err)
		if first.HeapAlloc == 0 {
			runtime.GC()
			runtime.ReadMemStats(&first)
		}
		if r.URN == "last" {
			runtime.GC()
			runtime.ReadMemStats(&last)
		}
	}
	assert.Less(t, last.HeapAlloc, first.HeapAlloc+1<<20)
}

func TestASyntaxErrorFarIntoAStreamHasItsPlace(t *testing.T) {
	text := `{"resources":[` + "\n" + strings.Repeat(stack+",\n", 5000) + `  oops`
	_, _, err := state.ReadOutputs(strings.NewReader(text))
	require.ErrorContains(t, err, "line 5002, column 3")
}
