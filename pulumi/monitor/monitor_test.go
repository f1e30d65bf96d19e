package monitor_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/status"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

const thing = "a:b:Thing"

type (
	bag  = map[string]any
	urns = []resourceref.URN
)

type thingOutputs struct {
	Host codec.Output[string] `pulumi:"host"`
	Name codec.Output[string] `pulumi:"name"`
}

// session is a client of a mock, whose calls must succeed.
type session struct {
	*monitor.Client
	t    *testing.T
	mock *monitortest.Monitor
}

func start(t *testing.T, mocks monitortest.Mocks) session {
	t.Helper()
	if mocks.NewResource == nil {
		mocks.NewResource = func(_ context.Context, r monitortest.Resource) (string, any, error) {
			return "", bag{"host": r.Name + ".example"}, nil
		}
	}
	mock := monitortest.Start(t, mocks)
	c, err := monitor.Connect(t.Context(), mock.RunRequest())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	return session{c, t, mock}
}

func (s session) register(kind monitor.Kind, typ resourceref.Type, name string, inputs any, o monitor.Options) (monitor.Resource, thingOutputs) {
	s.t.Helper()
	r, err := s.RegisterResource(s.t.Context(), kind, typ, name, inputs, o)
	require.NoError(s.t, err)
	var outputs thingOutputs
	require.NoError(s.t, r.Into(&outputs))
	return r, outputs
}

func (s session) refusal(kind monitor.Kind, inputs any, o monitor.Options) error {
	_, err := s.RegisterResource(s.t.Context(), kind, thing, "refused", inputs, o)
	return err
}

func output(value string, dependencies ...resourceref.URN) string {
	return fmt.Sprintf(`{@output,"dependencies":%s%s}`, mustJSON(dependencies), value)
}

func mustJSON(x any) []byte {
	text, err := sdk.PlainJSON(x)
	if err != nil {
		panic(err)
	}
	return text
}

func TestMarksFlowFromResourceToResource(t *testing.T) {
	for preview, host := range map[bool]string{false: `,"value":"first.example"`, true: ``} {
		s := start(t, monitortest.Mocks{Preview: preview})
		first, outputs := s.register(monitor.Custom, thing, "first", bag{"name": secret.New("CANARY")}, monitor.Options{})
		assert.Equal(t, preview, first.IDUnknown && first.IDOutput().IsUnknown())
		wiretest.Encodes(t, `{"host":`+output(host, first.URN)+`,"name":`+output(`,"secret":true,"value":"CANARY"`, first.URN)+`}`, outputs)

		s.register(monitor.Custom, thing, "second", bag{"id": first.IDOutput(), "peer": first, "names": []any{outputs.Name}, "size": 1}, monitor.Options{})
		second := s.mock.Resource("second")
		assert.Equal(t, map[string]urns{"id": {first.URN}, "peer": {first.URN}, "names": {first.URN}}, second.PropertyDependencies)
		assert.Equal(t, urns{first.URN}, second.Options.DependsOn)
		assert.NotContains(t, fmt.Sprintf("%+v %#v %+v", second, second, first), "CANARY")
	}
}

func TestAComponentStandsForItsDescendants(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{})
	inner, _ := s.register(monitor.Component, "my:Inner", "inner", nil, monitor.Options{Parent: group.URN})
	child, _ := s.register(monitor.Custom, thing, "child", nil, monitor.Options{Parent: inner.URN})
	s.register(monitor.Custom, thing, "grandchild", nil, monitor.Options{Parent: child.URN})
	remote, _ := s.register(monitor.Remote, "a:b:Remote", "remote", nil, monitor.Options{Parent: group.URN})
	assert.EqualValues(t, "urn:pulumi:stack::project::my:Group$my:Inner$a:b:Thing::child", child.URN)

	s.register(monitor.Custom, thing, "after", nil, monitor.Options{DependsOn: urns{group.URN}})
	assert.Equal(t, urns{remote.URN, child.URN}, s.mock.Resource("after").Options.DependsOn)

	s.register(monitor.Remote, "a:b:Remote", "referring", bag{"to": child}, monitor.Options{})
	assert.Empty(t, s.mock.Resource("referring").Options.DependsOn)
}

