package monitortest

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// construct has a provider's own code make a remote component. It returns the component's
// state with its dependencies.
func (m *Monitor) construct(ctx context.Context, r *record, inputs codec.Value) (urn resourceref.URN, state codec.Value, err error) {
	run := m.RunRequest()
	request := convert.Message(&pulumirpc.ConstructRequest{
		Organization: run.GetOrganization(), Project: run.GetProject(), Stack: run.GetStack(),
		DryRun: run.GetDryRun(), Config: run.GetConfig(), ConfigSecretKeys: run.GetConfigSecretKeys(), AcceptsOutputValues: true,

		Type: string(r.Type), Name: r.Name, Parent: string(r.Options.Parent), Dependencies: convert.All[string](r.Options.DependsOn),
		InputDependencies: dependencyLists(inputs, r.PropertyDependencies, func(urns []string) *pulumirpc.ConstructRequest_PropertyDependencies {
			return &pulumirpc.ConstructRequest_PropertyDependencies{Urns: urns}
		}),
	}, r.options)
	// To the engine a null trigger is none, whatever it depends on.
	if r.Options.ReplacementTrigger.Kind() == codec.KindNull {
		request.ReplacementTrigger = nil
	}
	if hooks := r.options.GetHooks(); proto.Size(hooks) > 0 {
		request.ResourceHooks = convert.Message(&pulumirpc.ConstructRequest_ResourceHooksBinding{}, hooks)
	}
	if request.Inputs, err = codec.Encode(sdk.UpgradeToOutputs(inputs)); err != nil {
		return "", state, err
	}
	if request.MonitorEndpoint, err = m.providersEndpoint(); err != nil {
		return "", state, err
	}
	response, err := m.mocks.Construct(ctx, request)
	if err != nil {
		return "", state, err
	}
	if state, err = codec.Decode[codec.Value](response.GetState()); err != nil {
		return "", state, err
	}
	state, err = withListed(state, readLists(response.GetStateDependencies()))
	return resourceref.URN(response.GetUrn()), state, err
}

// serveCall has a provider's own code run a method.
func (m *Monitor) serveCall(ctx context.Context, call Call) (result codec.Value, failures []*pulumirpc.CheckFailure, err error) {
	// As from the engine, the request does not say which settings are secret.
	request := &pulumirpc.CallRequest{
		Project: m.mocks.Project, Stack: m.mocks.Stack, DryRun: m.mocks.Preview, Config: m.mocks.Config,
		Tok: call.Token, AcceptsOutputValues: true,
		ArgDependencies: dependencyLists(call.Args, nil, func(urns []string) *pulumirpc.CallRequest_ArgumentDependencies {
			return &pulumirpc.CallRequest_ArgumentDependencies{Urns: urns}
		}),
	}
	if request.Args, err = codec.Encode(call.Args); err != nil {
		return result, nil, err
	}
	if request.MonitorEndpoint, err = m.providersEndpoint(); err != nil {
		return result, nil, err
	}
	response, err := m.mocks.ServeCall(ctx, request)
	if err != nil {
		return result, nil, err
	}
	if result, err = codec.Decode[codec.Value](response.GetReturn()); err != nil {
		return result, nil, err
	}
	result, err = withListed(result, readLists(response.GetReturnDependencies()))
	return result, response.GetFailures(), err
}
