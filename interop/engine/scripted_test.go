package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

// scripted is a sandbox whose program reads the stacks and exports the outputs that a test gives it.
type scripted struct {
	*sandbox
	runtime *scriptedRuntime
}

type script struct {
	outputs codec.Value
	reads   []string
}

type scriptedRuntime struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	next atomic.Pointer[script]
}

func newScripted(t *testing.T) scripted {
	t.Helper()
	s := scripted{newEmptySandbox(t), &scriptedRuntime{}}
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, s.runtime)
	go func() { _ = server.Serve(listener) }() // If it stops, the engine fails.
	t.Cleanup(server.Stop)
	s.program = listener.Addr().String()
	return s
}

func (*scriptedRuntime) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (*scriptedRuntime) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (r *scriptedRuntime) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	c, err := monitor.Connect(ctx, req)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return &pulumirpc.RunResponse{}, c.RunStack(ctx, func(ctx context.Context, c *monitor.Client) (any, error) {
		next := r.next.Load()
		for _, name := range next.reads {
			if _, err := c.StackReference(ctx, name, name, monitor.Options{}); err != nil {
				return nil, err
			}
		}
		return next.outputs, nil
	})
}

// with returns the same sandbox with more variables.
func (s scripted) with(variables ...string) scripted {
	changed := *s.sandbox
	changed.env = append(append([]string{}, s.env...), variables...)
	return scripted{&changed, s.runtime}
}

// create makes project/stack.
func (s scripted) create(t *testing.T, name string, flags ...string) {
	t.Helper()
	project, stack, _ := strings.Cut(name, "/")
	require.NoError(t, os.MkdirAll(s.path(project), 0o700))
	require.NoError(t, os.WriteFile(s.path(project, "Pulumi.yaml"), []byte("name: "+project+"\nruntime: go\n"), 0o600))
	s.pulumi(t, project, append([]string{"stack", "init", stack}, flags...)...)
}

// up updates project/stack. The outputs are in the shorthand of wiretest.
func (s scripted) up(t *testing.T, name, outputs string, reads ...string) {
	t.Helper()
	project, stack, _ := strings.Cut(name, "/")
	s.runtime.next.Store(&script{wiretest.Value(t, outputs), reads})
	s.deploy(t, project, "up", "--yes", "--skip-preview", "--stack", stack)
}

// exits runs pvwire, and returns its standard output and error.
func (s scripted) exits(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, diagnostics strings.Builder
	cmd := s.pvwire(t, args...)
	cmd.Stdout, cmd.Stderr = &out, &diagnostics
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); !ran {
		require.NoError(t, err)
	}
	require.Equal(t, status, cmd.ProcessState.ExitCode(), "%s%s", &out, &diagnostics)
	return out.String(), diagnostics.String()
}

// references returns, for each reference in a folder, its producer and the outputs that are not the same.
func (s scripted) references(t *testing.T, status int, folder string) map[string]string {
	t.Helper()
	printed, diagnostics := s.exits(t, status, "stackref", folder, "--output", "json")
	assert.NotContains(t, printed+diagnostics, "CANARY")
	var report struct {
		References []struct {
			Stack, Consumer, Producer string
			Outputs                   []struct{ Name, Producer string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(printed), &report))
	all := map[string]string{}
	for _, r := range report.References {
		result := r.Producer
		for _, output := range r.Outputs {
			if output.Producer != "same" && output.Producer != "" {
				result += fmt.Sprintf(", %s %s", output.Name, output.Producer)
			}
		}
		all[strings.TrimPrefix(r.Consumer, "organization/")+" < "+r.Stack] = result
	}
	return all
}
