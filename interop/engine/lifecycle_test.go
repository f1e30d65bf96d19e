package engine

import (
	"context"
	"encoding/json"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

const lifeProject = "life"

// life is a sandbox with the example provider, and a program that declares at most one database.
type life struct {
	*sandbox
	scriptedRuntime
	database atomic.Pointer[declaration]
	// outputs are the database's, from the last run of the program.
	outputs atomic.Pointer[databaseOutputs]
}

type databaseOutputs struct {
	URL codec.Output[string] `pulumi:"url"`
}

type declaration struct {
	inputs  codec.Value
	options monitor.Options
}

func newLife(t *testing.T) *life {
	t.Helper()
	l := &life{sandbox: newEmptySandbox(t)}
	l.build(t, "pulumi-resource-demo", filepath.Join(wiretest.Root(t), "interop", "examples", "provider"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, l)
	go func() { _ = server.Serve(listener) }() // If it stops, the engine fails.
	t.Cleanup(server.Stop)
	l.program = listener.Addr().String()
	require.NoError(t, os.Mkdir(l.path("service"), 0o700))
	l.newStack(t, lifeProject)
	l.pulumi(t, lifeProject, "config", "set-all", "--plaintext", "demo:folder="+l.path("service"), "--plaintext", "demo:retries=3")
	return l
}

func (l *life) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	c, err := monitor.Connect(ctx, req)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return &pulumirpc.RunResponse{}, c.RunStack(ctx, func(ctx context.Context, c *monitor.Client) (outputs any, err error) {
		db := l.database.Load()
		if db == nil {
			return nil, nil
		}
		registered, err := c.RegisterResource(ctx, monitor.Custom, "demo:index:Database", "main", db.inputs, db.options)
		if err == nil {
			var state databaseOutputs
			err = registered.Into(&state)
			l.outputs.Store(&state)
		}
		return nil, err
	})
}

// declare changes the program. The inputs are a map's entries in the shorthand of wiretest. The
// version reaches the provider's CheckConfig as one of the engine's own settings.
func (l *life) declare(t *testing.T, inputs string, options monitor.Options) {
	options.Version = "1.0.0"
	l.database.Store(&declaration{wiretest.Value(t, "{"+inputs+"}"), options})
}

// steps previews the program, and returns what would happen to the database and why.
func (l *life) steps(t *testing.T) string {
	t.Helper()
	return strings.Join(stepsOf(t, l.deploy(t, lifeProject, "preview", "--json"), "urn:pulumi:dev::life::demo:index:Database::main"), ", ")
}

// up updates the stack, after which a preview must be empty.
func (l *life) up(t *testing.T) {
	t.Helper()
	l.deploy(t, lifeProject, "up", "--yes", "--skip-preview")
	l.assertSettled(t)
}

func (l *life) assertSettled(t *testing.T) {
	t.Helper()
	l.deploy(t, lifeProject, "preview", "--expect-no-changes")
	assert.NotContains(t, string(readFile(t, l.checkpoint(lifeProject))), "CANARY")
}

func (l *life) refresh(t *testing.T, flags ...string) {
	t.Helper()
	l.pulumi(t, lifeProject, append([]string{"refresh", "--yes", "--skip-preview"}, flags...)...)
}

func (l *life) serviceFile() string { return l.path("service", "db-main.json") }

// stored returns what the service has for the database.
func (l *life) stored(t *testing.T) (db map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal(readFile(t, l.serviceFile()), &db))
	return db
}

// drift changes the database behind Pulumi's back.
func (l *life) drift(t *testing.T, changes map[string]any) {
	t.Helper()
	db := l.stored(t)
	maps.Copy(db, changes)
	text, err := json.Marshal(db)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(l.serviceFile(), text, 0o600))
}

// The service sorts the clients and leaves out the false, and the program leaves out the port.
const (
	baseInputs  = `"password":"CANARY-password","public":false,"schema":{@asset,"text":"hello"},"tier":"free"`
	firstInputs = baseInputs + `,"clients":["web",S("CANARY-client")S,"batch"]`
	awkwardKeys = baseInputs + `,"settings":{"a\\b":"#","a\nb":"#","*":"#","say \"a.b\"":"#","paths":{"C:\\data\\":"#"}}`
)

// TestTheLifeOfAResource takes one database through every operation. Each step needs those before it.
func TestTheLifeOfAResource(t *testing.T) {
	l := newLife(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"create", l.create},
		{"refresh without drift", l.refreshWithoutDrift},
		{"refresh with drift", l.refreshWithDrift},
		{"refresh with another spelling", l.refreshWithAnotherSpelling},
		{"refresh with a secret under another key", l.refreshWithMovedSecret},
		{"a secret that fails Check", l.failCheck},
		{"an unknown beside the password", l.previewUnknown},
		{"a changed default", l.changeDefault},
		{"import", l.adopt},
		{"update", l.update},
		{"keys that are hard to name", l.changeAwkwardKeys},
		{"replace", l.replace},
		{"refresh after a deletion", l.refreshAfterDeletion},
		{"destroy", l.destroy},
	} {
		require.True(t, t.Run(step.name, step.run))
	}
}

func (l *life) create(t *testing.T) {
	l.declare(t, firstInputs, monitor.Options{})
	l.up(t)
	assert.Equal(t, []any{"CANARY-client", "batch", "web"}, l.stored(t)["clients"])
}

func (l *life) refreshWithoutDrift(t *testing.T) {
	l.refresh(t, "--expect-no-changes")
	l.assertSettled(t)
}

