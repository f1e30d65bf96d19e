package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
)

// inProcess is a sandbox whose program and providers are functions of the test. The engine attaches
// to the plugins red, blue and base, so nothing has to be built.
type inProcess struct {
	*sandbox
	*echoWorld
	runtime *funcRuntime
}

// echoWorld is what the echo providers share with the test.
type echoWorld struct {
	// component is the body of every remote component.
	component func(ctx context.Context, c *monitor.Client, self monitor.Resource, inputs map[string]codec.Value) (any, error)

	mu       sync.Mutex
	attempts map[string]int
	events   []string
}

// record notes an event, such as "red create first".
func (w *echoWorld) record(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, fmt.Sprintf(format, args...))
}

// takeEvents returns the events since it was last called, and starts each count of attempts afresh.
func (w *echoWorld) takeEvents() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	events := w.events
	w.events, w.attempts = nil, map[string]int{}
	return events
}

// attempt fails the first tries of an operation on a resource whose name has "flaky" in it.
func (w *echoWorld) attempt(operation, name string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.attempts[operation+name]++; strings.Contains(name, "flaky") && w.attempts[operation+name] <= 2 {
		return fmt.Errorf("busy %d", w.attempts[operation+name])
	}
	return nil
}

func newInProcess(t *testing.T) inProcess {
	t.Helper()
	s := inProcess{newEmptySandbox(t), &echoWorld{attempts: map[string]int{}}, &funcRuntime{}}
	var plugins []string
	for _, name := range []string{"red", "blue", "base"} {
		address := serveOnLoopback(t, func(server *grpc.Server) {
			pulumirpc.RegisterResourceProviderServer(server, echoProvider{echoWorld: s.echoWorld, plugin: name})
		})
		plugins = append(plugins, fmt.Sprintf("%s:%d", name, address.Port))
	}
	s.env = append(s.env, "PULUMI_DEBUG_PROVIDERS="+strings.Join(plugins, ","))
	s.program = serveOnLoopback(t, func(server *grpc.Server) { pulumirpc.RegisterLanguageRuntimeServer(server, s.runtime) }).String()
	return s
}

func serveOnLoopback(t *testing.T, register func(*grpc.Server)) *net.TCPAddr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	register(server)
	go func() { _ = server.Serve(listener) }() // If it stops, the engine fails.
	t.Cleanup(server.Stop)
	return listener.Addr().(*net.TCPAddr)
}

type (
	// wholeProgram is all that a language plugin does.
	wholeProgram func(ctx context.Context, request *pulumirpc.RunRequest) error
	stackProgram func(ctx context.Context, c *monitor.Client) (any, error)
)

func (p stackProgram) whole(ctx context.Context, request *pulumirpc.RunRequest) error {
	c, err := monitor.Connect(ctx, request)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.RunStack(ctx, p)
}

type funcRuntime struct {
	scriptedRuntime
	program atomic.Pointer[wholeProgram]
}

func (r *funcRuntime) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	return &pulumirpc.RunResponse{}, (*r.program.Load())(ctx, request)
}

// use chooses the program of the engine's next commands.
func (s inProcess) use(program wholeProgram) { s.runtime.program.Store(&program) }

// mock starts a mock that answers as the echo providers do.
func (s inProcess) mock(t *testing.T, project string, preview bool) *monitortest.Monitor {
	t.Helper()
	provider := echoProvider{echoWorld: s.echoWorld}
	return monitortest.Start(t, monitortest.Mocks{
		Project: project, Stack: "dev", Preview: preview, Construct: provider.Construct, ServeCall: provider.Call,
		NewResource: func(_ context.Context, r monitortest.Resource) (string, any, error) {
			return "", map[string]string{"made": r.Name}, s.attempt("create", r.Name)
		},
		Call: func(_ context.Context, call monitortest.Call) (any, error) {
			return map[string]any{"echo": call.Args}, nil
		},
	})
}

