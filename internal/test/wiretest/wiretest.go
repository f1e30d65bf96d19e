// Package wiretest lets tests write wire values briefly, and find the samples.
// Importing it fixes rapid's seed. PVWIRE_SEED chooses another, and 0 is a random one.
package wiretest

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	_ "pgregory.net/rapid" // Defines the flag that init sets.

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/sig"
)

func init() {
	if err := flag.Set("rapid.seed", cmp.Or(os.Getenv("PVWIRE_SEED"), "1")); err != nil {
		panic(err)
	}
}

// The passphrases of the samples.
const (
	Passphrase      = "correct-horse-shared"
	OtherPassphrase = "other-passphrase-b"
)

func signed(signature string) string { return `"` + sig.Key + `":"` + signature + `"` }

var shorthand = strings.NewReplacer(
	"S(", "{"+signed(sig.Secret)+`,"value":`, ")S", "}",
	"@secret", signed(sig.Secret), "@output", signed(sig.Output), "@asset", signed(sig.Asset),
	"@archive", signed(sig.Archive), "@ref", signed(sig.Reference), "@bytes", signed(sig.ByteString),
	"@float", signed(sig.Float), "@unfamiliar", signed(strings.Repeat("f", 32)),
	"@unknown", `"`+sig.Unknown+`"`, "@typed", `"`+sig.UnknownNumber+`"`, "@key", `"`+sig.Key+`"`,
)

// JSON expands the shorthand: S(x)S is a secret, @output and the like are the
// signature entries, @unknown and @typed are sentinels, and @key is the signature key.
func JSON(short string) string { return shorthand.Replace(short) }

// Proto returns the protobuf Value of JSON in shorthand.
func Proto(t testing.TB, short string) *structpb.Value {
	t.Helper()
	var v structpb.Value
	require.NoError(t, protojson.Unmarshal([]byte(JSON(short)), &v))
	return &v
}

// Value decodes JSON in shorthand.
func Value(t testing.TB, short string, opts ...codec.Option) codec.Value {
	t.Helper()
	v, err := codec.DecodeValue[codec.Value](Proto(t, short), opts...)
	require.NoError(t, err)
	return v
}

// Encodes asserts that x encodes to exactly the JSON in shorthand.
func Encodes(t testing.TB, short string, x any) {
	t.Helper()
	got, err := codec.EncodeValue(x)
	require.NoError(t, err)
	assert.Equal(t, Proto(t, short).AsInterface(), got.AsInterface())
}

// Fails asserts that err has one *codec.Error with that cause for each path, and that
// it quotes no canary.
func Fails(t testing.TB, err, cause error, paths ...string) {
	t.Helper()
	require.ErrorIs(t, err, cause)
	var found []string
	for _, e := range codec.Errors(err) {
		require.ErrorIs(t, e, cause)
		found = append(found, e.Path.String())
	}
	assert.Equal(t, paths, found, "%v", err)
	assert.NotContains(t, err.Error(), "CANARY")
}

// Path parses a path.
func Path(t testing.TB, text string) codec.Path {
	t.Helper()
	path, err := codec.ParsePath(text)
	require.NoError(t, err)
	return path
}

// Deterministic returns the bytes by which two messages are compared.
func Deterministic(t require.TestingT, m proto.Message) []byte {
	b, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	require.NoError(t, err)
	return append([]byte{}, b...)
}

// Root returns the folder of the main module.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "structs")); err == nil {
			return dir
		}
	}
	require.FailNow(t, "the test does not run inside the repository")
	return ""
}

// Sample returns the contents of a file in the top testdata folder.
func Sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(t), "testdata", name))
	require.NoError(t, err)
	return data
}
