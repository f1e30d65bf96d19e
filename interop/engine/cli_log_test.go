package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const leakyVM = "urn:pulumi:dev::leaky::old:index:Vm::vm"

// leakyLogs returns the CLI's logs of the leaky stack.
func leakyLogs(t *testing.T, s *sandbox) []string {
	logs, err := filepath.Glob(s.path("home", "logs", "organization+leaky+dev-*.log"))
	require.NoError(t, err)
	require.NotEmpty(t, logs)
	return logs
}

// changeLeaky replaces a resource of the leaky stack under another password, and saves what an operator would attach.
// It returns the CLI's log of that update.
func changeLeaky(t *testing.T, s *sandbox) (updateLog string) {
	s.pulumi(t, "leaky", "config", "set", "--secret", "password", "CANARY-changed")
	save := func(name string, text []byte) { require.NoError(t, os.WriteFile(s.path("run", name), text, 0o600)) }
	require.NoError(t, os.Mkdir(s.path("run"), 0o700))
	save("summary.json", s.pulumi(t, "leaky", "preview", "--output", "json", "--replace", leakyVM))
	up := s.engineCommand(t, "leaky", "up", "--yes", "--diff", "-v", "9", "--logtostderr", "--replace", leakyVM)
	up.Env = append(up.Env, "PULUMI_DEBUG_GRPC="+s.path("replace.grpc.jsonl"))
	printed, err := up.CombinedOutput()
	require.NoError(t, err, "%s", printed[max(len(printed)-2000, 0):])
	save("verbose.txt", printed)
	// The CLI names a log by the second, so the next command could overwrite this one.
	newest := slices.Max(leakyLogs(t, s))
	updateLog = strings.TrimSuffix(newest, ".log") + "-update.log"
	require.NoError(t, os.Rename(newest, updateLog))
	save("console.txt", s.pulumi(t, "leaky", "preview", "--diff", "--show-sames"))
	save("stack.json", s.pulumi(t, "leaky", "stack", "--output", "json"))
	save("state-get.json", s.pulumi(t, "leaky", "state", "get", "vm", "--output", "json"))
	return updateLog
}

func TestEverythingThatARunLeavesBehindCanBeSearchedAndRedacted(t *testing.T) {
	t.Parallel()
	s := newEmptySandbox(t)
	s.build(t, "pulumi-resource-demo", filepath.Join(wiretest.Root(t), "interop", "examples", "provider"))
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	deployLeaky(t, s)
	update := changeLeaky(t, s)
	logs := leakyLogs(t, s)
	require.Regexp(t, `(?m)^vm .*replace`, string(succeed(t, s.pvwire(t, "ls", update, "--secrets-from", s.checkpoint("leaky")))))
	require.NoError(t, os.WriteFile(s.path("run", "decrypted.jsonl"), s.pulumi(t, "leaky", "logs", "decrypt", update), 0o600))

	t.Run("find opens the logs with the key of their stack", func(t *testing.T) {
		printed, _ := s.pvwire(t, "find", s.path("home", "logs"), s.path("backend"), "--text", "CANARY-changed").CombinedOutput()
		assert.Regexp(t, `dev-\d+T\d+.*\.log\n(  .*\n)*.*::vm\n +secret `, string(printed))
		assert.NotContains(t, string(printed), "not searched")
		printed, _ = s.pvwire(t, "find", s.path("home", "logs"), "--text", "CANARY-changed").CombinedOutput()
		assert.Contains(t, string(printed), fmt.Sprintf("%d places not searched in full", len(logs)))
	})

	t.Run("trace gives the planner's decision", func(t *testing.T) {
		for _, log := range []string{update, s.path("run", "decrypted.jsonl"), s.path("run", "verbose.txt")} {
			assert.Regexp(t, `(?m)^vm +Vm +→ replace`, string(succeed(t, s.pvwire(t, "trace", log, "--secrets-from", s.checkpoint("leaky")))), log)
			journey := succeed(t, s.pvwire(t, "trace", log, "-r", "vm", "--secrets-from", s.checkpoint("leaky")))
			assert.Contains(t, string(journey), "Plan: replace")
			assert.Empty(t, canariesIn(journey), log)
		}
	})

	t.Run("trace sees a replacement that no Diff asked for", func(t *testing.T) {
		assert.Regexp(t, `(?m)^vm +Vm .*→ replace\n +no Diff asked for this`, string(succeed(t, s.pvwire(t, "trace", s.path("replace.grpc.jsonl")))))
	})

	t.Run("each file has its form", func(t *testing.T) {
		for name, want := range map[string]string{
			"summary.json": `vm .*replace`, "verbose.txt": `vm .*replace`, "decrypted.jsonl": `vm .*replace, .*\d+ inputs`, "stack.json": `vm `, "state-get.json": `vm .* inputs`,
		} {
			assert.Regexp(t, "(?m)^"+want, string(succeed(t, s.pvwire(t, "ls", s.path("run", name)))), name)
		}
	})

	t.Run("redact leaves no canary", func(t *testing.T) {
		verbose, err := os.ReadFile(s.path("run", "verbose.txt"))
		require.NoError(t, err)
		require.NotEmpty(t, canariesIn(verbose))
		succeed(t, s.pvwire(t, "redact", s.path("run"), s.path("home", "logs"), s.path("backend"), "--out", s.path("report")))
		count := 0
		require.NoError(t, filepath.WalkDir(s.path("report"), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(name)
			count++
			assert.Empty(t, canariesIn(text), name)
			return err
		}))
		assert.Greater(t, count, len(logs)+6)
	})
}
