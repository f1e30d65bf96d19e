// Command program holds three Pulumi programs, written on package monitor with no other SDK.
//
// It needs no language plugin: it prints an address and waits for the engine. In a
// project named producer, consumer or tour, with pulumi-resource-demo on PATH, run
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
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/pulumi/monitor"
)

// A program declares resources and returns the stack's outputs.
var programs = map[string]func(context.Context, *monitor.Client) (outputs any, err error){
	"producer": producer, "consumer": consumer, "tour": tour,
}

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
	c, err := monitor.Connect(ctx, req)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return &pulumirpc.RunResponse{}, c.RunStack(ctx, run)
}
