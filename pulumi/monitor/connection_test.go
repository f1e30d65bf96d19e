package monitor_test

import (
	"context"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
)

// oldEngine lacks GetDeploymentInfo, and accepts secrets only.
type oldEngine struct {
	pulumirpc.UnimplementedResourceMonitorServer
	register func(context.Context) (*pulumirpc.RegisterResourceResponse, error)
}

func (oldEngine) SupportsFeature(_ context.Context, request *pulumirpc.SupportsFeatureRequest) (*pulumirpc.SupportsFeatureResponse, error) {
	return &pulumirpc.SupportsFeatureResponse{HasSupport: request.GetId() == "secrets"}, nil
}

func (e oldEngine) RegisterResource(ctx context.Context, _ *pulumirpc.RegisterResourceRequest) (*pulumirpc.RegisterResourceResponse, error) {
	return e.register(ctx)
}

func (e oldEngine) start(t *testing.T) (server *grpc.Server, address string) {
	t.Helper()
	server, err := loopback.Serve(func(s *grpc.Server, at string) {
		address = at
		pulumirpc.RegisterResourceMonitorServer(s, e)
	})
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server, address
}

func connect[R monitor.Request](t *testing.T, request R) *monitor.Client {
	t.Helper()
	c, err := monitor.Connect(t.Context(), request)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return c
}

var settings = map[string]string{"p:plain": "1", "p:hidden": "2"}

func TestEachKindOfRequest(t *testing.T) {
	run := monitortest.Start(t, monitortest.Mocks{Organization: "o", Config: settings, ConfigSecretKeys: []string{"p:hidden"}, Preview: true}).RunRequest()
	environment := map[string]string{
		"PULUMI_MONITOR": run.GetMonitorAddress(), "PULUMI_PROJECT": "project", "PULUMI_STACK": "stack", "PULUMI_ORGANIZATION": "o", "PULUMI_DRY_RUN": "true",
		"PULUMI_CONFIG": `{"p:plain":"1","p:hidden":"2"}`, "PULUMI_CONFIG_SECRET_KEYS": `["p:hidden"]`,
	}
	getenv := func(name string) string { return environment[name] }
	fromHost, err := monitor.FromEnvironment(getenv)
	require.NoError(t, err)
	assert.Equal(t, wiretest.Deterministic(t, run), wiretest.Deterministic(t, fromHost))

	for _, c := range []*monitor.Client{
		connect(t, run),
		connect(t, &pulumirpc.ConstructRequest{MonitorEndpoint: run.GetMonitorAddress(), Project: "project", Stack: "stack", DryRun: true, Config: settings}),
		connect(t, &pulumirpc.CallRequest{MonitorEndpoint: run.GetMonitorAddress(), Project: "project", Stack: "stack", DryRun: true, Config: settings}),
	} {
		d := c.Deployment()
		wiretest.Encodes(t, `{"p:plain":"1","p:hidden":S("2")S}`, d.Config)
		assert.Equal(t, monitor.Deployment{Organization: "o", Project: "project", Stack: "stack", Preview: true, Config: d.Config, Features: d.Features}, d)
		assert.True(t, d.Features.Has(sdk.RegisterOutputValues))
	}

	for name, text := range map[string]string{"PULUMI_CONFIG": `{"a":CANARY}`, "PULUMI_DRY_RUN": "maybe", "PULUMI_MONITOR": ""} {
		before := environment[name]
		environment[name] = text
		_, err := monitor.FromEnvironment(getenv)
		require.ErrorContains(t, err, name)
		assert.NotContains(t, err.Error(), "CANARY")
		environment[name] = before
	}
}

func TestAnOlderEngine(t *testing.T) {
	_, address := oldEngine{}.start(t)
	d := connect(t, &pulumirpc.CallRequest{MonitorEndpoint: address, Config: settings}).Deployment()
	assert.Equal(t, sdk.Features{}.With(sdk.Secrets, sdk.Unknowns), d.Features)
	wiretest.Encodes(t, `{"p:plain":S("1")S,"p:hidden":S("2")S}`, d.Config)
}

func TestAFailedResourceHasUnknownOutputs(t *testing.T) {
	_, address := oldEngine{register: func(context.Context) (*pulumirpc.RegisterResourceResponse, error) {
		return &pulumirpc.RegisterResourceResponse{Urn: "u", Result: pulumirpc.Result_FAIL}, nil
	}}.start(t)
	r, err := connect(t, &pulumirpc.RunRequest{MonitorAddress: address}).RegisterResource(t.Context(), monitor.Custom, thing, "n", nil, monitor.Options{})
	require.ErrorIs(t, err, monitor.ErrResourceFailed)
	var outputs thingOutputs
	require.NoError(t, r.Into(&outputs))
	assert.True(t, outputs.Host.IsUnknown())
}

// The engine never answers here, so a call that did not end would hang the test.
func TestACallEndsWithItsContextOrConnection(t *testing.T) {
	for _, ending := range []string{"cancel", "lose", "close"} {
		arrived := make(chan struct{})
		server, address := oldEngine{register: func(ctx context.Context) (*pulumirpc.RegisterResourceResponse, error) {
			close(arrived)
			<-ctx.Done()
			return nil, ctx.Err()
		}}.start(t)
		c := connect(t, &pulumirpc.RunRequest{MonitorAddress: address})
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			<-arrived
			map[string]func(){"cancel": cancel, "lose": server.Stop, "close": func() { _ = c.Close() }}[ending]()
		}()
		_, err := c.RegisterResource(ctx, monitor.Custom, thing, "n", nil, monitor.Options{})
		require.ErrorContains(t, err, `registering the a:b:Thing "n"`)
		switch ending {
		case "cancel":
			require.ErrorIs(t, err, context.Canceled)
		case "lose":
			assert.Equal(t, codes.Unavailable, status.Code(err))
			_, err = monitor.Connect(ctx, &pulumirpc.RunRequest{MonitorAddress: address})
			assert.Equal(t, codes.Unavailable, status.Code(err))
		}
		cancel()
	}
}
