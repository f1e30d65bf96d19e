package pvjson_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/test/workload"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

func read(short string, form pvjson.Form, opts ...codec.Option) (codec.Value, error) {
	return pvjson.Decode([]byte(wiretest.JSON(short)), form, opts...)
}

func state(t *testing.T, short string, opts ...codec.Option) codec.Value {
	t.Helper()
	v, err := read(short, pvjson.State, opts...)
	require.NoError(t, err)
	return v
}

func writes(t *testing.T, short string, v any, form pvjson.Form, opts ...codec.Option) {
	t.Helper()
	text, err := pvjson.Encode(v, form, opts...)
	require.NoError(t, err)
	assert.Equal(t, wiretest.JSON(short), string(text))
}

// quoted returns shorthand as the JSON string of a secret's plaintext.
func quoted(short string) string { return fmt.Sprintf("%q", wiretest.JSON(short)) }

func testKey(t *testing.T) *passphrase.Key {
	t.Helper()
	key, err := passphrase.FromDataKey(make([]byte, 32))
	require.NoError(t, err)
	return key
}

func TestStateAndRPCSpellings(t *testing.T) {
	for inState, inRPC := range map[string]string{
		`{"a":[null,true,-0,0.1,1e+300,"é\n",{},@unknown]}`:                       `{"a":[null,true,-0,0.1,1e+300,"é\n",{},@unknown]}`,
		`{@secret,"plaintext":"\"pw\""}`:                                          `S("pw")S`,
		`{@secret,"plaintext":"null"}`:                                            `S(null)S`,
		`{@secret,"plaintext":` + quoted(`{"a":{@secret,"plaintext":"1"}}`) + `}`: `S({"a":S(1)S})S`,
		`{@bytes,"value":"/w=="}`:                                                 `{@bytes,"value":"/w=="}`,
		`@typed`:                                                                  `{@bytes,"value":"M2VlYjJiZjAtYzYzOS00N2E4LTllNzUtM2I0NDkzMmViNDIx"}`,
		`{@ref,"id":"","packageVersion":"","urn":"u"}`:                            `{@ref,"id":"","packageVersion":"","urn":"u"}`,
		`[{@asset,"hash":"29b3"},{@archive,"path":""}]`:                           `[{@asset,"hash":"29b3"},{@archive,"path":""}]`,
	} {
		v := state(t, inState)
		wiretest.Encodes(t, inRPC, v)
		writes(t, inState, v, pvjson.State, codec.RevealSecrets())
		writes(t, inRPC, v, pvjson.RPC, codec.RevealSecrets())
		back, err := read(inRPC, pvjson.RPC)
		require.NoError(t, err)
		wiretest.Encodes(t, inRPC, back)
	}
	writes(t, `[@unknown,{@ref,"id":"","packageVersion":"","urn":"u"}]`, wiretest.Value(t, `[@typed,{@ref,"urn":"u","id":@unknown}]`), pvjson.State)
}

func TestNaNAndInfinities(t *testing.T) {
	for _, bits := range []uint64{0x7ff0000000000000, 0xfff0000000000000, 0x7ff8000000000001} {
		text := fmt.Sprintf(`{"n":{@float,"value":"%x"}}`, bits)
		v := state(t, text)
		var got map[string]float64
		require.NoError(t, v.Into(&got))
		assert.Equal(t, bits, math.Float64bits(got["n"]))
		writes(t, text, v, pvjson.State)
		_, err := pvjson.Encode(v, pvjson.RPC)
		wiretest.Fails(t, err, codec.ErrNumber, "n")
	}
	writes(t, `1`, state(t, `{@float,"value":"3FF0000000000000"}`), pvjson.State)
}

func TestLegacyReferenceIDs(t *testing.T) {
	for legacy, id := range map[string]string{`{"V":"i-1"}`: `"id":"i-1",`, `{"V":null}`: ``, `{}`: ``, `{"V":{"Element":{"V":""}}}`: `"id":"",`} {
		wiretest.Encodes(t, `{@ref,`+id+`"urn":"u"}`, state(t, `{@ref,"urn":"u","id":`+legacy+`}`))
	}
}

func TestMalformedState(t *testing.T) {
	for _, bad := range []string{
		`S("CANARY")S`, `{@secret}`, `{@secret,"plaintext":""}`, `{@secret,"plaintext":"1","ciphertext":"CANARY"}`,
		`{@secret,"plaintext":"CANARY"}`, `{@secret,"plaintext":"[1] 2"}`, `{@output,"value":"CANARY"}`, `{@float,"value":"CANARY"}`,
		`{@ref,"urn":"u","id":@unknown}`, `{@secret,"plaintext":` + quoted(`{"CANARY":{@secret}}`) + `}`,
	} {
		_, err := read(`{"ok":1,"v":`+bad+`}`, pvjson.State)
		wiretest.Fails(t, err, codec.ErrMalformed, "v")
		assert.Equal(t, `{"ok": 1, "v": [secret]}`, state(t, `{"ok":1,"v":`+bad+`}`, codec.Lenient()).String())
	}
}

