package engine

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// sandbox is a file backend, and the commands that work on it. Nothing in it reaches
// the network or the user's own Pulumi settings.
type sandbox struct {
	dir     string
	engine  string
	env     []string
	program string // The address of the running example program.
}

// newSandbox returns a sandbox with the example provider and program.
func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	s, examples := newEmptySandbox(t), filepath.Join(wiretest.Root(t), "interop", "examples")
	s.build(t, "pulumi-resource-demo", filepath.Join(examples, "provider"))
	s.build(t, "program", filepath.Join(examples, "program"))
	s.program = s.startServer(t, "program")
	return s
}

func newEmptySandbox(t *testing.T) *sandbox {
	t.Helper()
	s := &sandbox{dir: t.TempDir(), engine: filepath.Join(wiretest.Root(t), ".tools", "pulumi")}
	require.FileExists(t, s.engine, "the engine is missing: run interop/setup")
	require.NoError(t, os.Mkdir(s.path("backend"), 0o700))
	s.env = []string{
		"PATH=" + s.path("bin"),
		"HOME=" + s.dir,
		"USER=test",
		"PULUMI_BACKEND_URL=file://" + filepath.ToSlash(s.path("backend")),
		"PULUMI_HOME=" + s.path("home"),
		"PULUMI_CONFIG_PASSPHRASE=" + wiretest.Passphrase,
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_DISABLE_REGISTRY_RESOLVE=true",
		"PULUMI_ENABLE_AUTOMATIC_AGENT_SIGNUP=false",
		"PULUMI_DEBUG_COMMANDS=true",
	}
	return s
}

func (s *sandbox) path(parts ...string) string {
	return filepath.Join(append([]string{s.dir}, parts...)...)
}

func (s *sandbox) build(t *testing.T, name, source string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", s.path("bin", name), ".")
	cmd.Dir = source
	succeed(t, cmd)
}

// startServer starts a command that prints where it listens, and returns that line.
func (s *sandbox) startServer(t *testing.T, name string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), s.path("bin", name))
	cmd.Env, cmd.Stderr = s.env, os.Stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	address, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(address)
}

// newStack makes a project with the one stack dev.
func (s *sandbox) newStack(t *testing.T, project string) {
	t.Helper()
	require.NoError(t, os.Mkdir(s.path(project), 0o700))
	require.NoError(t, os.WriteFile(s.path(project, "Pulumi.yaml"), []byte("name: "+project+"\nruntime: go\n"), 0o600))
	s.pulumi(t, project, "stack", "init", "dev")
}

// pulumi runs the engine in a project, and returns its standard output.
func (s *sandbox) pulumi(t *testing.T, project string, args ...string) []byte {
	t.Helper()
	return succeed(t, s.engineCommand(t, project, args...))
}

func (s *sandbox) engineCommand(t *testing.T, project string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), s.engine, append([]string{"--non-interactive"}, args...)...)
	cmd.Dir, cmd.Env = s.path(project), s.env
	return cmd
}

// deploy runs a preview or an update of the example program.
func (s *sandbox) deploy(t *testing.T, project string, args ...string) []byte {
	t.Helper()
	return s.pulumi(t, project, s.withProgram(args...)...)
}

func (s *sandbox) withProgram(args ...string) []string {
	return append(args, "--client="+s.program, "--exec-kind=auto.inline")
}

func (s *sandbox) checkpoint(project string) string {
	return s.path("backend", ".pulumi", "stacks", project, "dev.json")
}

func succeed(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", cmd, stdout, &stderr)
	return stdout
}
