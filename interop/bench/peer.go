package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

// peerVariable makes this command the other end of the calls. That end is a process of its
// own, so that its CPU time is not counted.
const peerVariable = "PVWIRE_BENCH_PEER"

const echoedURN = "urn:pulumi:s::p::a:b:C::echo"

// echoProvider and echoMonitor return the Struct that they are sent, with stock stubs and
// the stock codec.
type (
	echoProvider struct {
		pulumirpc.UnimplementedResourceProviderServer
	}
	echoMonitor struct {
		pulumirpc.UnimplementedResourceMonitorServer
	}
)

func (echoProvider) Invoke(_ context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	if req.GetTok() == echo {
		return &pulumirpc.InvokeResponse{Return: req.GetArgs()}, nil
	}
	result, err := echoWithPropertyrpc(req.GetArgs())
	return &pulumirpc.InvokeResponse{Return: result}, err
}

// The provider's functions. The second decodes and encodes what it returns.
const echo, recode = "a:b:echo", "a:b:recode"

// bytesService does what recode does with pvwire, and with the Structs declared as bytes.
var bytesService = grpc.ServiceDesc{ServiceName: "bench.Bytes", Methods: []grpc.MethodDesc{{
	MethodName: "Invoke",
	Handler: func(_ any, _ context.Context, read func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		var req bytesRequest
		if err := read(&req); err != nil {
			return nil, err
		}
		v, err := ofBytes(req.GetValue())
		if err != nil {
			return nil, err
		}
		wire, err := codec.EncodeBytes(v)
		return &bytesResponse{Value: wire}, err
	},
}}}

func (echoMonitor) RegisterResource(_ context.Context, req *pulumirpc.RegisterResourceRequest) (*pulumirpc.RegisterResourceResponse, error) {
	return &pulumirpc.RegisterResourceResponse{Urn: echoedURN, Object: req.GetObject()}, nil
}

func (echoMonitor) GetDeploymentInfo(context.Context, *emptypb.Empty) (*pulumirpc.DeploymentInfo, error) {
	info := &pulumirpc.DeploymentInfo{}
	for _, feature := range []sdk.Feature{sdk.Secrets, sdk.References, sdk.OutputValues, sdk.ByteStrings} {
		info.SupportedFeatures = append(info.SupportedFeatures, pulumirpc.ResourceMonitorFeature(feature))
	}
	return info, nil
}

// servePeer prints its address, and serves until its standard input ends.
func servePeer() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := grpc.NewServer()
	pulumirpc.RegisterResourceProviderServer(server, echoProvider{})
	pulumirpc.RegisterResourceMonitorServer(server, echoMonitor{})
	server.RegisterService(&bytesService, nil)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Any error ends it as well.
		os.Exit(0)
	}()
	fmt.Println(listener.Addr())
	return server.Serve(listener)
}

// peer holds the connections to the other process.
type peer struct {
	conn    *grpc.ClientConn
	monitor *monitor.Client
	stop    func()
}

func startPeer() (*peer, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self)
	command.Env, command.Stderr = append(os.Environ(), peerVariable+"=1"), os.Stderr
	stdin, stdinErr := command.StdinPipe()
	stdout, stdoutErr := command.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, command.Start()); err != nil {
		return nil, err
	}
	p := &peer{stop: func() { _, _ = stdin.Close(), command.Wait() }}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	address := strings.TrimSpace(line)
	if err == nil {
		p.conn, err = grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	}
	if err == nil {
		p.monitor, err = monitor.Connect(context.Background(), &pulumirpc.RunRequest{MonitorAddress: address})
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}
