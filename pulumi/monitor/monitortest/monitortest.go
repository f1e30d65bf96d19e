// Package monitortest is a mock of the Pulumi engine's resource monitor, for unit tests of
// programs, components and SDKs. It is a real gRPC server on loopback, so it serves code in
// any language.
//
// Unlike the mocks in Pulumi's SDKs, it behaves as the engine does on a stack's first preview
// or update: it makes the engine's URNs, keeps what a preview cannot know unknown, carries
// secrecy from inputs to outputs, resolves providers, and runs transforms and the hooks of a
// create. Where it cannot follow the engine, it returns an error.
package monitortest

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// Mocks says what the monitor answers. The zero Mocks is an update in which every resource
// returns its inputs. The functions may be called from several goroutines at once, and
// what they return is anything that codec.ValueOf takes. If t.Fatal or require ends one of them,
// or a hook or a transform, the call that it serves fails.
type Mocks struct {
	// These are "organization", "project" and "stack" if they are empty.
	Organization, Project, Stack string
	Preview                      bool
	// Config and ConfigSecretKeys are as the engine sends them, with keys such as "project:size".
	Config           map[string]string
	ConfigSecretKeys []string
	// Features is what the monitor says that it accepts; nil stands for sdk.AllFeatures. Take
	// some out to mock an older engine. It never has state migrations.
	Features *sdk.Features

	// NewResource stands for a provider that creates or reads a resource, or that constructs
	// a remote component if Construct is nil. The outputs that it returns are added to the
	// inputs. Without it, or if it returns no ID, the ID is the name followed by "-id". Its error
	// runs the resource's error hooks, and it is called again if they ask for that.
	//
	// A preview creates nothing, so it calls NewResource only for reads. The ID of a new
	// resource is then unknown, and so is each output that is not an input.
	NewResource func(ctx context.Context, r Resource) (id string, outputs any, err error)
	// PreviewResource stands for a provider that knows some outputs in a preview already.
	PreviewResource func(ctx context.Context, r Resource) (outputs any, err error)
	// Call answers invokes, and methods if ServeCall is nil. To refuse an argument, return a
	// *codec.Error with its path, or several joined.
	Call func(ctx context.Context, call Call) (result any, err error)
	// Construct and ServeCall take a provider's own Construct and Call methods, which then run
	// against this monitor.
	Construct func(context.Context, *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error)
	ServeCall func(context.Context, *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error)

	// Stacks holds the outputs of other stacks, by the names that stack references use.
	// [ReadExport] takes them from a real stack.
	Stacks map[string]any
}

// Resource is a resource as the monitor has recorded it. Printing it shows no secret.
type Resource struct {
	// Ref has the URN, with the name and type, and the ID.
	resourceref.Ref
	// Kind is the kind that it was registered as. With Mocks.Construct, a remote component is
	// recorded when its provider registers it, and so as a monitor.Component.
	Kind monitor.Kind
	// External says that the resource is read, not managed.
	External bool
	// Inputs are as any transforms have left them. The Outputs of a component are those that
	// were registered for it. Neither has dependencies in it, as in a stack's state.
	Inputs, Outputs codec.Value
	// Options has the parent, and in DependsOn all dependencies. Provider is the zero Ref for a
	// default provider.
	Options monitor.Options
	// PropertyDependencies holds the inputs that have any.
	PropertyDependencies map[string][]resourceref.URN
}

// Call is an invoke, or a call of a method. Printing it shows no secret.
type Call struct {
	Token string
	// Args has the resource of a method under the key __self__.
	Args codec.Value
	// Provider is the zero Ref for a default provider.
	Provider resourceref.Ref
	// Package is the parameterized package that the call has named, if any.
	Package *monitor.Package
}

// Monitor is a running mock.
type Monitor struct {
	t       testing.TB
	mocks   Mocks
	address string

	mu sync.Mutex
	deployment
	// engineConn lasts from run to run.
	engineConn *grpc.ClientConn
	// connections holds one for each callback server that the mock has dialed in this run.
	connections map[string]*grpc.ClientConn
	// forProviders is the server that this run's components and methods connect to. Their clients
	// serve hooks and transforms until it stops, as they do until the engine exits.
	forProviders     *grpc.Server
	providersAddress string
	// invokeTurn is full while the invoke transforms of a call are running.
	invokeTurn chan struct{}
	// invokeTurns counts the calls that have had that turn.
	invokeTurns atomic.Int64
}

