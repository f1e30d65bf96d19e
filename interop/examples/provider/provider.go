package main

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
)

type provider struct {
	pulumirpc.UnimplementedResourceProviderServer

	// The engine finishes Handshake and Configure before it asks about a resource,
	// so these need no lock.
	handshake *pulumirpc.ProviderHandshakeRequest
	engine    sdk.Features
}

func (*provider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (p *provider) Handshake(_ context.Context, req *pulumirpc.ProviderHandshakeRequest) (*pulumirpc.ProviderHandshakeResponse, error) {
	p.handshake = req
	return &pulumirpc.ProviderHandshakeResponse{AcceptSecrets: true, AcceptResources: true, AcceptsByteString: true}, nil
}

func (p *provider) Configure(_ context.Context, req *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	p.engine = sdk.FromMessages(p.handshake, req)
	// An older engine sends no handshake, and learns here what we accept.
	return &pulumirpc.ConfigureResponse{AcceptSecrets: true, AcceptResources: true, SupportsPreview: true}, nil
}

// encode writes a result with only what this engine accepts.
func (p *provider) encode(result any, allowUnknowns bool) (*structpb.Struct, error) {
	if allowUnknowns {
		return sdk.Encode(result, p.engine)
	}
	return sdk.Encode(result, p.engine.Without(sdk.Unknowns))
}

// failures lists every bad field. No path or reason tells what is in a secret.
func failures(err error) []*pulumirpc.CheckFailure {
	var all []*pulumirpc.CheckFailure
	for _, e := range codec.Errors(err) {
		all = append(all, &pulumirpc.CheckFailure{Property: e.Path.String(), Reason: e.Detail})
	}
	return all
}
