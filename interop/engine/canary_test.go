package engine

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const leakedPassword = "CANARY p&ss/word"

var (
	canary    = regexp.MustCompile(`CANARY[\w-]*|` + wiretest.Passphrase)
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{8,}`)
)

// canariesIn also looks through base64.
func canariesIn(text []byte) []string {
	found := canary.FindAllString(string(text), -1)
	for _, run := range base64Run.FindAllString(string(text), -1) {
		for skip := range 4 {
			decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:])
			found = append(found, canary.FindAllString(string(decoded), -1)...)
		}
	}
	return found
}

// deployLeaky runs the program in the folder leaky, and has the engine write every kind of file.
func deployLeaky(t *testing.T, s *sandbox) {
	s.build(t, "pulumi-language-leaky", filepath.Join(wiretest.Root(t), "interop", "engine", "leaky"))
	require.NoError(t, os.MkdirAll(s.path("leaky", "old"), 0o700))
	save := func(name string, text []byte) { require.NoError(t, os.WriteFile(s.path("leaky", name), text, 0o600)) }
	save("Pulumi.yaml", []byte("name: leaky\nruntime: leaky\nplugins:\n  providers:\n    - {name: old, path: old}\n"))
	save("old/PulumiPlugin.yaml", []byte("runtime: leaky\n"))
	s.env = append(s.env, "PULUMI_EXPERIMENTAL=true", "MADE_UP=CANARY9")
	s.pulumi(t, "leaky", "stack", "init", "dev")
	s.pulumi(t, "leaky", "config", "set", "--secret", "password", leakedPassword)
	s.pulumi(t, "leaky", "config", "set", "--secret", "--path", "db.pin", "CANARY1")
	s.pulumi(t, "leaky", "config", "set", "--secret", "old:login", "CANARY2")
	logged := func(name string, args ...string) []byte {
		cmd := s.engineCommand(t, "leaky", append(args, "--event-log", name+".events.jsonl")...)
		cmd.Env = append(cmd.Environ(), "PULUMI_DEBUG_GRPC="+s.path("leaky", name+".grpc.jsonl"))
		return succeed(t, cmd)
	}
	logged("up", "up", "--yes", "--skip-preview")
	save("preview.json", logged("preview", "preview", "--json", "--show-sames", "--save-plan", "plan.json"))
	save("export.json", s.pulumi(t, "leaky", "stack", "export"))
	save("shown-export.json", s.pulumi(t, "leaky", "stack", "export", "--show-secrets"))
	save("shown-config.json", s.pulumi(t, "leaky", "config", "--json", "--show-secrets"))
}

func TestNoCommandPrintsACanaryFromTheEnginesFiles(t *testing.T) {
	s := newSandbox(t)
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	deployLeaky(t, s)
	log, err := os.ReadFile(s.path("leaky", "up.grpc.jsonl"))
	require.NoError(t, err)
	require.Subset(t, canariesIn(log), []string{
		"CANARY1", "CANARY2", "CANARY3", "CANARY4", "CANARY5", "CANARY6", "CANARY7", "CANARY8", "CANARY9", "CANARY-added-by-a-transform", wiretest.Passphrase,
	})
	require.Contains(t, string(log), "Callbacks/Invoke")

	var files []string
	for _, folder := range []string{"leaky", "backend"} {
		require.NoError(t, filepath.WalkDir(s.path(folder), func(name string, _ fs.DirEntry, err error) error {
			if strings.Contains(name, ".json") && !strings.HasSuffix(name, ".attrs") || strings.HasSuffix(name, ".dev.yaml") {
				files = append(files, name)
			}
			return err
		}))
	}
	require.Greater(t, len(files), 12)
	export := s.path("leaky", "export.json")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			lines := [][]string{{"redact", file}, {"redact", file, "--all"}, {"show", file, "--full"}, {"check", file}, {"diff", file, export}}
			if !strings.Contains(file, "backend") {
				lines = append(lines, [][]string{
					{"get", file, ""}, {"show", file, "-r", "vm", "--full"}, {"get", file, "-r", "vm", "outputs"}, {"stackref", file},
					{"convert", file, "-r", "vm", "outputs", "--to", "rpc"}, {"trace", file}, {"trace", file, "-r", "vm", "--full"},
					{"trace", file, "-r", "explicit", "-o", "json"},
				}...)
			}
			for i, line := range lines {
				// These have only masks or no salt, so they cannot tell what the careless provider copied.
				if regexp.MustCompile(`events|preview\.json|plan|history\.json`).MatchString(filepath.Base(file)) {
					line = append(line, "--secrets-from", s.path("leaky", "Pulumi.dev.yaml"))
				}
				printed, err := s.pvwire(t, line...).CombinedOutput()
				assert.Empty(t, canariesIn(printed), "pvwire %q", line)
				if i < 3 {
					assert.NoError(t, err, "%s", printed)
				}
			}
		})
	}

	for _, file := range []string{export, s.path("leaky", "up.grpc.jsonl")} {
		printed := string(succeed(t, s.pvwire(t, "check", file)))
		assert.Regexp(t, `(?s)warning secret-copy at \S*header.*warning secret-copy at \S*url.*0 errors and 2 warnings`, printed)
	}
	find := s.pvwire(t, "find", s.path("backend"), "--text-from", "-")
	find.Stdin = strings.NewReader(leakedPassword + "\n")
	printed, _ := find.CombinedOutput()
	assert.Equal(t, 1, find.ProcessState.ExitCode())
	assert.Empty(t, canariesIn(printed))
	assert.Regexp(t, `(?s)backups.*plain +outputs.url.*history.json\n +secret +config.*dev.json.bak`, string(printed))
	assert.NotContains(t, string(printed), "could not")
}
