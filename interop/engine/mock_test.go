package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/pulumi/bridge"
	"github.com/pvwire/pvwire/pulumi/monitor/monitortest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

var tourConfig = map[string]string{"tour:password": firstPassword, "tour:zone": "north", "tour:port": "5433", "tour:upstream": producerName}

// observed is what both the engine and the mock can say of one resource.
type observed struct {
	ID                   string                       `json:"id,omitempty"`
	Parent               resourceref.URN              `json:"parent,omitempty"`
	Inputs               codec.Value                  `json:"inputs"`
	Outputs              codec.Value                  `json:"outputs"`
	Dependencies         []resourceref.URN            `json:"dependencies"`
	PropertyDependencies map[string][]resourceref.URN `json:"propertyDependencies"`
}

// canonical takes out what the two only spell differently.
func (o observed) canonical(t *testing.T, urn resourceref.URN) codec.Value {
	t.Helper()
	for _, bag := range []*codec.Value{&o.Inputs, &o.Outputs} {
		if bag.Kind() == codec.KindNull {
			*bag = wiretest.Value(t, `{}`)
		}
	}
	if _, isProvider := urn.Type().ProviderPackage(); isProvider {
		// The engine draws a provider's ID at random, and it and CheckConfig keep notes in the inputs.
		o.ID = ""
		for _, bag := range []*codec.Value{&o.Inputs, &o.Outputs} {
			for _, key := range []string{"__internal", "__defaulted"} {
				var err error
				*bag, err = bag.Delete(codec.Path{}.Key(key))
				require.NoError(t, err)
			}
		}
	}
	lists := map[string][]resourceref.URN{}
	for key, urns := range o.PropertyDependencies {
		if len(urns) > 0 {
			lists[key] = slices.Sorted(slices.Values(urns))
		}
	}
	o.Dependencies, o.PropertyDependencies = slices.Sorted(slices.Values(o.Dependencies)), lists
	v, err := codec.ValueOf(o)
	require.NoError(t, err)
	return v
}

func dial(t *testing.T, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return conn
}

// mockDatabase is what a user would write for the example provider. Of the outputs it marks
// only the URL, which the provider's schema calls secret.
func mockDatabase(_ context.Context, r monitortest.Resource) (string, any, error) {
	var args struct {
		Password string `pulumi:"password,secret"`
	}
	id, domain := "db-"+r.Name, "example"
	if r.Options.Provider.URN.Name() == "other" {
		domain = "test"
	}
	err := r.Inputs.Into(&args)
	address := url.URL{Scheme: "db", User: url.UserPassword("admin", args.Password), Host: id + "." + domain}
	return id, map[string]any{"host": address.Host, "url": secret.New(address.String())}, err
}

func mockFunctions(_ context.Context, call monitortest.Call) (any, error) {
	if call.Token == "demo:index:getSettings" {
		return map[string]any{"domain": "example", "retries": 3, "debug": true, "account": "12345", "logins": secret.New(map[string]string{"ann": "CANARY-login"})}, nil
	}
	given, _ := call.Args.Reveal().Field("text")
	text, _ := given.AsString()
	return map[string]string{"digest": fmt.Sprintf("%x", sha256.Sum256([]byte(text)))}, nil
}

// mockTour runs the very same program against the mock. Only the remote component and its
// method are left to the example provider.
func mockTour(t *testing.T, s *sandbox, preview bool) map[resourceref.URN]observed {
	t.Helper()
	provider := pulumirpc.NewResourceProviderClient(dial(t, "127.0.0.1:"+s.startServer(t, "pulumi-resource-demo")))
	mock := monitortest.Start(t, monitortest.Mocks{
		Project: "tour", Stack: "dev", Preview: preview, Config: tourConfig, ConfigSecretKeys: []string{"tour:password"},
		NewResource: mockDatabase, Call: mockFunctions,
		Construct: func(ctx context.Context, r *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
			return provider.Construct(ctx, r)
		},
		ServeCall: func(ctx context.Context, r *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
			return provider.Call(ctx, r)
		},
		Stacks: map[string]any{producerName: monitortest.ReadExport(t, s.checkpoint("producer"), wiretest.Passphrase)},
	})
	_, err := pulumirpc.NewLanguageRuntimeClient(dial(t, s.program)).Run(t.Context(), mock.RunRequest())
	require.NoError(t, err)
	all := map[resourceref.URN]observed{}
	for _, r := range mock.Resources() {
		// A plan does not list what is only read. The stack's outputs show those.
		if !preview || !r.External {
			all[r.URN] = observed{r.ID, r.Options.Parent, r.Inputs, r.Outputs, r.Options.DependsOn, r.PropertyDependencies}
		}
	}
	return all
}

