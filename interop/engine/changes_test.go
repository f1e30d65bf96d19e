package engine

import (
	"context"
	"encoding/json"
	"fmt"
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
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// recordRun has the engine write each form of file that a preview and an update give, and returns
// their names. arguments completes a command line that runs the program.
func (s scripted) recordRun(t *testing.T, project, run string, arguments func(...string) []string) (files []string) {
	file := func(name string) string {
		files = append(files, s.path(project, run+"."+name))
		return files[len(files)-1]
	}
	save := func(name string, text []byte) { require.NoError(t, os.WriteFile(file(name), text, 0o600)) }
	logged := func(name string, args ...string) []byte {
		return s.with("PULUMI_DEBUG_GRPC="+file(name+".grpc")).pulumi(t, project, arguments(append(args, "--event-log", file(name+".events"))...)...)
	}
	verbose, err := s.engineCommand(t, project, arguments("preview", "-v=9", "--logtostderr")...).CombinedOutput()
	require.NoError(t, err)
	save("verbose", verbose)
	save("preview", logged("preview", "preview", "--json", "--show-sames", "--save-plan", file("plan")))
	save("summary", logged("up", "up", "--yes", "--skip-preview", "--output", "json"))
	return files
}

func (s scripted) assertNoDifferences(t *testing.T, project string, first, second []string) {
	for i := range first {
		printed, _ := s.exits(t, 0, "diff", first[i], second[i], "--all", "--secrets-from", s.path(project, "Pulumi.dev.yaml"))
		assert.Empty(t, canariesIn([]byte(printed)), first[i])
		assert.Equal(t, strings.HasSuffix(first[i], "grpc"), strings.Contains(printed, "request.monitorAddress"), first[i])
	}
}

// The program in the folder leaky has providers, a transform, a hook, a method call and secrets.
func TestTwoRunsOfOneProgramDoNotDiffer(t *testing.T) {
	s := scripted{sandbox: newEmptySandbox(t)}
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	deployLeaky(t, s.sandbox)
	asTheyAre := func(args ...string) []string { return args }
	var unchanged, created [2][]string
	for i := range 2 {
		unchanged[i] = s.recordRun(t, "leaky", fmt.Sprint("unchanged", i), asTheyAre)
		for j, text := range [][]byte{
			readFile(t, s.checkpoint("leaky")), s.pulumi(t, "leaky", "stack", "export"), s.pulumi(t, "leaky", "stack", "--output", "json"),
		} {
			name := s.path("leaky", fmt.Sprint("state", i, j))
			require.NoError(t, os.WriteFile(name, text, 0o600))
			unchanged[i] = append(unchanged[i], name)
		}
	}
	s.assertNoDifferences(t, "leaky", unchanged[0], unchanged[1])
	// A first update also makes up new IDs for its providers.
	for i := range 2 {
		s.pulumi(t, "leaky", "destroy", "--yes", "--skip-preview")
		created[i] = s.recordRun(t, "leaky", fmt.Sprint("created", i), asTheyAre)
	}
	s.assertNoDifferences(t, "leaky", created[0], created[1])
	printed, _ := s.exits(t, 1, "diff", s.path("leaky", "created0.plan"), s.path("leaky", "unchanged0.plan"))
	assert.Regexp(t, `steps\[0\] +changed +"create" → "same"`, printed)
}

// runTourTwice has a remote component, functions and a stack reference.
func runTourTwice(t *testing.T, box *sandbox) {
	s := scripted{sandbox: box}
	s.assertNoDifferences(t, "tour", s.recordRun(t, "tour", "first", s.withProgram), s.recordRun(t, "tour", "second", s.withProgram))
}

// change is a resource whose inputs are in the shorthand of wiretest.
type change struct {
	before, after             string
	ignored, replaceOnChanges []string
}

// undecidedProvider leaves every diff to the engine, as a dynamic provider with no diff method does.
type undecidedProvider struct {
	pulumirpc.UnimplementedResourceProviderServer
}

func (undecidedProvider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (undecidedProvider) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (undecidedProvider) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, AcceptResources: true}, nil
}

// Check moves what stands under "checked" to the top, where ignoreChanges has not been applied yet.
func (undecidedProvider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	if checked := req.GetNews().GetFields()["checked"].GetStructValue(); checked != nil {
		return &pulumirpc.CheckResponse{Inputs: checked}, nil
	}
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

// Diff says more only for the resources whose names ask for it.
func (undecidedProvider) Diff(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	switch {
	case strings.HasPrefix(req.GetName(), "replaces"):
		return &pulumirpc.DiffResponse{Replaces: []string{"a"}}, nil
	case strings.HasPrefix(req.GetName(), "decided"):
		return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_SOME, Diffs: []string{"a"}}, nil
	}
	return &pulumirpc.DiffResponse{}, nil
}

func (undecidedProvider) Create(_ context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	return &pulumirpc.CreateResponse{Id: req.GetName(), Properties: req.GetProperties()}, nil
}

// programRuntime runs the program that a test gives it.
type programRuntime struct {
	scriptedRuntime
	program atomic.Pointer[func(context.Context, *monitor.Client) (any, error)]
}

func (r *programRuntime) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	c, err := monitor.Connect(ctx, req)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return &pulumirpc.RunResponse{}, c.RunStack(ctx, *r.program.Load())
}

