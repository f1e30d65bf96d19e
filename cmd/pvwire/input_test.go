package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func gzipped(t testing.TB, plain []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

// sortedKeys does what jq -S does.
func sortedKeys(t *testing.T, text []byte) (sorted []byte) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var value any
		require.NoError(t, decoder.Decode(&value))
		line, err := json.MarshalIndent(value, "", "  ")
		require.NoError(t, err)
		sorted = append(append(sorted, line...), '\n')
	}
	return sorted
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness, text []byte) []byte {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes(text)
		require.NoError(t, err)
		return encoded
	}
	for _, name := range []string{
		"state/every-kind.shown.json", "state/every-kind.checkpoint.json", "logs/secret-config.grpc.jsonl",
		"logs/masked-consumer.events.jsonl", "plans/shown.plan.json", "plans/masked.preview.json", "outputs/masked.json",
	} {
		clean := wiretest.Sample(t, name)
		crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
		for variant, saved := range map[string][]byte{
			"BOM": append([]byte("\xef\xbb\xbf"), clean...), "CRLF": crlf, "PowerShell": utf16(unicode.LittleEndian, crlf),
			"big-endian": utf16(unicode.BigEndian, clean), "sorted": sortedKeys(t, clean), "blank lines": append([]byte("\n\n"), clean...),
			"gzip": gzipped(t, utf16(unicode.LittleEndian, clean)),
		} {
			for _, command := range []string{"show", "check"} {
				want := run(clean, command, "-")
				require.NotEqual(t, 2, want.status, want.stderr)
				assert.Equal(t, want, run(saved, command, "-"), "%s of %s, %s", command, name, variant)
			}
			assert.NotRegexp(t, knownSecret, run(saved, "redact", "-").stdout, "%s, %s", name, variant)
		}
	}
}

func TestTheSaltMayComeAfterTheSecrets(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", wiretest.Passphrase)
	got := run(sortedKeys(t, wiretest.Sample(t, "state/nested-secret-producer.json")), "check", "-")
	assert.Contains(t, got.stdout, "error nested-secret at outputs.secretList")
}

func TestAStructThatStartsLikeJSON(t *testing.T) {
	wire, err := codec.EncodeBytes(map[string]string{"k": strings.Repeat("x", 116)})
	require.NoError(t, err)
	require.Equal(t, "\n{", string(wire[:2]))
	assert.Equal(t, `"`+strings.Repeat("x", 116)+"\"\n", run(wire, "get", "-", "k").stdout)
}

func TestABadFileGetsOneMessage(t *testing.T) {
	half := func(name string) string {
		whole := wiretest.Sample(t, name)
		return string(whole[:len(whole)/2])
	}
	for contents, cause := range map[string]string{
		half("state/every-kind.shown.json"):          "the JSON is truncated",
		half("plans/shown.plan.json"):                "the JSON is truncated",
		half("state/every-kind.checkpoint.json.gz"):  "the gzip data is truncated",
		half("state/every-kind.checkpoint.json.zst"): "the zstd data is truncated",
		half("structs/every-kind.pb"):                "not a protobuf Struct: a truncated",
		"":                                           "the input is empty",
		"{\x00}\x00":                                 "UTF-16 without a byte order mark",
		"error: fake\n":                              "invalid JSON at line 1, column 1",
		`{"version":9,"deployment":{}}`:              "version 9",
		strings.Repeat("[", 1002) + strings.Repeat("]", 1002): "limit of 1000 levels",
	} {
		for _, line := range [][]string{{"show", "-"}, {"get", "-", "port"}, {"check", "-"}, {"stackref", "-"}, {"redact", "-"}} {
			got := run([]byte(contents), line...)
			assert.Equal(t, result{stderr: got.stderr, status: 2}, got, "%q", line)
			assert.Regexp(t, `^pvwire: standard input: [^\n]*`+cause+`[^\n]*\n$`, got.stderr)
			assert.NotRegexp(t, knownSecret, got.stderr)
		}
	}
}

func TestACompressionBombIsRefused(t *testing.T) {
	var frame bytes.Buffer
	w, err := zstd.NewWriter(&frame)
	require.NoError(t, err)
	_, err = io.WriteString(w, strings.Repeat(" ", 1<<20))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	got := run(bytes.Repeat(frame.Bytes(), 1025), "check", "-")
	assert.Equal(t, 2, got.status)
	assert.Contains(t, got.stderr, "larger than the limit of 1 GiB after decompression")
}

// Whatever the input, the command ends in order, cannot steer the terminal, and
// redacts to a file that it can read again.
func FuzzCommand(f *testing.F) {
	for _, short := range awkward {
		f.Add([]byte(wiretest.JSON(short)))
	}
	f.Add(wiretest.Sample(f, "structs/output-values.pb"))
	f.Add(wiretest.Sample(f, "state/nan-and-infinity.json"))
	f.Add(gzipped(f, []byte(`{"\u001b":["\u009b",{"name":"\u0007","outputs":{"\u202e":1}}]}`)))
	f.Add([]byte(`{"sequence":1,"timestamp":1,"resOutputsEvent":{"metadata":{"urn":"\u001b","new":{"outputs":{"a":1e20}}}}}`))
	f.Add([]byte(`{"resourcePlans":{"u":{"state":{"a":1}}},"config":{"a":{"secure":"x"}}}`))
	other := wiretest.Root(f) + "/testdata/state/nested-secret-consumer.shown.json"
	f.Fuzz(func(t *testing.T, contents []byte) {
		for _, line := range [][]string{
			{"show", "-"}, {"show", "-", "--show-secrets"}, {"show", "-", "-o", "json"}, {"get", "-", "db"}, {"check", "-"},
			{"stackref", "-", "--show-secrets"}, {"stackref", other, "-"}, {"diff", "-", other}, {"convert", "-", "--to", "state"},
		} {
			got := run(contents, line...)
			require.Contains(t, []int{0, 1, 2}, got.status)
			require.True(t, got.status != 2 || got.stdout == "" && got.stderr != "", "%q: %+v", line, got)
			printed := got.stdout + got.stderr
			require.True(t, utf8.ValidString(printed))
			require.Negative(t, strings.IndexFunc(printed, func(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }), "%q: %q", line, printed)
		}
		if redacted := run(contents, "redact", "-"); redacted.status == 0 {
			again := run([]byte(redacted.stdout), "check", "-")
			require.NotEqual(t, 2, again.status, "%s\n%s", redacted.stdout, again.stderr)
		}
	})
}

func TestAFileThatIsEasilyMistakenIsNamed(t *testing.T) {
	for text, advice := range map[string]string{
		"name: app\nruntime: go\nconfig:\n  a:\n    type: string\n": "Pulumi.<stack>.yaml",
		"KEY         VALUE\naws:region  eu-west-1\n":                "give it --json",
	} {
		got := run([]byte(text), "redact", "-")
		assert.Equal(t, result{stderr: got.stderr, status: 2}, got)
		assert.Contains(t, got.stderr, advice)
	}
	assert.Equal(t, 2, run(nil, "find", t.TempDir(), "--text", "a").status)
}
