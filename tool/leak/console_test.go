package leak_test

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// redactText redacts console output beside an export.
func redactText(t require.TestingT, text string, opts ...pvfile.Option) (string, error) {
	group := pvfile.NewGroup(opts...)
	_, err := group.OpenBytes("export.json", []byte(wiretest.JSON(export)))
	require.NoError(t, err)
	console, err := group.OpenBytes("console.txt", []byte("Updating (dev):\n"+text))
	require.NoError(t, err)
	known, err := leak.Learn(console)
	require.NoError(t, err)
	var redacted strings.Builder
	_, err = known.Redact(&redacted, console)
	return redacted.String(), err
}

// printedEnvelopes are a secret as Node, Go, Python, JSON and YAML print it. Its contents are too
// short to be searched for, so only the envelope can hide them.
var printedEnvelopes = []string{
	"{\n  'KEY': 'SIG',\n  value: { a: '}', pin: 'ZQZQ' }\n}", "map[KEY:SIG value:map[a:b pin:ZQZQ]]", "{'value': ['x', 'ZQZQ'], 'KEY': 'SIG'}",
	"{\n    \"KEY\": \"SIG\",\n    \"plaintext\": \"[\\\"]\\\",\\\"ZQZQ\\\"]\"\n}", "pw:\n  KEY: SIG\n  value:\n    a: b\n    pin: ZQZQ\nnext: 1",
}

func TestAPrintedEnvelopeIsHiddenOrRefusedHoweverALogLaysItOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.NewReplacer("KEY", sig.Key, "SIG", sig.Secret).Replace(rapid.SampledFrom(printedEnvelopes).Draw(t, "envelope"))
		width := rapid.IntRange(0, 140).Draw(t, "width")
		canRefuse := width >= 40 || !strings.ContainsAny(text, "{[")
		if width >= 40 {
			text = regexp.MustCompile(fmt.Sprintf(`(.{%d})`, width)).ReplaceAllString(text, "$1\n")
		}
		prefix := rapid.SampledFrom([]string{"", "    ", "2026-01-01T00:00:00Z ", "[12:00:01] ", "job | "}).Draw(t, "prefix")
		redacted, err := redactText(t, prefix+strings.ReplaceAll(text, "\n", "\n"+prefix)+"\nthe end\n")
		if err != nil && canRefuse {
			require.ErrorContains(t, err, "whose end cannot be found")
			return
		}
		require.NoError(t, err)
		require.NotContains(t, redacted, "ZQ")
		require.Contains(t, redacted, "the end")
	})
}

func TestTextThatCannotBeMadeSafeIsRefusedWithItsLine(t *testing.T) {
	for text, cause := range map[string]string{
		`{"method":"/pulumirpc.LanguageRuntime/Run","request":{"config":{"a:pin":"4711"}}}`: "JSON that Pulumi wrote",
		`12:00 "urn": "urn:pulumi:s::p::a:b:C::n",`:                                         "JSON that Pulumi wrote",
		"inputs=cHVsdW1\npUHYqawppCgZlbmdp":                                                 "logged value",
		strings.Repeat("-", 70<<10) + "C\x00A\x00":                                          "UTF-16",
	} {
		redacted, err := redactText(t, text)
		assert.Regexp(t, "console.txt: on or after line 2, the text has .*"+cause, err)
		assert.Empty(t, redacted)
	}
}

func TestConsoleOutputLosesPassphrasesAndAssignedCredentials(t *testing.T) {
	redacted, err := redactText(t, "config:\n a: b: c\nmy open sesame\n+ DB_PASSWORD=pp REGION=eu USE_TOKEN=true\nGET /?access_token=CANARY-token&a=1: bad CANARY-token\n",
		pvfile.Passphrases("open sesame"))
	require.NoError(t, err)
	assert.Equal(t, "Updating (dev):\nconfig:\n a: b: c\nmy [secret]\n+ DB_PASSWORD=[secret] REGION=eu USE_TOKEN=true\nGET /?access_token=[secret]&a=1: bad [secret]\n", redacted)
}

func TestADamagedFileIsAnErrorWhicheverJobMeetsItFirst(t *testing.T) {
	for name, job := range map[string]func(*pvfile.Group, string){
		"none":  func(*pvfile.Group, string) {},
		"find":  func(g *pvfile.Group, name string) { _, _ = leak.Find(g, "x", name) },
		"check": func(g *pvfile.Group, name string) { file, _ := g.Open(name); _, _ = check.Files([]*pvfile.File{file}) },
	} {
		group, damaged := pvfile.NewGroup(), filepath.Join(folderOf(t, map[string]string{"a.json": export[:60]}), "a.json")
		if job(group, damaged); name == "none" {
			_, _ = group.Open(damaged)
		}
		sound, err := group.OpenBytes("b.json", []byte(`{"a":1}`))
		require.NoError(t, err)
		_, err = leak.Learn(sound)
		assert.ErrorContains(t, err, "truncated", name)
	}
}

func TestADamagedFileOfAnotherGroupDoesNotSpoilASet(t *testing.T) {
	sound, err := pvfile.NewGroup().OpenBytes("a.json", []byte(wiretest.JSON(export)))
	require.NoError(t, err)
	damaged, err := pvfile.NewGroup().OpenBytes("b.json", []byte(export[:60]))
	require.NoError(t, err)
	known, err := leak.Learn(sound)
	require.NoError(t, err)
	_, err = known.Redact(io.Discard, damaged)
	require.ErrorContains(t, err, "truncated")
	_, err = known.Redact(io.Discard, sound)
	require.NoError(t, err)

	// A long text is cached, and fmt looks inside a pointer if the verb is wrong for it.
	known.Mask(strings.Repeat("CANARY-pass ", 40))
	for _, verb := range []string{"%s", "%q", "%t", "%v", "%#v"} {
		assert.NotContains(t, fmt.Sprintf(verb, []any{known, sound, sound.Group()}), "CANARY", verb)
	}
}

func TestCopiesGetNamesThatAreSafeAndDistinct(t *testing.T) {
	in, out := folderOf(t, map[string]string{"CANARY-pass.json": export, "a/x.json": export, "b/a": export}), t.TempDir()
	_, _, err := leak.RedactFiles(pvfile.NewGroup(), out, []string{in + "/CANARY-pass.json", in + "/b/a", in + "/a"})
	require.ErrorContains(t, err, "a file and a folder would both be copied")
	assert.Empty(t, contentsOf(t, out))

	// The original there would stand among the copies.
	_, _, err = leak.RedactFiles(pvfile.NewGroup(), in+"/b", []string{folderOf(t, map[string]string{"c.json": export}), in})
	require.ErrorContains(t, err, "is among the inputs")

	_, _, err = leak.RedactFiles(pvfile.NewGroup(), out, []string{in + "/CANARY-pass.json"})
	require.NoError(t, err)
	assert.Contains(t, contentsOf(t, out), "[secret].json")
}

func TestAnEndedContextDoesNotWaitForAPipe(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	pipe, writer := io.Pipe()
	defer writer.Close()
	go func() {
		_, _ = writer.Write([]byte("{"))
		cancel()
	}()
	_, err := pvfile.Open("-", pvfile.Stdin(pipe), pvfile.Context(ctx))
	assert.ErrorIs(t, err, context.Canceled)
}
