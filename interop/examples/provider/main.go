// Command provider is a small Pulumi provider that handles its values with pvwire
// and takes only the gRPC stubs from Pulumi. The engine finds it on PATH by name:
//
//	go build -o pulumi-resource-demo ./examples/provider
//
// This file holds all that another provider would repeat. The others are particular to this one.
package main

import (
	"context"
	"fmt"
	"log"
	"net"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvgrpc"
	"github.com/pvwire/pvwire/codec/sdk"
)

const version = "1.0.0"

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	// The engine sends messages of up to 400 MiB, and gRPC's own limit is 4 MiB.
	server := grpc.NewServer(grpc.MaxRecvMsgSize(400<<20), grpc.ForceServerCodec(pvgrpc.Codec{}))
	pulumirpc.RegisterResourceProviderServer(server, &provider{})
	// The engine reads the port from the first line of output.
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(server.Serve(listener))
}

// The engine finishes Handshake and Configure before it asks about a resource, so the
// fields need no lock.
type provider struct {
	pulumirpc.UnimplementedResourceProviderServer
	handshake *pulumirpc.ProviderHandshakeRequest
	engine    sdk.Features
	settings  settings
}

func (*provider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: version}, nil
}

func (p *provider) Handshake(_ context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	p.handshake = req
	return &pulumirpc.ProviderHandshakeResponse{AcceptSecrets: true, AcceptResources: true, AcceptOutputs: true, AcceptsByteString: true}, nil
}

func (p *provider) Configure(_ context.Context, req *pulumirpc.ConfigureRequest) (resp *pulumirpc.ConfigureResponse, err error) {
	p.engine = sdk.FromMessages(p.handshake, req)
	p.settings, err = codec.Decode[settings](req.GetArgs(), codec.JSONStrings())
	// An older engine sends no handshake, and learns here what we accept.
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, AcceptResources: true, AcceptOutputs: true, SupportsPreview: true}, err
}

func checkResponse(inputs *structpb.Struct, failures []sdk.Failure, err error) (*pulumirpc.CheckResponse, error) {
	resp := &pulumirpc.CheckResponse{Inputs: inputs}
	for _, failure := range failures {
		resp.Failures = append(resp.Failures, &pulumirpc.CheckFailure{Property: failure.Property, Reason: failure.Reason})
	}
	return resp, err
}

func diffResponse(changes sdk.Changes, err error) (*pulumirpc.DiffResponse, error) {
	resp := &pulumirpc.DiffResponse{
		Changes: pulumirpc.DiffResponse_DIFF_NONE, Diffs: changes.Diffs, Replaces: changes.Replaces,
		HasDetailedDiff: true, DetailedDiff: map[string]*pulumirpc.PropertyDiff{},
	}
	for path, kind := range changes.Detailed {
		resp.Changes = pulumirpc.DiffResponse_DIFF_SOME
		resp.DetailedDiff[path] = &pulumirpc.PropertyDiff{Kind: pulumirpc.PropertyDiff_Kind(kind), InputDiff: true}
	}
	return resp, err
}
