package node

import (
	"context"
	"os"
	"os/exec"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// runProgram starts a program as Node's language host would.
func runProgram(t *testing.T, program string, preview bool) *monitortest.Monitor {
	t.Helper()
	mock := monitortest.Start(t, monitortest.Mocks{
		Preview: preview,
		Stacks:  map[string]any{"acme/network/prod": map[string]any{"subnet": "s-1", "key": secret.New("k")}},
		NewResource: func(_ context.Context, r monitortest.Resource) (string, any, error) {
			return "", map[string]string{"host": r.Name + ".example", "token": "t", "password": "stored"}, nil
		},
		Call: func(_ context.Context, call monitortest.Call) (any, error) {
			return map[string]any{"name": "north", "args": call.Args}, nil
		},
	})
	run := mock.RunRequest()
	args := []string{"node_modules/@pulumi/pulumi/cmd/run", "--monitor", run.GetMonitorAddress(), "--engine", run.GetMonitorAddress(), "--project", run.GetProject(), "--stack", run.GetStack()}
	if preview {
		args = append(args, "--dry-run", "true")
	}
	command := exec.CommandContext(t.Context(), "node", append(args, program)...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), `PULUMI_CONFIG={"project:password":"pw"}`, `PULUMI_CONFIG_SECRET_KEYS=["project:password"]`}
	printed, err := command.CombinedOutput()
	require.NoError(t, err, "%s", printed)
	return mock
}

func TestANodeProgramRunsAgainstTheMock(t *testing.T) {
	mock := runProgram(t, "program.js", false)
	first, second := mock.Resource("first"), mock.Resource("second")
	assert.EqualValues(t, "urn:pulumi:stack::project::my:index:Site$cloud:index:Server::first", first.URN)
	assert.True(t, *first.Options.Protect)
	wiretest.Encodes(t, `{"password":S("pw")S,"subnet":"s-1","team":"web"}`, first.Inputs)
	assert.Equal(t, map[string][]resourceref.URN{"follows": {first.URN}}, second.PropertyDependencies)
	wiretest.Encodes(t, `{"host":"second.example","password":S("stored")S,"token":S("t")S,"key":S("k")S,"region":"north"}`, mock.Resource("project-stack").Outputs)
}

func TestANodeProgramPreviewsAgainstTheMock(t *testing.T) {
	mock := runProgram(t, "program.js", true)
	wiretest.Encodes(t, `{"follows":@unknown,"team":"web"}`, mock.Resource("second").Inputs)
	wiretest.Encodes(t, `{"host":@unknown,"password":S("pw")S,"token":@unknown,"key":S("k")S,"region":@unknown}`, mock.Resource("project-stack").Outputs)
}

func TestTheMockRunsANodeProgramsHooksAndTransforms(t *testing.T) {
	mock := runProgram(t, "callbacks.js", false)
	var logged []string
	for _, entry := range mock.Logs() {
		if entry.Severity == pulumirpc.LogSeverity_INFO {
			logged = append(logged, entry.Message)
		}
	}
	assert.Equal(t, []string{"created second.example"}, logged)
	// Of the two transforms that add a dependency, the engine heeds only the one on the resource itself.
	assert.Equal(t, []resourceref.URN{mock.Resource("first").URN}, mock.Resource("second").Options.DependsOn)
	assert.Empty(t, mock.Resource("third").Options.DependsOn)
	wiretest.Encodes(t, `{"args":{"zone":"b"}}`, mock.Resource("project-stack").Outputs)
}