func TestOptionsArriveWhole(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	provider, _ := s.register(monitor.Custom, "pulumi:providers:a", "provider", nil, monitor.Options{})
	other, _ := s.register(monitor.Custom, thing, "other", nil, monitor.Options{})
	o := monitor.Options{
		Parent: other.URN, DependsOn: urns{other.URN}, Provider: provider.Ref, Version: "1.2.3", PluginDownloadURL: "file:///plugins",
		Protect: new(true), RetainOnDelete: new(false), DeleteBeforeReplace: new(false),
		IgnoreChanges: []string{"a"}, ReplaceOnChanges: []string{"b"}, AdditionalSecretOutputs: []string{"host"},
		Aliases: []monitor.Alias{{URN: other.URN + "2"}, {Name: "n", Type: "t", Stack: "s", Project: "p", Parent: other.URN}, {NoParent: true}},
		Import:  "i-1", Timeouts: monitor.Timeouts{Create: time.Minute, Delete: time.Second}, DeletedWith: other.URN, ReplaceWith: urns{other.URN},
		ReplacementTrigger: codec.Number(1),
	}
	r, outputs := s.register(monitor.Custom, thing, "all", nil, o)
	assert.Equal(t, o, s.mock.Resource("all").Options)
	assert.Equal(t, resourceref.Ref{URN: r.URN, ID: "i-1", PackageVersion: "1.2.3"}, r.Ref)
	assert.True(t, outputs.Host.IsSecret())

	// A transform that changes nothing loses nothing.
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(context.Context, *monitor.Draft) error { return nil }))
	s.register(monitor.Custom, thing, "transformed", nil, o)
	assert.Equal(t, o, s.mock.Resource("transformed").Options)

	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{Provider: provider.Ref})
	_, err := s.ReadResource(t.Context(), thing, "read", codec.KnownOutput("i-2"), nil, monitor.Options{Parent: group.URN})
	require.NoError(t, err)
	assert.Equal(t, provider.Ref, s.mock.Resource("read").Options.Provider)
}

func TestNoOptionIsDropped(t *testing.T) {
	s := start(t, monitortest.Mocks{Features: new(sdk.Features{}.With(sdk.References))})
	for _, o := range []monitor.Options{
		{DeletedWith: "u"}, {ReplaceWith: urns{"u"}}, {ReplacementTrigger: codec.Bool(false)}, {Aliases: []monitor.Alias{{Name: "old"}}},
		{Aliases: []monitor.Alias{{URN: "u", Name: "old"}}}, {Hooks: monitor.Hooks{AfterDelete: []string{"h"}}}, {Package: &monitor.Package{Name: "a"}},
	} {
		require.ErrorIs(t, s.refusal(monitor.Custom, nil, o), monitor.ErrOption, "%+v", o)
	}
	for _, kind := range []monitor.Kind{monitor.Component, monitor.Remote} {
		require.ErrorIs(t, s.refusal(kind, nil, monitor.Options{Import: "i"}), monitor.ErrOption, kind)
	}
	require.ErrorIs(t, s.RegisterStackTransform(t.Context(), nil), monitor.ErrOption)
	require.ErrorIs(t, s.RegisterInvokeTransform(t.Context(), nil), monitor.ErrOption)
	require.ErrorIs(t, s.RegisterResourceHook(t.Context(), "h", nil, monitor.HookOptions{}), monitor.ErrOption)
	require.ErrorIs(t, s.RegisterErrorHook(t.Context(), "h", nil), monitor.ErrOption)
	require.ErrorIs(t, s.Invoke(t.Context(), "a:b:f", nil, nil, monitor.Options{Protect: new(true)}), monitor.ErrOption)
	require.ErrorIs(t, s.Call(t.Context(), "a:b:f", resourceref.Ref{}, nil, nil, monitor.Options{DependsOn: urns{"u"}}), monitor.ErrOption)
	_, err := s.StackReference(t.Context(), "n", "s", monitor.Options{Import: "i"})
	require.ErrorIs(t, err, monitor.ErrOption)
	_, err = s.RegisterResource(t.Context(), monitor.Custom, "pulumi:providers:a", "p", nil, monitor.Options{Provider: resourceref.Ref{URN: "u"}})
	require.ErrorIs(t, err, monitor.ErrOption)
	wiretest.Fails(t, s.refusal(monitor.Custom, bag{"a": secret.New("CANARY")}, monitor.Options{}), codec.ErrSecret, "a")
	assert.Empty(t, s.mock.Resources())

	aliases := []monitor.Alias{{URN: "urn:pulumi:stack::project::a:b:Thing::old"}}
	s.register(monitor.Custom, thing, "aliased", nil, monitor.Options{Aliases: aliases})
	assert.Equal(t, aliases, s.mock.Resource("aliased").Options.Aliases)
}

