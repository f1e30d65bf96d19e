package monitortest_test

import (
	"context"
	"path/filepath"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

type siteArgs struct {
	Password codec.Output[string] `pulumi:"password,required"`
}

type siteState struct {
	URL codec.Output[string] `pulumi:"url"`
}

// construct is a provider's Construct, for a component with one child.
func construct(ctx context.Context, request *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	return monitor.Construct(ctx, request, func(ctx context.Context, c *monitor.Client, self monitor.Resource, args siteArgs) (state siteState, err error) {
		server, err := c.RegisterResource(ctx, monitor.Custom, "cloud:index:Server", self.URN.Name(), args, monitor.Options{})
		if err == nil {
			err = server.Into(&state)
		}
		return state, err
	})
}

func TestAComponent(t *testing.T) {
	mock := monitortest.Start(t, monitortest.Mocks{Construct: construct})
	err := mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		inputs := map[string]any{"password": secret.New("hunter2")}
		_, err := c.RegisterResource(ctx, monitor.Remote, "my:index:Site", "blog", inputs, monitor.Options{})
		return nil, err
	})
	require.NoError(t, err)
	server := mock.Resource("urn:pulumi:stack::project::my:index:Site$cloud:index:Server::blog")
	assert.Equal(t, `{"password": [secret]}`, server.Inputs.String())
}

// constructInNetwork also reads another stack.
func constructInNetwork(ctx context.Context, request *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	return monitor.Construct(ctx, request, func(ctx context.Context, c *monitor.Client, self monitor.Resource, args siteArgs) (state siteState, err error) {
		reference, err := c.StackReference(ctx, self.URN.Name()+"-network", "acme/network/prod", monitor.Options{})
		if err != nil {
			return state, err
		}
		var network struct {
			Subnet codec.Output[string] `pulumi:"subnet,required"` // without required, a missing output is null
		}
		if err := reference.Into(&network); err != nil {
			return state, err
		}
		inputs := map[string]any{"subnet": network.Subnet, "password": args.Password}
		server, err := c.RegisterResource(ctx, monitor.Custom, "cloud:index:Server", self.URN.Name(), inputs, monitor.Options{})
		if err != nil {
			return state, err
		}
		err = server.Into(&state)
		return state, err
	})
}

func TestAComponentWithAMockedStackReference(t *testing.T) {
	mock := monitortest.Start(t, monitortest.Mocks{
		Construct: constructInNetwork,
		Stacks:    map[string]any{"acme/network/prod": map[string]string{"subnet": "subnet-1"}},
		NewResource: func(context.Context, monitortest.Resource) (id string, outputs any, err error) {
			return "i-1", map[string]string{"url": "https://example.com"}, nil
		},
	})
	require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		site, err := c.RegisterResource(ctx, monitor.Remote, "my:index:Site", "blog", map[string]any{"password": secret.New("hunter2")}, monitor.Options{})
		return map[string]any{"site": site}, err
	}))
	server := mock.Resource("urn:pulumi:stack::project::my:index:Site$cloud:index:Server::blog")
	assert.Equal(t, `{"password": [secret], "subnet": "subnet-1"}`, server.Inputs.String())
	assert.Equal(t, []resourceref.URN{mock.Resource("blog-network").URN}, server.PropertyDependencies["subnet"])
}

func TestEachRunIsTheStacksFirst(t *testing.T) {
	mock := monitortest.Start(t, monitortest.Mocks{Features: new(sdk.AllFeatures())})
	for range 2 {
		require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
			_, err := c.RegisterResource(ctx, monitor.Custom, "a:b:Thing", "one", nil, monitor.Options{DeletedWith: c.Root()})
			return nil, err
		}))
		assert.Len(t, mock.Resources(), 2)
	}
}

func TestAComponentsBadInputsComeBackWithPaths(t *testing.T) {
	err := monitortest.Start(t, monitortest.Mocks{Construct: construct}).Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		return c.RegisterResource(ctx, monitor.Remote, "my:index:Site", "blog", map[string]int{"password": 1}, monitor.Options{})
	})
	wiretest.Fails(t, err, monitor.ErrRefused, "password")
	assert.ErrorContains(t, err, "expected a string, found a number")
}