func TestSyntaxErrorsGiveThePlaceAndQuoteNothing(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"CANARY\": CANARY\n}":  "invalid JSON at line 2, column 13",
		"{\"CANARY\":\r\n[1,":         "truncated: it breaks off at line 2, column 4",
		"[\"CANARY\xff\"]":            "not UTF-8 at line 1, column 9",
		`["CANARY",]`:                 "a comma too many at line 1",
		`{"CANARY": NaN}`:             "a bare NaN at line 1, column 12",
		"```json\n{}":                 "a Markdown fence",
		`["\CANARY"]`:                 "bad escape",
		`["\ud800CANARY"]`:            "bad escape",
		`{"CANARY":1,"CANARY":2}`:     "a key is repeated",
		`1 "CANARY"`:                  "more text follows",
		" ":                           "empty",
		"\xef\xbb\xbf{\"CANARY\": 1}": "byte order mark",
	} {
		_, err := pvjson.Decode([]byte(text), pvjson.State)
		wiretest.Fails(t, err, codec.ErrSyntax, "")
		require.ErrorContains(t, err, want)
	}
}

func TestNoLossIsSilent(t *testing.T) {
	var losses []string
	note := pvjson.OnLoss(func(loss *codec.Error) { losses = append(losses, loss.Path.String()) })

	const exact = `{"safe":9007199254740991,"serial":9007199254740992}`
	writes(t, exact, state(t, exact), pvjson.State)
	writes(t, `1152921504606846976`, state(t, `1152921504606847000`), pvjson.State)
	for _, changed := range []string{`9007199254740993.0`, `9.007199254740993e15`, `1e-400`, `100000000000000000000001`} {
		_, err := read(changed, pvjson.RPC)
		require.ErrorIs(t, err, codec.ErrNumber, changed)
	}
	const rounded = `{"n":9007199254740993,"s":{@secret,"plaintext":"{\"CANARY\":1e999}"}}`
	_, err := read(rounded, pvjson.State, codec.Lenient())
	wiretest.Fails(t, err, codec.ErrNumber, "n")
	assert.Equal(t, `{"n": 9007199254740992, "s": [secret]}`, state(t, rounded, note).String())

	outputs := wiretest.Value(t, `{"nothing":{@output,"value":null,"dependencies":["a"]},"pending":{@output,"dependencies":["a"]},
		"ready":{@output,"value":7,"dependencies":["b","a"]}}`)
	const flat = `{"nothing":null,"pending":@unknown,"ready":7}`
	_, err = pvjson.Encode(outputs, pvjson.State)
	wiretest.Fails(t, err, codec.ErrDependencies, "nothing")
	writes(t, flat, outputs, pvjson.State, codec.DropDependencies())
	writes(t, flat, outputs, pvjson.State, note)
	assert.Equal(t, []string{"n", "s", "nothing", "pending", "ready"}, losses)
}

func TestSecretsAreNotWrittenUnasked(t *testing.T) {
	for _, form := range []pvjson.Form{pvjson.RPC, pvjson.State} {
		for _, short := range []string{`{"a":[S("CANARY")S]}`, `{"a":[{@output,"secret":true,"value":"CANARY"}]}`, `{"a":[{@unfamiliar}]}`} {
			_, err := pvjson.Encode(wiretest.Value(t, short, codec.Lenient()), form)
			wiretest.Fails(t, err, codec.ErrSecret, "a[0]")
		}
	}
}