func assertSameResources(t *testing.T, engine, mock map[resourceref.URN]observed) {
	t.Helper()
	maps.DeleteFunc(engine, func(urn resourceref.URN, _ observed) bool { return strings.HasPrefix(urn.Name(), "default") })
	require.Equal(t, slices.Sorted(maps.Keys(engine)), slices.Sorted(maps.Keys(mock)))
	require.GreaterOrEqual(t, len(engine), 7)
	for urn, want := range engine {
		for _, change := range codec.Diff(want.canonical(t, urn), mock[urn].canonical(t, urn)) {
			t.Errorf("%s: %s: %s: the engine has %v, the mock %v", urn.Name(), change.Path, change.What, change.Old.Reveal(), change.New.Reveal())
		}
	}
}

func previewTourBothWays(t *testing.T, s *sandbox) {
	s.newStack(t, "tour")
	settings := []string{"config", "set-all", "--path", "--plaintext", "demo:retries=3", "--plaintext", "demo:debug=true",
		"--plaintext", "demo:account=12345", "--secret", "demo:logins.ann=CANARY-login"}
	for key, value := range tourConfig {
		settings = append(settings, map[bool]string{true: "--secret", false: "--plaintext"}[key == "tour:password"], key+"="+value)
	}
	s.pulumi(t, "tour", settings...)

	orNull := func(text json.RawMessage) codec.Value {
		if text == nil {
			return codec.Value{}
		}
		return decode(t, text)
	}
	engine := map[resourceref.URN]observed{}
	for urn, planned := range s.plan(t, "tour") {
		goal := planned.Goal
		engine[urn] = observed{"", goal.Parent, orNull(goal.InputDiff.Adds), orNull(planned.State), goal.Dependencies, goal.PropertyDependencies}
	}
	// The provider works on plain structs, and still hands back what is unknown or secret.
	settingsOfCopy, _ := engine[tourURN("demo:index:Database::copy")].Outputs.Field("settings")
	assertValue(t, `{"follow":@unknown,"key":`+secretString("k")+`,"team":"data"}`, settingsOfCopy)
	assertSameResources(t, engine, mockTour(t, s, true))
}

func tourURN(typeAndName string) resourceref.URN {
	return resourceref.URN("urn:pulumi:dev::tour::" + typeAndName)
}

func (s *sandbox) tourState(t *testing.T) map[resourceref.URN]observed {
	t.Helper()
	var export struct{ Deployment apitype.DeploymentV3 }
	require.NoError(t, json.Unmarshal(s.pulumi(t, "tour", "stack", "export", "--show-secrets"), &export))
	all := map[resourceref.URN]observed{}
	for _, r := range export.Deployment.Resources {
		saved, err := codec.ValueOf(r, bridge.Types())
		require.NoError(t, err)
		var o observed
		require.NoError(t, saved.Into(&o, codec.AllowMissing()))
		all[resourceref.URN(r.URN)] = o
	}
	return all
}

func updateTourBothWays(t *testing.T, s *sandbox) {
	s.deploy(t, "tour", "up", "--yes", "--skip-preview")
	assert.NotContains(t, string(readFile(t, s.checkpoint("tour"))), "CANARY")
	assertSameResources(t, s.tourState(t), mockTour(t, s, false))
}
