package monitortest_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
)

// t.Fatal and require end a goroutine with runtime.Goexit. A Run that did not return would hang this test.
func TestAFatalCallbackFailsItsCall(t *testing.T) {
	for _, fatal := range []string{"NewResource", "Call", "transform", "hook"} {
		reach := func(place string) error { //nolint:unparam // Its result lets each callback be one line.
			if place == fatal {
				runtime.Goexit()
			}
			return nil
		}
		err := monitortest.Start(t, monitortest.Mocks{
			NewResource: func(context.Context, monitortest.Resource) (string, any, error) { return "", nil, reach("NewResource") },
			Call:        func(context.Context, monitortest.Call) (any, error) { return nil, reach("Call") },
		}).Run(func(ctx context.Context, c *monitor.Client) (any, error) {
			require.NoError(t, c.RegisterStackTransform(ctx, func(context.Context, *monitor.Draft) error { return reach("transform") }))
			require.NoError(t, c.RegisterResourceHook(ctx, "h", func(context.Context, monitor.HookArgs) error { return reach("hook") }, monitor.HookOptions{}))
			_, err := c.RegisterResource(ctx, monitor.Custom, "a:b:C", "r", nil, monitor.Options{Hooks: monitor.Hooks{BeforeCreate: []string{"h"}}})
			return nil, errors.Join(err, c.Invoke(ctx, "a:b:f", nil, nil, monitor.Options{}))
		})
		require.ErrorContains(t, err, "t.Fatal", fatal)
	}
}

func TestALookupCopiesNoOtherResource(t *testing.T) {
	mock := monitortest.Start(t, monitortest.Mocks{})
	require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (_ any, err error) {
		for i := 0; i < 50 && err == nil; i++ {
			_, err = c.RegisterResource(ctx, monitor.Custom, "a:b:C", fmt.Sprint(i), nil, monitor.Options{})
		}
		return nil, err
	}))
	for _, key := range []string{"7", "urn:pulumi:stack::project::a:b:C::7"} {
		assert.Equal(t, "7-id", mock.Resource(key).ID)
		assert.Zero(t, testing.AllocsPerRun(100, func() { mock.Resource(key) }))
	}
}

func TestTheEngineService(t *testing.T) {
	mock := monitortest.Start(t, monitortest.Mocks{})
	engine := pulumirpc.NewEngineClient(mock.EngineConn())
	require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		_, err := engine.Log(ctx, &pulumirpc.LogRequest{Severity: pulumirpc.LogSeverity_INFO, Message: "hello"})
		require.NoError(t, err)
		require.NoError(t, c.RegisterResourceHook(ctx, "h", func(context.Context, monitor.HookArgs) error { return errors.New("no") }, monitor.HookOptions{IgnoreErrors: true}))
		_, err = c.RegisterResource(ctx, monitor.Custom, "a:b:C", "r", nil, monitor.Options{Hooks: monitor.Hooks{BeforeCreate: []string{"h"}}})
		return nil, err
	}))
	assert.Equal(t, []monitortest.Log{
		{Severity: pulumirpc.LogSeverity_INFO, Message: "hello"},
		{Severity: pulumirpc.LogSeverity_WARNING, URN: mock.Resource("r").URN, Message: `the hook "h" failed: no`},
	}, mock.Logs())

	_, err := engine.SetRootResource(t.Context(), &pulumirpc.SetRootResourceRequest{Urn: "root"})
	require.NoError(t, err)
	root, err := engine.GetRootResource(t.Context(), &pulumirpc.GetRootResourceRequest{})
	require.NoError(t, err)
	assert.Equal(t, "root", root.GetUrn())

	for wanted, isMet := range map[string]bool{">=3.200.0": true, ">=4.0.0": false, "soon": false} {
		_, err := engine.RequirePulumiVersion(t.Context(), &pulumirpc.RequirePulumiVersionRequest{PulumiVersionRange: wanted})
		assert.Equal(t, isMet, err == nil, wanted)
	}
}

func TestOutputsAreRegisteredOnce(t *testing.T) {
	require.ErrorContains(t, monitortest.Start(t, monitortest.Mocks{}).Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		group, err := c.RegisterResource(ctx, monitor.Component, "my:Group", "group", nil, monitor.Options{})
		require.NoError(t, errors.Join(err, c.RegisterResourceOutputs(ctx, group.URN, nil)))
		return nil, c.RegisterResourceOutputs(ctx, group.URN, nil)
	}), "registered already")
}
