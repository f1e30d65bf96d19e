package fuzz_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret/passphrase"
)

const exampleSeeds = 20

func FuzzBytes(f *testing.F) {
	f.Add(wiretest.Sample(f, "structs/output-values.pb"))
	f.Add(wiretest.Sample(f, "structs/nan-and-infinity.pb"))
	for seed := range exampleSeeds {
		f.Add(wiretest.Deterministic(f, fuzz.NearMissStruct().Example(seed)))
	}
	f.Fuzz(func(t *testing.T, wire []byte) { fuzz.CheckBytes(t, wire) })
}

// drawSeeds gives a rapid property enough bytes to draw from.
func drawSeeds(f *testing.F) {
	for seed := range exampleSeeds {
		f.Add(rapid.SliceOfN(rapid.Byte(), 8192, 8192).Example(seed))
	}
}

func FuzzEnvelopes(f *testing.F) {
	drawSeeds(f)
	f.Fuzz(rapid.MakeFuzz(exerciseNearMiss))
}

func FuzzGoTypes(f *testing.F) {
	drawSeeds(f)
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) { fuzz.CheckGoType(t, fuzz.GoType().Draw(t, "type")) }))
}

func jsonSeeds(f *testing.F, form pvjson.Form) {
	for seed := range exampleSeeds {
		if text, err := pvjson.Encode(fuzz.Value().Example(seed), form, codec.RevealSecrets(), codec.DropDependencies()); err == nil {
			f.Add(text)
		}
	}
	f.Add([]byte(wiretest.JSON(`[{@secret,"ciphertext":"v1:a:b"},{@float,"value":"7ff"},{@ref,"urn":"u","id":{"V":{}}},9007199254740993]`)))
}

var acceptLosses = pvjson.OnLoss(func(*codec.Error) {})

func FuzzRPCJSON(f *testing.F) {
	jsonSeeds(f, pvjson.RPC)
	f.Fuzz(func(t *testing.T, text []byte) {
		var theirs structpb.Value
		theirErr := protojson.Unmarshal(text, &theirs)
		v, err := pvjson.Decode(text, pvjson.RPC, codec.Lenient())
		if err != nil {
			// protojson rounds numbers, and takes a few that JSON does not.
			require.True(t, theirErr != nil || !json.Valid(text) || errors.Is(err, codec.ErrNumber) || errors.Is(err, codec.ErrTooDeep), "%v", err)
			return
		}
		require.NoError(t, theirErr)
		ours, err := codec.EncodeValue(v)
		require.NoError(t, err)
		require.Equal(t, wiretest.Deterministic(t, &theirs), wiretest.Deterministic(t, ours))
		exercise(t, v)
	})
}

func FuzzStateJSON(f *testing.F) {
	jsonSeeds(f, pvjson.State)
	f.Fuzz(checkStateJSON)
}

func checkStateJSON(t *testing.T, text []byte) {
	v, err := pvjson.Decode(text, pvjson.State, codec.Lenient(), acceptLosses)
	if err != nil {
		require.Len(t, codec.Errors(err), 1)
		return
	}
	require.True(t, json.Valid(text))
	exercise(t, v)
	_, strictErr := pvjson.Decode(text, pvjson.State, acceptLosses)
	require.Equal(t, v.Err(), strictErr)
	written, err := pvjson.Encode(v, pvjson.State, codec.RevealSecrets())
	if v.Err() != nil || errors.Is(err, codec.ErrMalformed) {
		return
	}
	require.NoError(t, err)
	back, err := pvjson.Decode(written, pvjson.State)
	require.NoError(t, err)
	require.Empty(t, codec.Diff(v, back))
}

