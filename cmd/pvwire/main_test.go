package main

import (
	"bytes"
	"flag"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"weak"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/cli"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

var update = flag.Bool("update", false, "rewrite the expected output in the transcripts")

func TestMain(m *testing.M) { testscript.Main(withoutKeys{m}, map[string]func(){"pvwire": main}) }

// withoutKeys keeps the developer's own keys out of the tests.
type withoutKeys struct{ *testing.M }

func (m withoutKeys) Run() int {
	os.Unsetenv("PULUMI_CONFIG_PASSPHRASE")
	os.Unsetenv("PULUMI_CONFIG_PASSPHRASE_FILE")
	os.Unsetenv("PVWIRE_KEY_COMMAND")
	return m.M.Run()
}

// In a transcript, samples/ is the top testdata folder, files named *.json and *.jsonl
// may use wiretest's shorthand, and "exits N ARGS" runs pvwire and checks its status.
func TestTranscripts(t *testing.T) {
	samples := filepath.Join(wiretest.Root(t), "testdata")
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/scripts",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PASSPHRASE", wiretest.Passphrase)
			files, err := filepath.Glob(filepath.Join(env.WorkDir, "*.json*"))
			require.NoError(t, err)
			for _, file := range files {
				short, err := os.ReadFile(file)
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(file, []byte(wiretest.JSON(string(short))), 0o600))
			}
			return os.CopyFS(filepath.Join(env.WorkDir, "samples"), os.DirFS(samples))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("pvwire", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if _, err := strconv.Atoi(args[0]); err != nil || got != args[0] {
		ts.Fatalf("exit status %s, want %s", got, args[0])
	}
}

// result is what one run in this process gave.
type result struct {
	stdout, stderr string
	status         int
}

func run(stdin []byte, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := cli.Run(args, bytes.NewReader(stdin), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), status}
}

// The fuzzer makes many runs in one process, and runs out of memory if they stay reachable.
func TestARunLeavesNothingReachable(t *testing.T) {
	stdin := bytes.NewReader([]byte(`{"a":1}`))
	held := weak.Make(stdin)
	require.Zero(t, cli.Run([]string{"check", "-"}, stdin, io.Discard, io.Discard))
	// A pool lets go at the second collection.
	runtime.GC()
	runtime.GC()
	assert.Nil(t, held.Value())
}
