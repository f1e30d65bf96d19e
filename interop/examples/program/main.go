// Command program is a small Pulumi SDK and two programs that use it. It handles
// its values with pvwire and takes only the gRPC stubs from Pulumi.
//
// It needs no language plugin: it prints an address and waits for the engine. In a
// project named producer or consumer, with pulumi-resource-demo on PATH, run
//
//	pulumi up --client=ADDRESS --exec-kind=auto.inline
package main

import (
	"context"
	"fmt"
	"log"
	"net"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

// maxMessage is the engine's limit. gRPC's own is 4 MiB.
const maxMessage = 400 << 20

// A program declares resources and returns the stack's outputs.
type program func(ctx context.Context, d *deployment) (outputs any, err error)

var programs = map[string]program{"producer": producer, "consumer": consumer}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, runtime{})
	fmt.Println(listener.Addr())
	log.Fatal(server.Serve(listener))
}

type runtime struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
}

func (runtime) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (runtime) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (runtime) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	run, ok := programs[req.GetProject()]
	if !ok {
		return nil, fmt.Errorf("the project %q has no program", req.GetProject())
	}
	conn, err := grpc.NewClient(req.GetMonitorAddress(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return &pulumirpc.RunResponse{}, deploy(ctx, pulumirpc.NewResourceMonitorClient(conn), req, run)
}