func TestASealedSecretStaysSealed(t *testing.T) {
	const text = `{"token":{@secret,"ciphertext":"v1:AQEBAQEBAQEBAQEB:AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"},"zone":"north"}`
	v := state(t, text)
	writes(t, text, v, pvjson.State)
	assert.Equal(t, `{"token": [secret], "zone": "north"}`, v.Reveal().String())

	wiretest.Fails(t, v.Into(new(map[string]secret.Value[string])), codec.ErrSealed, "token")
	wiretest.Fails(t, v.Into(new(map[string]codec.Output[string])), codec.ErrSealed, "token")
	_, err := v.Get(wiretest.Path(t, "token.x"))
	wiretest.Fails(t, err, codec.ErrSealed, "token")
	_, err = codec.Encode(v)
	wiretest.Fails(t, err, codec.ErrSealed, "token")
	_, err = pvjson.Encode(v.WithSecret(), pvjson.State, codec.RevealSecrets())
	wiretest.Fails(t, err, codec.ErrSealed, "")
	_, err = pvjson.Unseal(v, testKey(t))
	wiretest.Fails(t, err, passphrase.ErrCorrupt, "token")
	_, err = pvjson.Unseal(state(t, `[{@secret,"ciphertext":"[secret]"}]`), testKey(t))
	wiretest.Fails(t, err, codec.ErrSealed, "[0]")

	changes := codec.Diff(v, state(t, strings.Replace(text, "AQEB", "BAQE", 1)))
	require.Len(t, changes, 1)
	assert.Equal(t, codec.NotComparable, changes[0].What)
	assert.True(t, v.Equal(state(t, text)))
}

func TestSealEncryptsOnceAndKeepsTheNesting(t *testing.T) {
	const open = `{"plain":1,"s":S({"a":S("CANARY")S})S}`
	key := testKey(t)
	sealed, err := pvjson.Seal(wiretest.Value(t, open), key)
	require.NoError(t, err)
	text, err := pvjson.Encode(sealed, pvjson.State)
	require.NoError(t, err)

	_, rest, _ := strings.Cut(string(text), `"ciphertext":"`)
	plaintext, err := key.Decrypt(strings.TrimSuffix(rest, `"}}`))
	require.NoError(t, err)
	assert.Equal(t, wiretest.JSON(`{"a":{@secret,"ciphertext":"\"CANARY\""}}`), string(plaintext))

	opened, err := pvjson.Unseal(state(t, string(text)), key)
	require.NoError(t, err)
	wiretest.Encodes(t, open, opened)
}

func TestLimits(t *testing.T) {
	lists := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	inSecret := func(levels int) string { return `{@secret,"plaintext":"` + lists(levels-1) + `"}` }
	for _, text := range []func(int) string{lists, inSecret} {
		state(t, text(1000))
		_, err := read(text(1001), pvjson.State, codec.Lenient())
		require.ErrorIs(t, err, codec.ErrTooDeep)
	}
	_, err := read(`"`+strings.Repeat("x", 100)+`"`, pvjson.RPC, codec.MaxSize(100))
	require.ErrorIs(t, err, codec.ErrTooLarge)

	stacked := wiretest.Value(t, strings.Repeat("S(", 30)+"1"+strings.Repeat(")S", 30))
	_, err = pvjson.Encode(stacked, pvjson.State, codec.RevealSecrets(), codec.MaxSize(1<<20))
	require.ErrorIs(t, err, codec.ErrTooLarge)
}

func ExampleSeal() {
	key, _ := passphrase.FromDataKey(make([]byte, 32))
	v, _ := codec.ValueOf(map[string]any{"password": secret.New("hunter2")})

	sealed, _ := pvjson.Seal(v, key)
	text, _ := pvjson.Encode(sealed, pvjson.State)

	stored, _ := pvjson.Decode(text, pvjson.State)
	password, _ := stored.Field("password")
	fmt.Println(password.Kind())
	password, _ = pvjson.Unseal(password, key)
	fmt.Println(password.Kind(), password, password.Reveal())
	// Output:
	// sealed
	// string [secret] "hunter2"
}

func ExampleDecode() {
	v, _ := pvjson.Decode([]byte(`{"subnets": ["s-1", "s-2"], "port": 6543}`), pvjson.State)
	var outputs struct {
		Subnets []string `pulumi:"subnets"`
		Port    int      `pulumi:"port"`
	}
	err := v.Into(&outputs)
	fmt.Println(outputs, err)
	// Output: {[s-1 s-2] 6543} <nil>
}

func BenchmarkDecodeState(b *testing.B) {
	for _, w := range workload.All(1) {
		v, err := codec.Decode[codec.Value](w.Struct)
		require.NoError(b, err)
		text, err := pvjson.Encode(v, pvjson.State, codec.RevealSecrets(), codec.DropDependencies())
		require.NoError(b, err)
		b.Run(w.Name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := pvjson.Decode(text, pvjson.State); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAMalformedFieldOfASealedSecretIsAnErrorAtTheSecret(t *testing.T) {
	const short = `{"a":[{@secret,"ciphertext":"v1:a:b","CANARY":{@ref}}]}`
	_, err := read(short, pvjson.State)
	require.ErrorIs(t, err, codec.ErrMalformed)
	require.EqualError(t, err, `a[0]: a reference has no "urn"`)
	assert.Equal(t, err, state(t, short, codec.Lenient()).Err())
}
