package main

import (
	"context"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec/sdk"
)

// oldEngine accepts secrets only, and fails GetDeploymentInfo with a code.
type oldEngine struct {
	pulumirpc.ResourceMonitorClient
	code codes.Code
}

func (e oldEngine) GetDeploymentInfo(context.Context, *emptypb.Empty, ...grpc.CallOption) (*pulumirpc.DeploymentInfo, error) {
	return nil, status.Error(e.code, "no deployment info")
}

func (oldEngine) SupportsFeature(_ context.Context, req *pulumirpc.SupportsFeatureRequest, _ ...grpc.CallOption) (*pulumirpc.SupportsFeatureResponse, error) {
	return &pulumirpc.SupportsFeatureResponse{HasSupport: req.GetId() == "secrets"}, nil
}

func TestNegotiateFallsBackOnlyForAnOlderEngine(t *testing.T) {
	features, err := negotiate(t.Context(), oldEngine{code: codes.Unimplemented})
	require.NoError(t, err)
	assert.Equal(t, sdk.Features{}.With(sdk.Secrets, sdk.Unknowns), features)

	_, err = negotiate(t.Context(), oldEngine{code: codes.Unavailable})
	assert.Equal(t, codes.Unavailable, status.Code(err))
}
