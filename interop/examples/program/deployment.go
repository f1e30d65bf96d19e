package main

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/resourceref"
)

// deployment is one preview or update of one stack.
type deployment struct {
	monitor pulumirpc.ResourceMonitorClient
	engine  sdk.Features
	config  map[string]string
	preview bool
	stack   string // The URN of the root resource.
}

// deploy registers the stack, runs its program and exports what that returns.
func deploy(ctx context.Context, monitor pulumirpc.ResourceMonitorClient, req *pulumirpc.RunRequest, run program) error {
	engine, err := negotiate(ctx, monitor)
	if err != nil {
		return err
	}
	stack, err := monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{
		Type: string(resourceref.StackType), Name: req.GetProject() + "-" + req.GetStack(),
	})
	if err != nil {
		return err
	}
	d := &deployment{
		monitor: monitor, config: req.GetConfig(), preview: req.GetDryRun(), stack: stack.GetUrn(),
		// OutputValues covers only remote components and methods, and this SDK has neither.
		engine: engine.Without(sdk.OutputValues),
	}
	outputs, err := run(ctx, d)
	if err != nil {
		return err
	}
	exported, err := sdk.Encode(outputs, d.engine)
	if err != nil {
		return err
	}
	_, err = monitor.RegisterResourceOutputs(ctx, &pulumirpc.RegisterResourceOutputsRequest{Urn: d.stack, Outputs: exported})
	return err
}

// negotiate learns what the engine accepts. An older one answers feature by feature.
func negotiate(ctx context.Context, monitor pulumirpc.ResourceMonitorClient) (sdk.Features, error) {
	info, err := monitor.GetDeploymentInfo(ctx, &emptypb.Empty{})
	if status.Code(err) != codes.Unimplemented {
		return sdk.FromDeploymentInfo(info.GetSupportedFeatures()), err
	}
	return sdk.FromSupportsFeature(func(id string) (bool, error) {
		resp, err := monitor.SupportsFeature(ctx, &pulumirpc.SupportsFeatureRequest{Id: id})
		return resp.GetHasSupport(), err
	})
}