func (l *life) refreshWithDrift(t *testing.T) {
	l.drift(t, map[string]any{"port": 1, "tier": "paid"})
	l.refresh(t)
	assert.Equal(t, "update, port update, tier update", l.steps(t))
	l.up(t)
	assert.EqualValues(t, 5432, l.stored(t)["port"])
}

// The program gives neither key, and a change of zone would replace the database.
func (l *life) refreshWithAnotherSpelling(t *testing.T) {
	l.drift(t, map[string]any{"zone": "", "settings": map[string]any{}})
	l.refresh(t)
	l.assertSettled(t)
}

func (l *life) refreshWithMovedSecret(t *testing.T) {
	l.declare(t, firstInputs+`,"settings":{"Token":S("CANARY-token")S}`, monitor.Options{})
	l.deploy(t, lifeProject, "up", "--yes", "--skip-preview")
	l.drift(t, map[string]any{"settings": map[string]any{"token": "CANARY-token"}})
	assert.NotContains(t, string(l.pulumi(t, lifeProject, "refresh", "--yes", "--skip-preview", "--diff")), "CANARY")
	assert.NotContains(t, string(readFile(t, l.checkpoint(lifeProject))), "CANARY")
	l.declare(t, firstInputs, monitor.Options{})
	l.deploy(t, lifeProject, "up", "--yes", "--skip-preview")
}

func (l *life) failCheck(t *testing.T) {
	l.declare(t, `"password":["CANARY-password"]`, monitor.Options{})
	printed, err := l.engineCommand(t, lifeProject, l.withProgram("preview")...).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(printed), "password: expected a string, found a list")
	assert.NotContains(t, string(printed), "CANARY")
}

func (l *life) previewUnknown(t *testing.T) {
	l.declare(t, firstInputs+`,"port":@unknown`, monitor.Options{})
	l.deploy(t, lifeProject, "preview")
	assert.False(t, l.outputs.Load().URL.IsUnknown())
}

// changeDefault makes the state look as if an older provider had written it, with another default.
func (l *life) changeDefault(t *testing.T) {
	l.declare(t, firstInputs, monitor.Options{})
	state := string(l.pulumi(t, lifeProject, "stack", "export"))
	require.Contains(t, state, `"domain": "example"`)
	require.NoError(t, os.WriteFile(l.path("older.json"), []byte(strings.ReplaceAll(state, `"domain": "example"`, `"domain": "older"`)), 0o600))
	l.pulumi(t, lifeProject, "stack", "import", "--file", l.path("older.json"))
	l.assertSettled(t)
}

func (l *life) adopt(t *testing.T) {
	l.pulumi(t, lifeProject, "state", "delete", "--yes", "urn:pulumi:dev::life::demo:index:Database::main")
	// A key that the provider never writes shows whether it wrote the file again.
	l.drift(t, map[string]any{"clients": []string{"batch", "web"}, "untouched": true})
	// The engine shows the inputs of an import before Check has marked them.
	inputs := strings.Replace(baseInputs, `"CANARY-password"`, `S("CANARY-password")S`, 1)
	l.declare(t, inputs+`,"clients":["web","batch"]`, monitor.Options{Import: "db-main"})
	assert.Equal(t, "import", l.steps(t))
	l.up(t)
	assert.Contains(t, l.stored(t), "untouched")
}

func (l *life) update(t *testing.T) {
	// The engine skips a path that it cannot parse.
	l.declare(t, baseInputs+`,"clients":["cron","web","batch"]`, monitor.Options{IgnoreChanges: []string{"settings[Name]"}})
	assert.Equal(t, "update, clients[0] add", l.steps(t))
	l.up(t)
	assert.Equal(t, []any{"batch", "cron", "web"}, l.stored(t)["clients"])
}

func (l *life) changeAwkwardKeys(t *testing.T) {
	l.declare(t, strings.ReplaceAll(awkwardKeys, "#", "old"), monitor.Options{})
	l.deploy(t, lifeProject, "up", "--yes", "--skip-preview")
	l.declare(t, strings.ReplaceAll(awkwardKeys, "#", "new"), monitor.Options{})
	printed := string(l.deploy(t, lifeProject, "preview", "--diff"))
	assert.Equal(t, 5, strings.Count(printed, `"old" => "new"`), printed)

	l.declare(t, strings.ReplaceAll(awkwardKeys, "#", "new"), monitor.Options{ReplaceOnChanges: []string{`settings["a\b"]`}})
	assert.Contains(t, l.steps(t), `settings["a\b"] update-replace`)
}

func (l *life) replace(t *testing.T) {
	l.declare(t, strings.Replace(baseInputs, `"public":false`, `"public":true`, 1), monitor.Options{})
	assert.Contains(t, l.steps(t), "public update-replace")
	assert.Contains(t, string(l.deploy(t, lifeProject, "up", "--yes", "--skip-preview")), "1 replaced")
	l.assertSettled(t)
	assert.Equal(t, true, l.stored(t)["public"])
}

func (l *life) refreshAfterDeletion(t *testing.T) {
	require.NoError(t, os.Remove(l.serviceFile()))
	l.refresh(t)
	assert.Equal(t, "create", l.steps(t))
	l.up(t)
}

func (l *life) destroy(t *testing.T) {
	l.pulumi(t, lifeProject, "destroy", "--yes", "--skip-preview")
	assert.NoFileExists(t, l.serviceFile())
	l.database.Store(nil)
	assert.Empty(t, l.steps(t))
}