// changesToPredict pairs each value with each other, and tries each option on some.
func changesToPredict() map[string]change {
	values := []string{
		`{}`, `{"a":null}`, `{"a":1}`, `{"a":S(1)S}`, `{"a":"1"}`, `{"a":[]}`, `{"a":[null]}`, `{"a":[1,2]}`, `{"a":[2,1]}`, `{"a":{}}`,
		`{"a":{"b":null}}`, `{"a":{@asset,"text":"one"}}`, `{"a":{@asset,"text":"two"}}`, `{"a":{@asset,"path":"one.txt"}}`,
	}
	all := map[string]change{}
	for i, before := range values {
		for j, after := range append(values[i:], `{"a":@unknown}`) {
			all[fmt.Sprint("value-", i, "-", j)] = change{before: before, after: after}
		}
	}
	edits := []string{`{"a":[{"b":1}],"c":1}`, `{"a":[{"b":2}],"c":1}`, `{"a":[{"b":1},{"b":1}],"c":1}`, `{"a":[],"c":1}`, `{"a":[{}],"c":2}`, `{"c":1}`}
	for i, pattern := range []string{"*", "a", "a[*]", "a[0]", "a[1]", "a[*].b", "A"} {
		for j, after := range edits {
			all[fmt.Sprint("ignored-", i, "-", j)] = change{before: edits[0], after: `{"checked":` + after + `}`, ignored: []string{pattern}}
			all[fmt.Sprint("forced-", i, "-", j)] = change{before: edits[0], after: after, replaceOnChanges: []string{pattern}}
		}
		all[fmt.Sprint("decided-", i)] = change{before: edits[0], after: edits[1], replaceOnChanges: []string{pattern}}
	}
	all["replaces-changed"], all["replaces-same"] = change{before: edits[0], after: edits[1]}, change{before: edits[0], after: edits[0]}
	all["provider-changed"], all["provider-same"] = change{before: `{"a":"1"}`, after: `{"a":"2"}`}, change{before: `{"a":"1"}`, after: `{"a":"1"}`}
	return all
}

func TestTracePredictsTheEnginesOwnDiff(t *testing.T) {
	s, runtime := scripted{sandbox: newEmptySandbox(t)}, new(programRuntime)
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, runtime)
	pulumirpc.RegisterResourceProviderServer(server, undecidedProvider{})
	go func() { _ = server.Serve(listener) }() // If it stops, the engine fails.
	t.Cleanup(server.Stop)
	s.program = listener.Addr().String()
	_, port, _ := strings.Cut(s.program, ":")
	s = s.with("PULUMI_DEBUG_PROVIDERS=undecided:"+port, "PULUMI_SKIP_CHECKPOINTS=true")
	s.newStack(t, "p")
	require.NoError(t, os.WriteFile(s.path("p", "one.txt"), []byte("one"), 0o600))

	changes := changesToPredict()
	setProgram := func(inputsOf func(change) string) {
		program := func(ctx context.Context, c *monitor.Client) (any, error) {
			for name, change := range changes {
				typ := resourceref.Type("undecided:index:Thing")
				if strings.HasPrefix(name, "provider") {
					typ = "pulumi:providers:undecided"
				}
				options := monitor.Options{IgnoreChanges: change.ignored, ReplaceOnChanges: change.replaceOnChanges}
				if _, err := c.RegisterResource(ctx, monitor.Custom, typ, name, wiretest.Value(t, inputsOf(change)), options); err != nil {
					return nil, err
				}
			}
			return struct{}{}, nil
		}
		runtime.program.Store(&program)
	}
	setProgram(func(c change) string { return c.before })
	s.deploy(t, "p", "up", "--yes", "--skip-preview")
	setProgram(func(c change) string { return c.after })
	var preview struct {
		Steps []struct {
			Op          string
			URN         resourceref.URN
			DiffReasons []string
		}
	}
	require.NoError(t, json.Unmarshal(s.with("PULUMI_DEBUG_GRPC="+s.path("grpc.jsonl")).deploy(t, "p", "preview", "--json", "--show-sames"), &preview))

	type decision struct {
		Verdict    string
		Properties []string
	}
	var overview struct {
		Resources []struct {
			Name string
			decision
			Engine *decision
		}
	}
	printed, _ := s.exits(t, 0, "trace", s.path("grpc.jsonl"), "--output", "json")
	require.NoError(t, json.Unmarshal([]byte(printed), &overview))
	predicted := map[string]decision{}
	for _, r := range overview.Resources {
		if predicted[r.Name] = r.decision; r.Engine != nil {
			predicted[r.Name] = *r.Engine
		}
	}
	seen := map[string]int{}
	for _, step := range preview.Steps {
		name := step.URN.Name()
		if change, isCase := changes[name]; isCase {
			seen[step.Op]++
			assert.Equal(t, strings.Replace(step.Op, "same", "no changes", 1), predicted[name].Verdict, "%s: %+v", name, change)
			if !strings.HasPrefix(name, "provider") {
				assert.ElementsMatch(t, step.DiffReasons, predicted[name].Properties, "%s: %+v", name, change)
			}
		}
	}
	assert.Equal(t, len(changes), seen["same"]+seen["update"]+seen["replace"])
	assert.Greater(t, min(seen["same"], seen["update"], seen["replace"]), 15)
	t.Log(seen)
}