// echoProvider serves any type. A resource's outputs are its inputs, and once it exists "made".
type echoProvider struct {
	pulumirpc.UnimplementedResourceProviderServer
	*echoWorld
	plugin string
}

func (echoProvider) Attach(context.Context, *pulumirpc.PluginAttach) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

func (echoProvider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (p echoProvider) Parameterize(_ context.Context, request *pulumirpc.ParameterizeRequest) (*pulumirpc.ParameterizeResponse, error) {
	given := request.GetValue()
	p.record("%s parameterize %s %s %s", p.plugin, given.GetName(), given.GetVersion(), given.GetValue())
	return &pulumirpc.ParameterizeResponse{Name: given.GetName(), Version: given.GetVersion()}, nil
}

func (echoProvider) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, AcceptResources: true, AcceptOutputs: true, SupportsPreview: true}, nil
}

func (echoProvider) Check(_ context.Context, request *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: request.GetNews()}, nil
}

// Diff leaves the comparison to the engine.
func (echoProvider) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return &pulumirpc.DiffResponse{}, nil
}

func (p echoProvider) operate(operation, name string, inputs *structpb.Struct, preview bool) (*structpb.Struct, error) {
	if preview {
		return inputs, nil
	}
	p.record("%s %s %s", p.plugin, operation, name)
	outputs := map[string]*structpb.Value{}
	maps.Copy(outputs, inputs.GetFields())
	outputs["made"] = structpb.NewStringValue(name)
	return &structpb.Struct{Fields: outputs}, p.attempt(operation, name)
}

func (p echoProvider) Create(_ context.Context, request *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	outputs, err := p.operate("create", request.GetName(), request.GetProperties(), request.GetPreview())
	if request.GetPreview() {
		return &pulumirpc.CreateResponse{Properties: outputs}, err
	}
	return &pulumirpc.CreateResponse{Id: request.GetName() + "-id", Properties: outputs}, err
}

func (p echoProvider) Read(_ context.Context, request *pulumirpc.ReadRequest) (*pulumirpc.ReadResponse, error) {
	outputs, err := p.operate("read", request.GetName(), request.GetProperties(), false)
	return &pulumirpc.ReadResponse{Id: request.GetId(), Properties: outputs, Inputs: &structpb.Struct{}}, err
}

func (p echoProvider) Update(_ context.Context, request *pulumirpc.UpdateRequest) (*pulumirpc.UpdateResponse, error) {
	outputs, err := p.operate("update", request.GetName(), request.GetNews(), request.GetPreview())
	return &pulumirpc.UpdateResponse{Properties: outputs}, err
}

func (p echoProvider) Delete(_ context.Context, request *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	_, err := p.operate("delete", request.GetName(), nil, false)
	return &emptypb.Empty{}, err
}

func (p echoProvider) Invoke(_ context.Context, request *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	p.record("%s invoke %s", p.plugin, request.GetTok())
	args, err := codec.Decode[codec.Value](request.GetArgs())
	result, encodeErr := codec.Encode(map[string]any{"echo": args})
	return &pulumirpc.InvokeResponse{Return: result}, errors.Join(err, encodeErr)
}

func (p echoProvider) Construct(ctx context.Context, request *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	p.record("%s construct %s", p.plugin, request.GetName())
	return monitor.Construct(ctx, request, p.component)
}

// Call returns one property that depends on every argument, which is all that the engine can say
// for a provider that takes no output values in a call.
func (p echoProvider) Call(ctx context.Context, request *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
	p.record("%s call %s", p.plugin, request.GetTok())
	return monitor.ServeCall(ctx, request, func(_ context.Context, _ *monitor.Client, args map[string]codec.Value) (any, error) {
		delete(args, "__self__")
		echo, err := codec.ValueOf(args)
		return map[string]any{"echo": echo.WithDependencies(echo.AllDependencies()...)}, err
	})
}
