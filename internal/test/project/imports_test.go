package project

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const module = "github.com/pvwire/pvwire"

var blankLines = regexp.MustCompile(`\n+`)

// list returns the lines that go list prints, sorted and unique.
func list(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.Command("go", append([]string{"list"}, args...)...)
	command.Dir = wiretest.Root(t)
	output, err := command.Output()
	require.NoError(t, err)
	return slices.Compact(slices.Sorted(strings.SplitSeq(strings.TrimSpace(blankLines.ReplaceAllString(string(output), "\n")), "\n")))
}

func TestWhatThePackagesLink(t *testing.T) {
	assert.Equal(t, []string{module, "golang.org/x/mod", "google.golang.org/protobuf"},
		list(t, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", "./codec", "./codec/sdk", "./codec/stackref", "./codec/lint"))
	assert.NotContains(t, list(t, "-deps", "./codec/...", "./asset/...", "./secret/..."), "net/http")
	assert.NotContains(t, list(t, "-deps", "./sig", "./secret/...", "./asset/...", "./resourceref"), module+"/codec")
	assert.Equal(t, []string{"errors", "maps", "strconv"}, list(t, "-f", `{{join .Imports "\n"}}`, "./sig", "./asset"))
	assert.NotContains(t, read(t, wiretest.Root(t)+"/go.mod"), "pulumi")
}

func TestUnsafeIsInOneFile(t *testing.T) {
	var users []string
	for _, file := range list(t, "-f", `{{range .GoFiles}}{{$.Dir}}/{{println .}}{{end}}`, "./...") {
		if strings.Contains(read(t, file), "\"unsafe\"\n") {
			users = append(users, strings.TrimPrefix(file, wiretest.Root(t)))
		}
	}
	assert.Equal(t, []string{"/internal/tree/node.go"}, users)
}

// What these need from a Value, anyone can have.
func TestTheCommandAndTheRulesUseOnlyThePublicAPI(t *testing.T) {
	allowed := regexp.MustCompile(`^` + module + `/(cmd/pvwire/internal/|internal/(settings|copies|tree)$)`)
	imports := list(t, "-f", `{{join .Imports "\n"}}`, "./cmd/...", "./codec/lint", "./codec/stackref")
	require.Contains(t, imports, module+"/codec/inspect")
	for _, path := range imports {
		if strings.HasPrefix(path, module) && strings.Contains(path, "/internal/") {
			assert.Regexp(t, allowed, path)
		}
	}
	for _, path := range list(t, "-f", `{{join .Imports "\n"}}`, "./cmd/...", "./examples/...") {
		assert.NotRegexp(t, `^`+module+`/(tool/|codec/)?internal/`, path)
	}
}

func TestTheToolPackagesKnowNothingOfTheCommand(t *testing.T) {
	for _, path := range list(t, "-deps", "./tool/...") {
		assert.NotRegexp(t, `/cmd/|cobra|pflag|x/term$|^flag$`, path)
	}
	// Pulumi's own flags may be named in advice.
	ownFlag := regexp.MustCompile(`--(secrets-from|key-command|resource|all|full|ignore|fail-on|schema|baseline)\b`)
	for _, file := range list(t, "-f", `{{range .GoFiles}}{{$.Dir}}/{{println .}}{{end}}`, "./tool/...") {
		assert.Empty(t, ownFlag.FindString(read(t, file)), file)
	}
}

func TestTheTopInternalFolderLiesBelowCodec(t *testing.T) {
	packages := slices.DeleteFunc(list(t, "./internal/..."), func(path string) bool { return strings.HasPrefix(path, module+"/internal/test/") })
	require.Contains(t, packages, module+"/internal/tree")
	assert.NotContains(t, list(t, append([]string{"-deps"}, packages...)...), module+"/codec")
}
