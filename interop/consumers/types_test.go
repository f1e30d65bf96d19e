package consumers

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

const (
	// ordinary is read by the programs in testdata.
	ordinary = `{"vpcId":"vpc-1","port":5432,"subnets":["a","b"],"password":S("CANARY")S,"tokens":S({"CANARY-key":"CANARY"})S,
		"login":{"user":"admin","password":S("CANARY")S},"rules":[{"port":1,"note":"n"},{"port":2}],"db-url":"u","file":{@asset,"text":"hi"}}`
	awkward = `{"":1,"class":1,"Class":1,"self":1,"0":1,"a b":1,"a_b":1,"aB":1,"q\"\\":1,"*/":1,"\n\u2028\u0007\udb40\udc01":1,"名":1,"__proto__":1,
		"Outputs":{"a":1},"read":{"a":1},"stack":{"-":1},"tags":{"a,b":1,"` + "`" + `":2},"mixed":[1,"a",null,[true],{"a":null},S({"k":1})S],
		"nulls":[null,{"a b":[]}],"none":null,"ref":{@ref,"urn":"urn:pulumi:s::p::a:b:C::c"},"files":[{@archive,"path":"a.zip"}]}`
)

// typeCases returns files of outputs by a name for each.
func typeCases(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{
		"ordinary": wiretest.JSON(ordinary), "awkward": wiretest.JSON(awkward), "empty": `{}`,
		"deep": strings.Repeat(`{"a":[`, 200) + strings.Repeat(`]}`, 200),
	}
	generated := map[string]inspect.Node{}
	for seed := range 60 {
		generated[fmt.Sprint("case", seed)] = inspect.Of(fuzz.Value().Example(seed))
	}
	text, err := pvjson.Encode(inspect.NewMap(generated).Value(), pvjson.State, codec.RevealSecrets(), codec.DropDependencies())
	require.NoError(t, err)
	texts["generated"] = string(text)

	files := map[string]string{"sealed": filepath.Join(wiretest.Root(t), "testdata", "state", "every-kind.json")}
	for name, text := range texts {
		files[name] = filepath.Join(t.TempDir(), name+".json")
		require.NoError(t, os.WriteFile(files[name], []byte(text), 0o600))
	}
	return files
}

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s%s", stdout, &stderr)
	return string(stdout)
}

func TestPrintedTypesCompile(t *testing.T) {
	root, cases := wiretest.Root(t), typeCases(t)
	pvwire := filepath.Join(t.TempDir(), "pvwire")
	run(t, root, "go", "build", "-buildvcs=false", "-o", pvwire, "./cmd/pvwire")
	// write prints each case, and returns the files' paths. Odd keys in secrets must be quoted too.
	write := func(t *testing.T, dir, language, extension string) (paths []string) {
		for name, file := range cases {
			source := run(t, dir, pvwire, "types", file, "--lang", language, fmt.Sprint("--show-secrets=", name == "generated"))
			assert.NotContains(t, source, "CANARY")
			paths = append(paths, filepath.Join(dir, name+extension))
			require.NoError(t, os.WriteFile(paths[len(paths)-1], []byte(source), 0o600))
		}
		return paths
	}

	t.Run("TypeScript", func(t *testing.T) {
		dir, modules := t.TempDir(), filepath.Join(root, "interop", "node", "node_modules")
		require.DirExists(t, filepath.Join(modules, "typescript"), "TypeScript is missing: run interop/setup")
		require.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
		require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/typescript")))
		tsc := []string{"node", filepath.Join(modules, "typescript", "bin", "tsc"), "--strict", "--noEmit", "--skipLibCheck", "--target", "es2022", "--module", "node16", "user.ts"}
		run(t, dir, append(tsc, write(t, dir, "ts", ".ts")...)...)
	})

	t.Run("Python", func(t *testing.T) {
		dir := t.TempDir()
		run(t, dir, append([]string{"python3", "-W", "error", "-m", "py_compile"}, write(t, dir, "python", ".py")...)...)
	})

	t.Run("Go", func(t *testing.T) {
		// An overlay puts the files into this module, which has Pulumi's SDK.
		dir, overlay, build := t.TempDir(), map[string]string{}, []string{"go", "build", "-overlay"}
		build = append(build, filepath.Join(dir, "overlay.json"))
		for _, path := range write(t, dir, "go", ".go") {
			pkg := "printed/" + strings.TrimSuffix(filepath.Base(path), ".go")
			overlay[pkg+"/types.go"], build = path, append(build, "./"+pkg)
		}
		overlay["printed/main.go"] = "testdata/user.go.txt"
		text, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(build[3], text, 0o600))
		run(t, ".", build...)
		assert.Equal(t, `vpc-1 false
5432 false
[a b] false
CANARY true
map[CANARY-key:CANARY] true
{CANARY admin} true
[{n 1} { 2}] false
hi false
the stack's output db-url is missing, or has another type now
`, run(t, ".", "go", "run", "-buildvcs=false", "-overlay", build[3], "./printed"))
	})
}
