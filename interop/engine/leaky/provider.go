package main

import (
	"context"
	"encoding/base64"
	"net/url"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// oldProvider accepts no secrets, so the engine sends it bare values. It is also careless
// with the password that it gets.
type oldProvider struct {
	pulumirpc.UnimplementedResourceProviderServer
	engine string
}

func (oldProvider) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: "1.0.0"}, nil
}

func (oldProvider) Configure(context.Context, *pulumirpc.ConfigureRequest) (*pulumirpc.ConfigureResponse, error) {
	return &pulumirpc.ConfigureResponse{AcceptResources: true}, nil
}

func (oldProvider) Check(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	return &pulumirpc.CheckResponse{Inputs: req.GetNews()}, nil
}

func (oldProvider) Diff(context.Context, *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return &pulumirpc.DiffResponse{Changes: pulumirpc.DiffResponse_DIFF_NONE}, nil
}

func (oldProvider) Call(context.Context, *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
	return &pulumirpc.CallResponse{Return: &structpb.Struct{}}, nil
}

func (p oldProvider) Create(ctx context.Context, req *pulumirpc.CreateRequest) (*pulumirpc.CreateResponse, error) {
	outputs := req.GetProperties().AsMap()
	outputs["generated"] = "CANARY8"
	password, hasPassword := outputs["password"].(string)
	if hasPassword {
		outputs["url"] = "db://host?password=" + url.QueryEscape(password)
		outputs["header"] = "Basic " + base64.StdEncoding.EncodeToString([]byte("user:"+password))
	}
	connection, err := grpc.NewClient(p.engine, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	if _, err := pulumirpc.NewEngineClient(connection).Log(ctx, &pulumirpc.LogRequest{Severity: pulumirpc.LogSeverity_INFO, Message: "logging in with " + password}); err != nil {
		return nil, err
	}
	properties, err := structpb.NewStruct(outputs)
	return &pulumirpc.CreateResponse{Id: "vm-1", Properties: properties}, err
}

func (oldProvider) Delete(context.Context, *pulumirpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
