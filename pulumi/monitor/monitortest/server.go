package monitortest

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec/sdk"
)

// server keeps the gRPC methods out of Monitor's own.
type server struct {
	pulumirpc.UnimplementedResourceMonitorServer
	*Monitor
}

const stateMigrations = sdk.Feature(pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_STATE_MIGRATIONS)

// supported returns those of the chosen features that the mock has.
func supported(chosen *sdk.Features) sdk.Features {
	features := sdk.Features{}.With(sdk.Unknowns)
	for feature := range sdk.RegisterOutputValues + 1 {
		if feature != stateMigrations && (chosen == nil || chosen.Has(feature)) {
			features = features.With(feature)
		}
	}
	return features
}

func (s server) GetDeploymentInfo(context.Context, *emptypb.Empty) (*pulumirpc.DeploymentInfo, error) {
	info := &pulumirpc.DeploymentInfo{
		Organization: s.mocks.Organization, Project: s.mocks.Project, Stack: s.mocks.Stack,
		DryRun: s.mocks.Preview, Config: s.mocks.Config, ConfigSecretKeys: s.mocks.ConfigSecretKeys,
	}
	for feature := range sdk.CheckOutputValues {
		if s.mocks.Features.Has(feature) {
			info.SupportedFeatures = append(info.SupportedFeatures, pulumirpc.ResourceMonitorFeature(feature))
		}
	}
	return info, nil
}

func (s server) SupportsFeature(_ context.Context, request *pulumirpc.SupportsFeatureRequest) (*pulumirpc.SupportsFeatureResponse, error) {
	// An engine that supported only this id would have just its feature.
	named, err := sdk.FromSupportsFeature(func(id string) (bool, error) { return id == request.GetId(), nil })
	response := &pulumirpc.SupportsFeatureResponse{}
	for feature := range sdk.CheckOutputValues {
		response.HasSupport = response.GetHasSupport() || named.Has(feature) && s.mocks.Features.Has(feature)
	}
	return response, err
}

// SignalAndWaitForShutdown has nothing to wait for, since a stack's first update deletes nothing.
func (server) SignalAndWaitForShutdown(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}
