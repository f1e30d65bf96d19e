package monitortest

import (
	"context"
	"fmt"
	"slices"

	"github.com/blang/semver"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/resourceref"
)

// engineVersion is that of the engine with which the tests compare the mock.
const engineVersion = "3.277.0"

// Log is a message that the engine would show to the user.
type Log struct {
	Severity pulumirpc.LogSeverity
	// URN is empty for a message that is about no resource.
	URN     resourceref.URN
	Message string
}

// EngineConn returns a connection to the mock's Engine service, which takes a program's logs. A
// component on Pulumi's Go SDK needs it for provider.Construct and provider.Call.
func (m *Monitor) EngineConn() *grpc.ClientConn {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.engineConn == nil {
		var err error
		if m.engineConn, err = loopback.Dial(m.address); err != nil {
			m.t.Fatalf("connecting to the mock engine: %v", err)
		}
	}
	return m.engineConn
}

// Logs returns what has been logged, in that order, and the errors of hooks that ignore them.
func (m *Monitor) Logs() []Log {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.logs)
}

func (m *Monitor) log(entry Log) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.logs = append(m.logs, entry)
}

// engineServer is the engine's other service, beside the resource monitor.
type engineServer struct {
	pulumirpc.UnimplementedEngineServer
	*Monitor
}

func (s engineServer) Log(_ context.Context, request *pulumirpc.LogRequest) (*emptypb.Empty, error) {
	s.log(Log{request.GetSeverity(), resourceref.URN(request.GetUrn()), request.GetMessage()})
	return &emptypb.Empty{}, nil
}

func (s engineServer) SetRootResource(_ context.Context, request *pulumirpc.SetRootResourceRequest) (*pulumirpc.SetRootResourceResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.root = request.GetUrn()
	return &pulumirpc.SetRootResourceResponse{}, nil
}

func (s engineServer) GetRootResource(context.Context, *pulumirpc.GetRootResourceRequest) (*pulumirpc.GetRootResourceResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &pulumirpc.GetRootResourceResponse{Urn: s.root}, nil
}

func (engineServer) RequirePulumiVersion(_ context.Context, request *pulumirpc.RequirePulumiVersionRequest) (*pulumirpc.RequirePulumiVersionResponse, error) {
	wanted := request.GetPulumiVersionRange()
	accepts, err := semver.ParseRange(wanted)
	if err == nil && !accepts(semver.MustParse(engineVersion)) {
		err = fmt.Errorf("the mock stands for Pulumi %s, which is not in the range %q", engineVersion, wanted)
	}
	return &pulumirpc.RequirePulumiVersionResponse{}, err
}
