package monitor_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

func TestAHookGetsValuesWithTheirMarks(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	var seen monitor.HookArgs
	require.NoError(t, s.RegisterResourceHook(t.Context(), "see", func(_ context.Context, args monitor.HookArgs) error {
		seen = args
		return nil
	}, monitor.HookOptions{}))
	first, outputs := s.register(monitor.Custom, thing, "first", nil, monitor.Options{})
	hooks := monitor.Hooks{AfterCreate: []string{"see"}}
	r, _ := s.register(monitor.Custom, thing, "second", bag{"name": outputs.Host.WithSecret()}, monitor.Options{Hooks: hooks, AdditionalSecretOutputs: []string{"host"}})

	assert.Equal(t, r.URN, seen.URN)
	assert.Equal(t, "second-id", seen.ID)
	assert.Equal(t, hooks, seen.NewOptions.Hooks)
	assert.Equal(t, codec.KindNull, seen.OldInputs.Kind())
	assert.True(t, wiretest.Value(t, `{"name":`+output(`,"secret":true,"value":"first.example"`, first.URN)+`}`).Equal(seen.NewInputs))
	host, _ := seen.NewOutputs.Field("host")
	assert.True(t, wiretest.Value(t, output(`,"secret":true,"value":"second.example"`, r.URN)).Equal(host))
	assert.NotContains(t, fmt.Sprintf("%+v %#v", seen, seen), ".example")

	require.ErrorContains(t, s.RegisterErrorHook(t.Context(), "see", nil), "already registered")
}

func TestErrorHooksRetryAtMostAHundredTimes(t *testing.T) {
	attempts := 0
	s := start(t, monitortest.Mocks{NewResource: func(context.Context, monitortest.Resource) (string, any, error) {
		attempts++
		return "", nil, errors.New("busy")
	}})
	require.NoError(t, s.RegisterErrorHook(t.Context(), "again", func(context.Context, monitor.ErrorHookArgs) (bool, error) { return true, nil }))
	require.ErrorContains(t, s.refusal(monitor.Custom, nil, monitor.Options{Hooks: monitor.Hooks{OnError: []string{"again"}}}), "busy")
	assert.Equal(t, 100, attempts)
}

func TestOnlyAProgramWaitsForShutdown(t *testing.T) {
	_, address := oldEngine{}.start(t)
	require.NoError(t, connect(t, &pulumirpc.RunRequest{MonitorAddress: address}).WaitForShutdown(t.Context()))
	require.ErrorContains(t, connect(t, &pulumirpc.ConstructRequest{MonitorEndpoint: address}).WaitForShutdown(t.Context()), "only a program")
}

func TestATransformsOptionIsTakenOrRefused(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	provider, _ := s.register(monitor.Custom, "pulumi:providers:a", "provider", nil, monitor.Options{})
	var change func(o *monitor.Options)
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) error {
		change(&r.Options)
		return nil
	}))
	p := &monitor.Package{Name: "a"}
	for _, c := range []struct {
		kind   monitor.Kind
		typ    resourceref.Type
		given  monitor.Options
		change func(o *monitor.Options)
	}{
		{monitor.Component, thing, monitor.Options{}, func(o *monitor.Options) { o.Import = "i" }},
		{monitor.Custom, "pulumi:providers:a", monitor.Options{}, func(o *monitor.Options) { o.Provider = provider.Ref }},
		{monitor.Custom, thing, monitor.Options{}, func(o *monitor.Options) { o.Package = p }},
		{monitor.Custom, thing, monitor.Options{Package: p}, func(o *monitor.Options) { o.Version = "1.0.0" }},
	} {
		change = c.change
		_, err := s.RegisterResource(t.Context(), c.kind, c.typ, "refused", nil, c.given)
		require.ErrorContains(t, err, monitor.ErrOption.Error())
	}

	hooks := monitor.Hooks{BeforeDelete: []string{"h"}}
	for name, c := range map[string]struct {
		change func(o *monitor.Options)
		want   monitor.Hooks
	}{
		"anew":     {func(o *monitor.Options) { *o = monitor.Options{Parent: o.Parent} }, hooks},
		"unhooked": {func(o *monitor.Options) { o.Hooks = monitor.Hooks{} }, monitor.Hooks{}},
	} {
		change = c.change
		s.register(monitor.Custom, thing, name, nil, monitor.Options{Hooks: hooks})
		assert.Equal(t, c.want, s.mock.Resource(name).Options.Hooks, name)
	}
}

func TestATransformSeesDependenciesUnderAnOlderEngineToo(t *testing.T) {
	for _, features := range []sdk.Features{sdk.AllFeatures(), sdk.AllFeatures().Without(sdk.RegisterOutputValues)} {
		s := start(t, monitortest.Mocks{Features: &features})
		group, fromGroup := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{})
		child, _ := s.register(monitor.Custom, thing, "child", nil, monitor.Options{Parent: group.URN})
		require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) (err error) {
			old, _ := r.Inputs.Field("old")
			r.Inputs, err = codec.ValueOf(bag{"new": old})
			return err
		}))
		s.register(monitor.Custom, thing, "renamed", bag{"old": []any{secret.New(fromGroup.Host)}}, monitor.Options{})
		assert.Equal(t, map[string]urns{"new": {child.URN}}, s.mock.Resource("renamed").PropertyDependencies)
	}
}

func TestAPackageReachesTheMock(t *testing.T) {
	p := &monitor.Package{
		Name: "bridge", Version: "1.0.0", DownloadURL: "file:///plugins", Checksums: map[string][]byte{"linux-amd64": {1}},
		Parameterization: &monitor.Parameter{Name: "a", Version: "2.0.0", Value: []byte("v")},
	}
	s := start(t, monitortest.Mocks{Call: func(_ context.Context, call monitortest.Call) (any, error) {
		assert.Equal(t, p, call.Package, call.Token)
		return nil, nil
	}})
	r, _ := s.register(monitor.Remote, thing, "made", nil, monitor.Options{Package: p})
	assert.Equal(t, p, s.mock.Resource("made").Options.Package)
	require.NoError(t, s.Invoke(t.Context(), "a:b:f", nil, nil, monitor.Options{Package: p}))
	require.NoError(t, s.Call(t.Context(), "a:b:Thing/m", r.Ref, nil, nil, monitor.Options{}))

	require.ErrorIs(t, s.Invoke(t.Context(), "z:b:f", nil, nil, monitor.Options{Package: p}), monitor.ErrOption)
	require.ErrorIs(t, s.refusal(monitor.Custom, nil, monitor.Options{Package: p, Version: "3.0.0"}), monitor.ErrOption)
	require.ErrorIs(t, s.refusal(monitor.Component, nil, monitor.Options{Package: p}), monitor.ErrOption)
}

func TestAProgramTrustsAnEmptyAnswerFromItsOwnProvider(t *testing.T) {
	s := start(t, monitortest.Mocks{Preview: true, Call: func(context.Context, monitortest.Call) (any, error) { return nil, nil }})
	provider, _ := s.register(monitor.Custom, "pulumi:providers:a", "provider", nil, monitor.Options{})
	for c, want := range map[*monitor.Client]string{s.Client: `{}`, connect(t, s.mock.RunRequest()): `@unknown`} {
		var result codec.Value
		require.NoError(t, c.Invoke(t.Context(), "a:b:f", nil, &result, monitor.Options{Provider: provider.Ref}))
		wiretest.Encodes(t, want, result)
	}
}
