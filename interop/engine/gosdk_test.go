package engine

import (
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
)

func TestAComponentOnPulumisSDKLogsToTheMock(t *testing.T) {
	build := func(ctx *pulumi.Context, typ, name string, _ provider.ConstructInputs, o pulumi.ResourceOption) (*provider.ConstructResult, error) {
		var self struct{ pulumi.ResourceState }
		if err := ctx.RegisterComponentResource(typ, name, &self, o); err != nil {
			return nil, err
		}
		return &provider.ConstructResult{URN: self.URN()}, ctx.Log.Warn("mind the gap", &pulumi.LogArgs{Resource: &self})
	}
	var mock *monitortest.Monitor
	mock = monitortest.Start(t, monitortest.Mocks{Construct: func(ctx context.Context, request *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
		return provider.Construct(ctx, request, mock.EngineConn(), build)
	}})
	require.NoError(t, mock.Run(inSteps(func(p *steps) { p.add(monitor.Remote, "my:index:Site", "site", nil, monitor.Options{}) })))
	assert.Equal(t, []monitortest.Log{{Severity: pulumirpc.LogSeverity_WARNING, URN: mock.Resource("site").URN, Message: "mind the gap"}}, mock.Logs())
}
