package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

var release = module.Version{Path: "github.com/pvwire/pvwire", Version: "v0.1.0"}

// shell runs commands in a folder, with more in their environment.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = s.dir, append(os.Environ(), s.env...)
	return command
}

func (s shell) run(words ...string) string {
	s.Helper()
	var stderr strings.Builder
	command := s.command(words...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(s, err, "%q: %s", words, &stderr)
	return strings.TrimSpace(string(output))
}

// snapshot copies the files that git would commit into a new folder.
func snapshot(t *testing.T) string {
	root, dir := wiretest.Root(t), t.TempDir()
	for name := range strings.SplitSeq(shell{T: t, dir: root}.run("git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		contents, err := os.ReadFile(filepath.Join(root, name))
		if os.IsNotExist(err) {
			continue
		}
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), contents, 0o600))
	}
	return dir
}

// newUser has an empty module cache, and no network: the other modules come from this
// machine's own cache, served as a proxy after any that is given.
func newUser(t *testing.T, proxy string, env ...string) shell {
	here := shell{T: t, dir: wiretest.Root(t)}
	here.run("go", "mod", "download")
	proxy += "file://" + filepath.ToSlash(here.run("go", "env", "GOMODCACHE")) + "/cache/download"
	user := shell{t, t.TempDir(), append(env,
		"GOMODCACHE="+t.TempDir(), "GOBIN="+t.TempDir(), "GOPROXY="+proxy, "GONOSUMDB=*", "GOFLAGS=-modcacherw -trimpath", "GOWORK=off")}
	user.run("go", "mod", "init", "example.com/user")
	return user
}

// doesTheMainJob builds the README's example and runs it and the command on samples.
func (s shell) doesTheMainJob(wantVersion string) {
	root := wiretest.Root(s)
	example, err := os.ReadFile(filepath.Join(root, "examples", "outputs", "main.go"))
	require.NoError(s, err)
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, "main.go"), example, 0o600))
	s.run("go", "build", "-mod=mod", "-o", "user", ".")
	inRoot := shell{T: s.T, dir: root}
	assert.Equal(s, "{5432 gen-db [secret]} 2 3", inRoot.run(filepath.Join(s.dir, "user")))

	pvwire := filepath.Join(s.run("go", "env", "GOBIN"), "pvwire")
	assert.Equal(s, "pvwire version "+wantVersion, inRoot.run(pvwire, "--version"))
	report, err := inRoot.command(pvwire, "stackref", "testdata/state/nested-secret-consumer.shown.json").Output()
	require.EqualError(s, err, "exit status 1")
	assert.Contains(s, string(report), "error nested-secret at secretList")
}

func (s shell) installsTheRelease() {
	s.run("go", "get", release.String())
	s.run("go", "install", release.Path+"/cmd/pvwire@"+release.Version)
	s.doesTheMainJob(release.Version)
}

func TestFromAGitURL(t *testing.T) {
	repository := shell{T: t, dir: snapshot(t), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	repository.run("git", "init")
	repository.run("git", "add", ".")
	repository.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-m", "Release")
	repository.run("git", "tag", release.Version)
	repository.run("git", "tag", "pulumi/"+release.Version)
	user := newUser(t, "", "GOPRIVATE="+release.Path, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(repository.dir)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+release.Path,
	)
	user.installsTheRelease()
	user.installsThePulumiModule()
}

const bridgeUser = `package main

import (
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/bridge"
	_ "github.com/pvwire/pvwire/pulumi/monitor"
)

func main() { fmt.Println(codec.ValueOf(property.New(1.0).WithSecret(true), bridge.Types())) }
`

func (s shell) installsThePulumiModule() {
	shell{T: s.T, dir: filepath.Join(wiretest.Root(s), "pulumi")}.run("go", "mod", "download")
	s.run("go", "get", release.Path+"/pulumi@"+release.Version)
	require.NoError(s, os.WriteFile(filepath.Join(s.dir, "main.go"), []byte(bridgeUser), 0o600))
	assert.Equal(s, "[secret] <nil>", s.run("go", "run", "-mod=mod", "."))
}

func TestFromAModuleZip(t *testing.T) {
	source, proxy := snapshot(t), t.TempDir()
	versions := filepath.Join(proxy, release.Path, "@v")
	require.NoError(t, os.MkdirAll(versions, 0o700))
	var archive strings.Builder
	require.NoError(t, zip.CreateFromDir(&archive, release, source))
	assert.NotContains(t, archive.String(), release.String()+"/interop/")
	assert.NotContains(t, archive.String(), release.String()+"/pulumi/")
	goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
	require.NoError(t, err)
	for name, contents := range map[string]string{
		"list": release.Version, release.Version + ".info": `{"Version":"` + release.Version + `"}`,
		release.Version + ".mod": string(goMod), release.Version + ".zip": archive.String(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(versions, name), []byte(contents), 0o600))
	}
	newUser(t, "file://"+filepath.ToSlash(proxy)+",").installsTheRelease()
}

func TestFromACheckout(t *testing.T) {
	checkout, user := snapshot(t), newUser(t, "")
	user.run("go", "mod", "edit", "-require="+release.Path+"@v0.0.0", "-replace="+release.Path+"="+checkout)
	user.run("go", "-C", checkout, "install", "./cmd/pvwire")
	user.doesTheMainJob("(devel)")
}
