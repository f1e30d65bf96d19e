package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/cli"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(name, []byte(wiretest.JSON(text)), 0o600))
	return name
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heapWatcher is a standard output that notes the live heap after each few megabytes.
type heapWatcher struct{ written, next, peak int64 }

func (w *heapWatcher) Write(b []byte) (int, error) {
	if w.written += int64(len(b)); w.written > w.next {
		w.peak, w.next = max(w.peak, liveHeap()), w.written+4<<20
	}
	return len(b), nil
}

func TestNeitherInputNorOutputIsHeld(t *testing.T) {
	const size, mostHeld = 16 << 20, 8 << 20
	bag := `{"pin":{@secret,"plaintext":"\"CANARY-pin\""},"text":"` + strings.Repeat("x", 16<<10) + `"}`
	log := saved(t, strings.Repeat(`{"method":"/pulumirpc.ResourceProvider/Check","request":{"news":`+bag+"}}\n", 1024))
	export := saved(t, `{"version":3,"deployment":{"resources":[`+strings.Repeat(`{"urn":"u","inputs":`+bag+"},", 1024)+`{"urn":"u"}]}}`)
	longKey := saved(t, `{"`+strings.Repeat("k", 16<<10)+`":[`+strings.Repeat("1,", 1024)+"1]}")
	deep := saved(t, strings.Repeat("[", 990)+strings.Repeat("1,", 10_000)+"1"+strings.Repeat("]", 990))
	for _, line := range [][]string{
		{"show", log, "--full"}, {"get", log, ""}, {"redact", log}, {"redact", export}, {"show", longKey, "-o", "json"}, {"get", deep, ""},
	} {
		var stdout heapWatcher
		before := liveHeap()
		require.Equal(t, 0, cli.Run(line, nil, &stdout, io.Discard), line)
		assert.Greater(t, stdout.written, int64(size), line)
		assert.Less(t, stdout.peak-before, int64(mostHeld), line)
	}
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	nested := strings.Repeat("S(", 30) + `"x"` + strings.Repeat(")S", 30)
	for cause, c := range map[string]struct{ text, line string }{
		"more parts than the limit of 4 million": {"[" + strings.Repeat("0,", 4_000_000) + "0]", "check -"},
		"a single value has more parts":          {"\x0a\x12" + strings.Repeat("\x0a\x00", 4_000_000), "check -"},
		"larger than the limit of 4 MiB":         {"config:\n" + strings.Repeat("#", 4<<20), "check -"},
		"doubles their escapes":                  {wiretest.JSON(nested), "convert - --to state --show-secrets"},
	} {
		got := run([]byte(c.text), strings.Fields(c.line)...)
		assert.Equal(t, result{stderr: got.stderr, status: 2}, got)
		assert.Contains(t, got.stderr, cause)
	}
}

// These took quadratic time once, so that the test would not end.
func TestManySecretsAndRepetitiveOnes(t *testing.T) {
	var outputs strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&outputs, `"s%d":S("CANARY-%05d")S,"c%d":"CANARY-%05d",`, i, i, i, i)
	}
	got := run([]byte(wiretest.JSON(`{"name":"n","outputs":{`+outputs.String()+`"z":1}}`)), "stackref", "-")
	assert.Equal(t, 5000, strings.Count(got.stdout, "warning secret-copy"))
	assert.NotContains(t, got.stdout, "CANARY")

	long := strings.Repeat("a", 500_000)
	got = run([]byte(wiretest.JSON(`{"s":S("`+long+`")S,"t":"<`+long+long+`>"}`)), "redact", "-")
	assert.Contains(t, got.stdout, `"t":"<[secret]>"`)
}

// changingOutput changes a file as soon as the command prints.
type changingOutput struct {
	name    string
	printed strings.Builder
}

func (w *changingOutput) Write(b []byte) (int, error) {
	w.printed.Write(b)
	return len(b), os.WriteFile(w.name, []byte(strings.Repeat("CANARY\n", 1<<20)), 0o600)
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	entry := `{"method":"/pulumirpc.Engine/Log","request":{"message":"` + strings.Repeat("x", 1000) + `"}}` + "\n"
	stdout := changingOutput{name: saved(t, strings.Repeat(entry, 3000))}
	var stderr strings.Builder
	assert.Equal(t, 2, cli.Run([]string{"redact", stdout.name}, nil, &stdout, &stderr))
	assert.Contains(t, stderr.String(), "the file changed while it was being read")
	assert.NotContains(t, stdout.printed.String(), "CANARY")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteIsReportedOnce(t *testing.T) {
	for _, text := range []string{"[1]", "[" + strings.Repeat("1,", 50_000) + "1]"} {
		for _, format := range []string{"text", "json"} {
			var stderr strings.Builder
			assert.Equal(t, 2, cli.Run([]string{"show", "-", "-o", format}, strings.NewReader(text), fullDisk{}, &stderr))
			assert.Equal(t, "pvwire: cannot write the result: no space left\n", stderr.String())
		}
	}
}