func TestAStackReferenceFromAnExport(t *testing.T) {
	export := filepath.Join(wiretest.Root(t), "testdata", "state", "nested-secret-producer.json")
	mock := monitortest.Start(t, monitortest.Mocks{Stacks: map[string]any{"keys": monitortest.ReadExport(t, export, wiretest.Passphrase)}})
	err := mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		if _, err := c.StackReference(ctx, "keys", "keys", monitor.Options{}); err != nil {
			return nil, err
		}
		return c.StackReference(ctx, "other", "kyes", monitor.Options{})
	})
	require.ErrorContains(t, err, `the mocks have no stack "kyes"; they have ["keys"]`)

	// The payload is what the engine gave a real consumer of that stack.
	consumer, err := pvjson.Decode(wiretest.Sample(t, "state/nested-secret-consumer.shown.json"), pvjson.State)
	require.NoError(t, err)
	compared := 0
	for _, key := range []string{"outputs", "secretOutputNames"} {
		for _, want := range consumer.Match(wiretest.Path(t, "deployment.resources[*].outputs."+key)) {
			got, _ := mock.Resource("keys").Outputs.Field(key)
			wantWire, err := codec.EncodeValue(want)
			require.NoError(t, err)
			gotWire, err := codec.EncodeValue(got)
			require.NoError(t, err)
			assert.Equal(t, wantWire.AsInterface(), gotWire.AsInterface())
			compared++
		}
	}
	assert.Equal(t, 2, compared)
}

func TestSecrecyIsCarriedFromInputsToOutputs(t *testing.T) {
	const plain = `{"whole":1,"map":{"a":1,"b":2},"list":[1,2],"extra":1,"other":1}`
	mock := monitortest.Start(t, monitortest.Mocks{NewResource: func(context.Context, monitortest.Resource) (string, any, error) {
		return "", wiretest.Value(t, plain), nil
	}})
	require.NoError(t, mock.Run(func(ctx context.Context, c *monitor.Client) (any, error) {
		inputs := wiretest.Value(t, `{"whole":S(1)S,"map":{"a":S(1)S},"list":[S(1)S,2],"echoed":[S(1)S,2]}`)
		_, err := c.RegisterResource(ctx, monitor.Custom, "a:b:C", "r", inputs, monitor.Options{AdditionalSecretOutputs: []string{"extra", "absent"}})
		return nil, err
	}))
	wiretest.Encodes(t, `{"whole":S(1)S,"map":{"a":S(1)S,"b":2},"list":S([1,2])S,"echoed":[S(1)S,2],"extra":S(1)S,"other":1}`, mock.Resource("r").Outputs)
}

func TestWhatTheEngineRefuses(t *testing.T) {
	for want, c := range map[string]struct {
		typ     resourceref.Type
		inputs  any
		options monitor.Options
	}{
		"two resources have the URN":  {typ: "a:b:C"},
		"a type token is":             {typ: "C"},
		"which is not registered":     {typ: "a:b:D", options: monitor.Options{DependsOn: []resourceref.URN{"urn:pulumi:s::p::a:b:C::x"}}},
		"is not like 1.2.3":           {typ: "a:b:D", options: monitor.Options{Version: "v1"}},
		"a URN is":                    {typ: "a:b:D", options: monitor.Options{Aliases: []monitor.Alias{{URN: "old"}}}},
		"the engine crashes":          {typ: "pulumi:providers:a", inputs: map[string]any{"a": secret.New(resourceref.Ref{URN: "urn:pulumi:stack::project::a:b:C::r"})}},
		"call the wrong plugin":       {typ: "a:b:D", options: monitor.Options{Providers: map[string]resourceref.Ref{"a": {URN: "urn:pulumi:s::p::pulumi:providers:z::x", ID: "i"}}}},
		"not registered with that ID": {typ: "a:b:D", options: monitor.Options{Provider: resourceref.Ref{URN: "urn:pulumi:s::p::pulumi:providers:a::x", ID: "i"}}},
		"an input is unknown":         {typ: "a:b:D", inputs: map[string]any{"a": codec.Unknown()}},
	} {
		require.ErrorContains(t, monitortest.Start(t, monitortest.Mocks{}).Run(func(ctx context.Context, client *monitor.Client) (any, error) {
			_, err := client.RegisterResource(ctx, monitor.Custom, "a:b:C", "r", nil, monitor.Options{})
			require.NoError(t, err)
			return client.RegisterResource(ctx, monitor.Custom, c.typ, "r", c.inputs, c.options)
		}), want)
	}
}
