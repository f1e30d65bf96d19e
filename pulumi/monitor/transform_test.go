package monitor_test

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/secret"
)

// constructing returns mocks whose remote components have that body.
func constructing(body func(ctx context.Context, c *monitor.Client) error) monitortest.Mocks {
	return monitortest.Mocks{Construct: func(ctx context.Context, request *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
		return monitor.Construct(ctx, request, func(ctx context.Context, c *monitor.Client, _ monitor.Resource, _ map[string]codec.Value) (any, error) {
			return nil, body(ctx, c)
		})
	}}
}

func TestAnInputKeepsItsDependenciesWhateverATransformDoes(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	one, fromOne := s.register(monitor.Custom, thing, "one", nil, monitor.Options{})
	two, fromTwo := s.register(monitor.Custom, thing, "two", nil, monitor.Options{})
	var change func(r *monitor.Draft) any
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) (err error) {
		r.Inputs, err = codec.ValueOf(change(r))
		return err
	}))
	field := func(of codec.Value) codec.Value {
		n, _ := of.Field("n")
		return n
	}
	given, kept := bag{"n": secret.New(bag{"deep": fromOne.Host})}, map[string]urns{"n": {one.URN}}
	for name, c := range map[string]struct {
		change func(r *monitor.Draft) any
		inputs string
		want   map[string]urns
	}{
		"revealed": {func(r *monitor.Draft) any { return r.Inputs.Reveal() }, `{"n": {"deep": "one.example"}}`, kept},
		"replaced": {func(*monitor.Draft) any { return bag{"n": 1} }, `{"n": 1}`, kept},
		"emptied":  {func(*monitor.Draft) any { return bag{"n": bag{}} }, `{"n": {}}`, kept},
		"removed":  {func(*monitor.Draft) any { return bag{"m": 1} }, `{"m": 1}`, map[string]urns{}},
		"renamed":  {func(r *monitor.Draft) any { return bag{"m": field(r.Inputs)} }, `{"m": [secret]}`, map[string]urns{"m": {one.URN}}},
		"added to": {func(*monitor.Draft) any { return bag{"n": fromTwo.Host} }, `{"n": "two.example"}`, map[string]urns{"n": {one.URN, two.URN}}},
		"copied": {
			func(r *monitor.Draft) any { return bag{"m": []any{field(r.InputsWithDependencies)}} }, `{"m": [[secret]]}`, map[string]urns{"m": {one.URN}},
		},
		"made anew": {func(r *monitor.Draft) any {
			*r = monitor.Draft{Type: r.Type, Name: r.Name, Custom: r.Custom, Inputs: r.Inputs, Options: r.Options}
			return r.Inputs
		}, `{"n": [secret]}`, kept},
	} {
		change = c.change
		s.register(monitor.Custom, thing, name, given, monitor.Options{})
		assert.Equal(t, c.inputs, s.mock.Resource(name).Inputs.String(), name)
		assert.Equal(t, c.want, s.mock.Resource(name).PropertyDependencies, name)
	}

	change = func(r *monitor.Draft) any {
		r.InputsWithDependencies = r.InputsWithDependencies.Reveal()
		return r.Inputs
	}
	require.ErrorContains(t, s.refusal(monitor.Custom, given, monitor.Options{}), "cannot change InputsWithDependencies")
}

// The group gains a descendant between the registration of the remote component and that of its child.
func TestADependencyOnAGrowingComponentIsStillImplied(t *testing.T) {
	var grow func()
	s := start(t, constructing(func(ctx context.Context, c *monitor.Client) error {
		grow()
		_, err := c.RegisterResource(ctx, monitor.Custom, thing, "child", nil, monitor.Options{})
		return err
	}))
	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{})
	grow = func() { s.register(monitor.Custom, thing, "late", nil, monitor.Options{Parent: group.URN}) }
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) error {
		r.Options.DependsOn = append(r.Options.DependsOn, group.URN)
		return nil
	}))
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(context.Context, *monitor.Draft) error { return nil }))
	s.register(monitor.Remote, thing, "remote", nil, monitor.Options{})
}

func TestTheTagExampleCopesWithUnknownTags(t *testing.T) {
	s := start(t, monitortest.Mocks{Preview: true})
	require.NoError(t, s.RegisterStackTransform(t.Context(), addTeamTag))
	for want, tags := range map[string]any{
		`{"tags":@unknown}`:                     codec.Unknown(),
		`{"tags":{"team":"data"}}`:              nil,
		`{"tags":{"a":@unknown,"team":"data"}}`: bag{"a": codec.Unknown()},
		`{"tags":S({"team":"data"})S}`:          secret.New(bag{}),
	} {
		s.register(monitor.Custom, "aws:s3/bucket:Bucket", want, bag{"tags": tags}, monitor.Options{})
		assert.True(t, wiretest.Value(t, want).Equal(s.mock.Resource(want).Inputs), want)
	}
}

func TestAnInvokeTransformCannotInvoke(t *testing.T) {
	t.Parallel()
	s := start(t, monitortest.Mocks{Call: func(context.Context, monitortest.Call) (any, error) { return nil, nil }})
	r, _ := s.register(monitor.Custom, thing, "r", nil, monitor.Options{})
	var inner func(ctx context.Context) error
	require.NoError(t, s.RegisterInvokeTransform(t.Context(), func(ctx context.Context, invoke *monitor.InvokeDraft) error {
		if invoke.Token != "a:b:outer" {
			return nil
		}
		return inner(ctx)
	}))
	for _, inner = range []func(ctx context.Context) error{
		func(ctx context.Context) error { return s.Invoke(ctx, "a:b:f", nil, nil, monitor.Options{}) },
		func(ctx context.Context) error { return s.RegisterInvokeTransform(ctx, nil) },
		func(ctx context.Context) error {
			_, err := s.GetResource(ctx, r.Ref)
			return err
		},
	} {
		require.ErrorContains(t, s.Invoke(t.Context(), "a:b:outer", nil, nil, monitor.Options{}), "an invoke transform cannot make this call")
	}

	// With another context, only the mock can notice.
	inner = func(context.Context) error { return s.Invoke(t.Context(), "a:b:f", nil, nil, monitor.Options{}) }
	require.ErrorContains(t, s.Invoke(t.Context(), "a:b:outer", nil, nil, monitor.Options{}), "kept this call waiting")
	require.NoError(t, s.Invoke(t.Context(), "a:b:f", nil, nil, monitor.Options{}))
}

func TestARunLeavesNoGoroutines(t *testing.T) {
	addTransform := func(ctx context.Context, c *monitor.Client) error { return c.RegisterStackTransform(ctx, addTeamTag) }
	mocks := constructing(addTransform)
	mocks.ServeCall = func(ctx context.Context, request *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
		return monitor.ServeCall(ctx, request, func(ctx context.Context, c *monitor.Client, _ map[string]codec.Value) (any, error) {
			return nil, addTransform(ctx, c)
		})
	}
	mock := monitortest.Start(t, mocks)
	const runs = 10
	before := runtime.NumGoroutine()
	for range runs {
		require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
			require.NoError(t, addTransform(ctx, c))
			remote, err := c.RegisterResource(ctx, monitor.Remote, thing, "remote", nil, monitor.Options{})
			err = errors.Join(err, c.Call(ctx, thing+"/m", remote.Ref, nil, nil, monitor.Options{}))
			_, laterErr := c.RegisterResource(ctx, monitor.Custom, thing, "later", nil, monitor.Options{})
			return nil, errors.Join(err, laterErr)
		}))
	}
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() < before+runs }, 10*time.Second, 10*time.Millisecond)
}