func TestInvoke(t *testing.T) {
	calls := 0
	s := start(t, monitortest.Mocks{Preview: true, Call: func(_ context.Context, call monitortest.Call) (any, error) {
		calls++
		var given struct {
			Name string `pulumi:"name,secret"`
		}
		return bag{"host": "h"}, call.Args.Into(&given)
	}})
	pending, outputs := s.register(monitor.Custom, thing, "pending", bag{"name": "n"}, monitor.Options{})
	read, err := s.ReadResource(t.Context(), thing, "read", codec.KnownOutput("i"), nil, monitor.Options{})
	require.NoError(t, err)
	unready, _ := s.register(monitor.Custom, "pulumi:providers:a", "unready", bag{"region": outputs.Host}, monitor.Options{})
	invoke := func(name any, o monitor.Options) (result codec.Value) {
		require.NoError(t, s.Invoke(t.Context(), "a:b:f", bag{"name": name}, &result, o))
		return result
	}
	wiretest.Encodes(t, `{"host":"h"}`, invoke("n", monitor.Options{}))
	wiretest.Encodes(t, `{"host":S("h")S}`, invoke(secret.New("n"), monitor.Options{}))
	wiretest.Encodes(t, `{"host":`+output(`,"value":"h"`, read.URN)+`}`, invoke(read.IDOutput(), monitor.Options{}))
	require.Equal(t, 3, calls)
	wiretest.Encodes(t, `S(@unknown)S`, invoke(codec.Unknown().WithSecret(), monitor.Options{}))
	wiretest.Encodes(t, output(``, pending.URN), invoke(outputs.Name, monitor.Options{}))
	wiretest.Encodes(t, `@unknown`, invoke("n", monitor.Options{Provider: unready.Ref}))
	require.Equal(t, 3, calls)

	require.NoError(t, s.Invoke(t.Context(), "a:b:f", nil, &outputs, monitor.Options{DependsOn: urns{pending.URN}}))
	assert.True(t, outputs.Host.IsUnknown())
	wiretest.Fails(t, s.Invoke(t.Context(), "a:b:f", bag{"name": 1}, nil, monitor.Options{}), monitor.ErrRefused, "name")
	wiretest.Fails(t, s.Call(t.Context(), "a:b:Thing/m", pending.Ref, nil, nil, monitor.Options{}), monitor.ErrRefused, "name")
}

func TestReadingAndRebuilding(t *testing.T) {
	s := start(t, monitortest.Mocks{Preview: true})
	pending, _ := s.register(monitor.Custom, thing, "pending", bag{"name": "n"}, monitor.Options{})
	later, err := s.ReadResource(t.Context(), thing, "later", pending.IDOutput(), nil, monitor.Options{})
	require.NoError(t, err)
	var outputs thingOutputs
	require.NoError(t, later.Into(&outputs))
	assert.True(t, later.IDUnknown && outputs.Host.IsUnknown())
	assert.Equal(t, urns{pending.URN}, s.mock.Resource("later").Options.DependsOn)
	_, err = s.ReadResource(t.Context(), thing, "hidden", codec.KnownOutput("CANARY").WithSecret(), nil, monitor.Options{})
	wiretest.Fails(t, err, codec.ErrSecret, "")

	read, err := s.ReadResource(t.Context(), thing, "read", codec.KnownOutput("i"), nil, monitor.Options{})
	require.NoError(t, err)
	provider, _ := s.register(monitor.Custom, "pulumi:providers:a", "provider", nil, monitor.Options{})
	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{})
	for _, r := range []monitor.Resource{pending, read, provider, group} {
		rebuilt, err := s.GetResource(t.Context(), resourceref.Ref{URN: r.URN})
		require.NoError(t, err)
		assert.Equal(t, r.Ref, rebuilt.Ref)
	}
	require.NoError(t, s.RegisterResourceOutputs(t.Context(), group.URN, bag{"host": secret.New("h")}))
	rebuilt, err := s.GetResource(t.Context(), group.Ref)
	require.NoError(t, err)
	require.NoError(t, rebuilt.Into(&outputs))
	wiretest.Encodes(t, output(`,"secret":true,"value":"h"`, group.URN), outputs.Host)
	_, err = s.GetResource(t.Context(), resourceref.Ref{URN: group.URN + "2"})
	require.ErrorContains(t, err, "not registered")
}