// An envelope keeps the fields that no rule names, and they can hold anything. Mutating
// bytes seldom builds one envelope inside another, so every pair is tried here.
func TestEveryStateEnvelopeInAnExtraFieldOfEveryOther(t *testing.T) {
	envelopes := []string{
		`@secret,"ciphertext":"v1:a:b"`, `@secret,"ciphertext":"[secret]"`, `@secret,"plaintext":"1"`, `@secret,"plaintext":"{"`,
		`@asset,"text":"a"`, `@archive,"assets":{}`, `@ref,"urn":"u"`, `@ref`, `@float,"value":"7ff0000000000000"`, `@output`,
		`@bytes,"value":"/w=="`, `"a":9007199254740993`, `"a":@unknown`,
	}
	for _, outer := range envelopes {
		for _, inner := range envelopes {
			text := []byte(wiretest.JSON(`{"k":{` + outer + `,"extra":{` + inner + `}}}`))
			require.True(t, json.Valid(text), "%s", text)
			t.Run(outer+" around "+inner, func(t *testing.T) { checkStateJSON(t, text) })
		}
	}
}

// However a stream is cut into reads, the resources and the errors are the same.
func FuzzStateFile(f *testing.F) {
	f.Add(wiretest.Sample(f, "state/nan-and-infinity.json"))
	f.Add([]byte(`{"checkpoint":{"latest":{"pending_operations":[{"type":"creating","resource":{"urn":"u","inputs":{"a":[1]}}}]}}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var reports [2]string
		for i, r := range []*state.Reader{
			state.NewReader(bytes.NewReader(text)), state.NewReader(iotest.OneByteReader(bytes.NewReader(text))),
		} {
			failed := false
			for resource, err := range r.Resources(nil) {
				failed = failed || err != nil
				reports[i] += fmt.Sprintln(resource, resource.Outputs.Reveal(), err)
			}
			require.True(t, failed || json.Valid(text))
		}
		require.Equal(t, reports[0], reports[1])
	})
}

func FuzzPath(f *testing.F) {
	for seed := range exampleSeeds {
		f.Add(fuzz.Path().Example(seed).String())
	}
	f.Add(`a-b.["C:\d"]*[-1]`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (codec.Path, error){codec.ParsePath, codec.ParseLegacyPath} {
			path, err := parse(text)
			if err != nil {
				require.ErrorIs(t, err, codec.ErrSyntax)
				continue
			}
			back, err := codec.ParsePath(path.String())
			require.NoError(t, err)
			require.Equal(t, path.Steps(), back.Steps())
		}
	})
}

func FuzzURN(f *testing.F) {
	for seed := range exampleSeeds {
		f.Add(string(fuzz.URN().Example(seed)) + "::id")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ref, err := resourceref.ParseProvider(text); err == nil && !ref.IDUnknown {
			back, err := resourceref.FormatProvider(ref)
			require.NoError(t, err)
			require.Equal(t, text, back)
		}
		urn, err := resourceref.ParseURN(text)
		if err != nil {
			require.Empty(t, resourceref.URN(text).Name())
			return
		}
		var qualified strings.Builder
		for _, parent := range urn.ParentTypes() {
			qualified.WriteString(string(parent) + "$")
		}
		require.Equal(t, text, fmt.Sprintf("urn:pulumi:%s::%s::%s%s::%s", urn.Stack(), urn.Project(), &qualified, urn.Type(), urn.Name()))
	})
}

// Only what the key encrypted decrypts, and everything that it encrypts does.
func FuzzCiphertext(f *testing.F) {
	key, err := passphrase.FromDataKey(make([]byte, 32))
	require.NoError(f, err)
	const genuine = "v1:AAAAAAAAAAAAAAAA:tvibg6SOfSwAI6s7kGFCFqU="
	f.Add(genuine)
	f.Add("v1::")
	f.Fuzz(func(t *testing.T, text string) {
		if plaintext, err := key.Decrypt(text); err == nil {
			require.Equal(t, "x", string(plaintext))
		} else {
			require.ErrorIs(t, err, passphrase.ErrCorrupt)
			require.NotEqual(t, genuine, text)
		}
		ciphertext, err := key.Encrypt([]byte(text))
		require.NoError(t, err)
		plaintext, err := key.Decrypt(ciphertext)
		require.NoError(t, err)
		require.Equal(t, text, string(plaintext))
	})
}