// Start starts a monitor, which stops when the test ends.
func Start(t testing.TB, mocks Mocks) *Monitor {
	t.Helper()
	mocks.Organization, mocks.Project, mocks.Stack = cmp.Or(mocks.Organization, "organization"), cmp.Or(mocks.Project, "project"), cmp.Or(mocks.Stack, "stack")
	mocks.Features = new(supported(mocks.Features))
	m := &Monitor{t: t, mocks: mocks, connections: map[string]*grpc.ClientConn{}, invokeTurn: make(chan struct{}, 1)}
	m.reset()
	running, err := m.serve(&m.address)
	if err != nil {
		t.Fatalf("starting the mock monitor: %v", err)
	}
	t.Cleanup(func() {
		running.Stop()
		m.hangUp()
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.engineConn != nil {
			_ = m.engineConn.Close() // It fails only if a component has closed it already.
		}
	})
	return m
}

// serve starts a server of the engine's services, and sets address before it takes any call.
func (m *Monitor) serve(address *string) (*grpc.Server, error) {
	return loopback.Serve(func(s *grpc.Server, at string) {
		*address = at
		pulumirpc.RegisterResourceMonitorServer(s, server{Monitor: m})
		pulumirpc.RegisterEngineServer(s, engineServer{Monitor: m})
	})
}

// providersEndpoint returns the monitor's address for a component or a method.
func (m *Monitor) providersEndpoint() (address string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forProviders == nil {
		m.forProviders, err = m.serve(&m.providersAddress)
	}
	return m.providersAddress, err
}

// hangUp ends the connections of a run, as the engine does by exiting.
func (m *Monitor) hangUp() {
	m.mu.Lock()
	forProviders, connections := m.forProviders, m.connections
	m.forProviders, m.connections = nil, map[string]*grpc.ClientConn{}
	m.mu.Unlock()
	if forProviders != nil {
		forProviders.Stop()
	}
	for _, conn := range connections {
		_ = conn.Close() // It fails only if the connection is closed already.
	}
}

func (m *Monitor) reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.deployment = newDeployment()
}

// connect returns the one connection to an address.
func (m *Monitor) connect(address string) (conn *grpc.ClientConn, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if conn = m.connections[address]; conn == nil {
		if conn, err = loopback.Dial(address); err == nil {
			m.connections[address] = conn
		}
	}
	return conn, err
}

// RunRequest returns the request with which the engine would start a program. Its
// MonitorAddress is for programs in other languages, and is the engine's address too.
func (m *Monitor) RunRequest() *pulumirpc.RunRequest {
	return &pulumirpc.RunRequest{
		MonitorAddress: m.address, Organization: m.mocks.Organization, Project: m.mocks.Project, Stack: m.mocks.Stack,
		DryRun: m.mocks.Preview, Config: m.mocks.Config, ConfigSecretKeys: m.mocks.ConfigSecretKeys,
	}
}

// Run runs a program as this monitor's stack, as monitor.Client.RunStack does. The options
// are the client's. Each run is the stack's first, so it forgets what was recorded before.
// The hooks and transforms of its remote components end with it.
func (m *Monitor) Run(program func(ctx context.Context, c *monitor.Client) (outputs any, err error), opts ...codec.Option) error {
	m.reset()
	defer m.hangUp()
	c, err := monitor.Connect(m.t.Context(), m.RunRequest(), opts...)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.RunStack(m.t.Context(), program)
}

// Resources returns what has been registered or read, in that order. There are no default providers.
func (m *Monitor) Resources() []Resource {
	m.mu.Lock()
	defer m.mu.Unlock()
	all := slices.Grow([]Resource(nil), len(m.records))
	for _, r := range m.records {
		all = append(all, r.Resource)
	}
	return all
}

// Resource returns the one resource with that name or URN, and otherwise fails the test. The
// stack's outputs are those of the resource named PROJECT-STACK.
func (m *Monitor) Resource(nameOrURN string) Resource {
	m.t.Helper()
	if r, found := m.find(resourceref.URN(nameOrURN)); found {
		return r.Resource
	}
	m.mu.Lock()
	named := m.byName[nameOrURN]
	m.mu.Unlock()
	if len(named) != 1 {
		var all []resourceref.URN
		for _, r := range m.Resources() {
			all = append(all, r.URN)
		}
		m.t.Fatalf("%d resources are named %q, among %q", len(named), nameOrURN, all)
	}
	r, _ := m.find(named[0])
	return r.Resource
}