func TestStackTransforms(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) (err error) {
		switch r.Name {
		case "refused":
			return errors.New("not allowed")
		case "moved":
			r.Options.Parent = "elsewhere"
		}
		r.Options.Protect = new(true)
		r.Inputs, err = r.Inputs.Set(codec.Path{}.Key("tags").Key("team"), codec.String("us"))
		return err
	}))
	first, outputs := s.register(monitor.Custom, thing, "first", nil, monitor.Options{})
	s.register(monitor.Custom, thing, "second", bag{"a": outputs.Host.WithSecret()}, monitor.Options{})
	second := s.mock.Resource("second")
	wiretest.Encodes(t, `{"a":S("first.example")S,"tags":{"team":"us"}}`, second.Inputs)
	assert.Equal(t, map[string]urns{"a": {first.URN}}, second.PropertyDependencies)
	assert.True(t, *second.Options.Protect)

	require.ErrorContains(t, s.refusal(monitor.Custom, nil, monitor.Options{}), "not allowed")
	_, err := s.RegisterResource(t.Context(), monitor.Custom, thing, "moved", nil, monitor.Options{})
	require.ErrorContains(t, err, "cannot change")
}

func TestConcurrentRegistrations(t *testing.T) {
	const count = 20
	var arrived sync.WaitGroup
	arrived.Add(count)
	s := start(t, monitortest.Mocks{NewResource: func(context.Context, monitortest.Resource) (string, any, error) {
		// None returns until all are under way at once.
		arrived.Done()
		arrived.Wait()
		return "", nil, nil
	}})
	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{})
	var done sync.WaitGroup
	for i := range count {
		done.Go(func() {
			_, err := s.RegisterResource(t.Context(), monitor.Custom, thing, fmt.Sprint(i), nil, monitor.Options{Parent: group.URN, DependsOn: urns{group.URN}})
			assert.NoError(t, err)
		})
	}
	done.Wait()
	assert.Len(t, s.mock.Resources(), count+1)
}

func TestIDAndURNAreOutputs(t *testing.T) {
	s := start(t, monitortest.Mocks{})
	// Only a component has no ID that would win over an output of that name.
	for kind, id := range map[monitor.Kind]string{monitor.Custom: "Custom-id", monitor.Remote: "own"} {
		r, _ := s.register(kind, thing, kind.String(), bag{"id": "own", "urn": "own"}, monitor.Options{})
		var outputs map[string]string
		require.ErrorIs(t, r.Into(&outputs), codec.ErrDependencies)
		require.NoError(t, r.Into(&outputs, codec.DropDependencies()))
		assert.Equal(t, id+" "+string(r.URN), outputs["id"]+" "+outputs["urn"])
	}
}

func TestAPeersErrorComesWithoutGRPCsPrefix(t *testing.T) {
	s := start(t, monitortest.Mocks{NewResource: func(context.Context, monitortest.Resource) (string, any, error) {
		return "", nil, errors.New("quota exceeded")
	}})
	err := s.refusal(monitor.Custom, nil, monitor.Options{})
	require.ErrorContains(t, err, "quota exceeded")
	assert.NotContains(t, err.Error(), "rpc error")
	_, isStatus := status.FromError(err)
	assert.True(t, isStatus)
}

func TestATransformSeesInheritedOptions(t *testing.T) {
	s := start(t, monitortest.Mocks{Call: func(context.Context, monitortest.Call) (any, error) {
		return nil, errors.Join(errors.New("boom"), &codec.Error{Detail: "bad"})
	}})
	group, _ := s.register(monitor.Component, "my:Group", "group", nil, monitor.Options{Protect: new(true)})
	var seen *bool
	require.NoError(t, s.RegisterStackTransform(t.Context(), func(_ context.Context, r *monitor.Draft) error {
		seen = r.Options.Protect
		return nil
	}))
	_, outputs := s.register(monitor.Remote, "a:b:Remote", "remote", nil, monitor.Options{Parent: group.URN, AdditionalSecretOutputs: []string{"host"}})
	assert.Equal(t, new(true), seen)
	assert.False(t, outputs.Host.IsSecret())
	require.ErrorContains(t, s.Invoke(t.Context(), "a:b:f", nil, nil, monitor.Options{}), "boom")
}
