package leak_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(wiretest.JSON(text)), 0o600))
	}
	return folder
}

func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(folder, name))
			files[name] = string(text)
		}
		return err
	}))
	return files
}

func TestFilesThatWereOpenedApartShareTheirSecretsInASet(t *testing.T) {
	var files []*pvfile.File
	for _, text := range []string{`{"a":S("CANARY-one")S}`, `{"a":S("CANARY-two")S}`, `{"a":S("CANARY-own")S,"b":"CANARY-one CANARY-two CANARY-own"}`} {
		file, err := pvfile.NewGroup(pvfile.ShowSecrets()).OpenBytes("f", []byte(wiretest.JSON(text)))
		require.NoError(t, err)
		files = append(files, file)
	}
	known, err := leak.Learn(files[0], files[1])
	require.NoError(t, err)
	var masking sync.WaitGroup
	for range 4 {
		masking.Go(func() { assert.Equal(t, "[secret] [secret]", known.Mask("CANARY-one CANARY-two")) })
	}
	masking.Wait()
	assert.Equal(t, `"a [secret]"`, known.MaskValue(codec.String("a CANARY-one")).String())

	var redacted strings.Builder
	report, err := known.Redact(&redacted, files[2])
	require.NoError(t, err)
	assert.Equal(t, leak.Report{Secrets: 1, Copies: 1}, report)
	assert.Contains(t, redacted.String(), `"b":"[secret] [secret] [secret]"`)
}

const export = `{"version":3,"deployment":{"resources":[{"urn":"urn:pulumi:s::p::a:b:C::n","inputs":{"pw":{@secret,"plaintext":"\"CANARY-pass\""}}}]}}`

func TestRedactFilesPoolsSecretsAndWritesOneCopyOfEach(t *testing.T) {
	in := folderOf(t, map[string]string{
		"export.json": export, "ci/console.txt": "[12:00] bad CANARY-pass\r\n\xff\n", "plugin": "\x00\x01", "credentials.json": `{"accessTokens":{}}`,
	})
	out := filepath.Join(in, "out")
	written, gaps, err := leak.RedactFiles(pvfile.NewGroup(), out, []string{in})
	require.NoError(t, err)
	assert.Len(t, written, 2)
	assert.Regexp(t, `credentials.json got no copy.*plugin got no copy.*name the stack's Pulumi.<stack>.yaml, or.*console.txt is not UTF-8`, fmt.Sprint(gaps))
	assert.Equal(t, map[string]string{
		"export.json": wiretest.JSON(strings.Replace(export, "CANARY-pass", "[secret]", 1)), "ci/console.txt": "[12:00] bad [secret]\r\n\xff\n",
	}, contentsOf(t, out))
}

func TestRedactFilesTellsFilesOfOneNameApartAndKeepsCompression(t *testing.T) {
	in, out := folderOf(t, map[string]string{"a/dev.json": export, "b/dev.json": export, "dev.json.gz": export}), t.TempDir()
	_, _, err := leak.RedactFiles(pvfile.NewGroup(), out, []string{in + "/a/dev.json", in + "/b/dev.json", in + "/dev.json.gz"})
	require.NoError(t, err)
	copies := contentsOf(t, out)
	require.Len(t, copies, 3)
	unpacker, err := gzip.NewReader(strings.NewReader(copies["dev.json.gz"]))
	require.NoError(t, err)
	unpacked, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	assert.Equal(t, []string{string(unpacked), string(unpacked)}, []string{copies["a/dev.json"], copies["b/dev.json"]})
}

func TestRedactFilesWritesNothingIfAnythingFails(t *testing.T) {
	for cause, other := range map[string]string{
		"the JSON is truncated": export[:60],
		// This one fails only when it is written, after the first copy.
		"more follows the first YAML document": "config:\n  p:a: 1\n---\nb: 2\n",
	} {
		in, out := folderOf(t, map[string]string{"a.json": export, "b": other}), t.TempDir()
		_, _, err := leak.RedactFiles(pvfile.NewGroup(), out, []string{in})
		require.ErrorContains(t, err, cause)
		assert.Empty(t, contentsOf(t, out))
	}
}

func TestRedactFilesNeverOverwritesAnInput(t *testing.T) {
	in := folderOf(t, map[string]string{"a.json": export, "sub/a.json": export})
	before := contentsOf(t, in)
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(in, link))
	for _, c := range []struct{ out, path, secretsFrom string }{
		{in, in, ""}, {in + "/sub", in, ""}, {in, in + "/a.json", ""}, {link, in + "/a.json", ""}, {in + "/sub/..", in + "/sub/a.json", in + "/a.json"},
	} {
		_, _, err := leak.RedactFiles(pvfile.NewGroup(pvfile.SecretsFrom(strings.Fields(c.secretsFrom)...)), c.out, []string{c.path})
		require.ErrorContains(t, err, "overwrite an input", c)
		assert.Equal(t, before, contentsOf(t, in))
	}
}

func TestFindSaysOnlyWhatItKnows(t *testing.T) {
	tangled := strings.Repeat(`%25252525 \\\\\\\\+&amp;amp;amp; `, 1000)
	in := folderOf(t, map[string]string{
		"utf16.txt": "utf-8, then C\x00A\x00N\x00", "tangled.txt": tangled, "tangled.json": `{"a":"` + tangled + `"}`, "o+p+dev-20260101T000000.log": string(wiretest.Sample(t, "cli/organization+replsecret+dev-20261229T025347.log")),
	})
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(in, "linked")))
	search, err := leak.Find(pvfile.NewGroup(), "CANARY-pass", in)
	require.NoError(t, err)
	assert.Empty(t, search.Matches)
	assert.Empty(t, search.Errors)
	var unsearched []string
	for _, gap := range search.Unsearched {
		unsearched = append(unsearched, filepath.Base(gap.File))
	}
	assert.Equal(t, []string{"linked", "o+p+dev-20260101T000000.log", "tangled.json", "tangled.txt", "utf16.txt"}, unsearched)
}

func TestACompoundSecretIsFoundByItsParts(t *testing.T) {
	const account = `{"type":"service_account","project_id":"acme-production","private_key":"x8Kq2LmZ0pR7vTn4Ws6YbC1d","token_uri":"https://oauth2.example.com/token"}`
	in := folderOf(t, map[string]string{"a.json": `{"project":"acme-production","key":"x8Kq2LmZ0pR7vTn4Ws6YbC1d","all":` + strconv.Quote(account) + `}`})
	search, err := leak.Find(pvfile.NewGroup(), account, in)
	require.NoError(t, err)
	inPart := map[string]bool{}
	for _, match := range search.Matches {
		inPart[match.Path.String()] = match.InPart
	}
	assert.Equal(t, map[string]bool{"all": false, "key": true}, inPart)
}
