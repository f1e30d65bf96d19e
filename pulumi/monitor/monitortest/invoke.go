package monitortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

func (s server) Invoke(ctx context.Context, request *pulumirpc.ResourceInvokeRequest) (*pulumirpc.ResourceInvokeResponse, error) {
	args, err := received(request.GetArgs())
	if err != nil {
		return nil, err
	}
	response, peer := &pulumirpc.ResourceInvokeResponse{}, sdk.FromMessages(request)
	provider, err := providerOf(request.GetProvider())
	if err != nil {
		return nil, err
	}
	var result codec.Value
	switch {
	case request.GetTok() == "pulumi:pulumi:getResource":
		peer = peer.With(sdk.References)
		result, err = s.getResource(args)
	case s.waitsForCreation(append(args.AllDependencies(), convert.All[resourceref.URN](request.GetDependsOn())...)):
		return &pulumirpc.ResourceInvokeResponse{Unknown: true}, nil
	case s.isUnconfigured(provider):
		result = emptyBag
	default:
		// The engine passes no unknown to a function, and takes none from it.
		if args, err = sdk.Downgrade(args, sdk.AllFeatures().Without(sdk.Unknowns), sdk.DropUnknowns()); err == nil {
			result, response.Failures, err = s.call(ctx, Call{request.GetTok(), args, provider})
		}
		peer = peer.Without(sdk.Unknowns)
	}
	if err != nil {
		return nil, err
	}
	response.Return, err = sdk.Encode(result, peer)
	return response, err
}

func (m *Monitor) getResource(args codec.Value) (codec.Value, error) {
	var wanted struct {
		URN resourceref.URN `pulumi:"urn"`
	}
	if err := args.Into(&wanted); err != nil {
		return codec.Value{}, err
	}
	r, found := m.find(wanted.URN)
	if !found {
		return codec.Value{}, fmt.Errorf("the resource %q is not registered in this deployment", wanted.URN)
	}
	state := map[string]any{"urn": r.URN, "id": r.ID, "provider": "", "state": r.Outputs}
	if idOnTheWire(r) != r.ID {
		state["id"] = codec.Unknown()
	}
	if _, isProvider := r.Type.ProviderPackage(); r.Kind == monitor.Custom && !isProvider {
		urn, err := resourceref.NewURN(m.mocks.Stack, m.mocks.Project, "", resourceref.Type("pulumi:providers:"+r.Type.Package()), "default")
		if err != nil {
			return codec.Value{}, err
		}
		if state["provider"], err = resourceref.FormatProvider(cmp.Or(r.Options.Provider, resourceref.Ref{URN: urn, ID: "default-id"})); err != nil {
			return codec.Value{}, err
		}
	}
	return codec.ValueOf(state)
}

// call runs the mock function. As with a provider that does not track marks itself, every
// property of the result gets the secrecy and the dependencies of the arguments.
func (m *Monitor) call(ctx context.Context, call Call) (codec.Value, []*pulumirpc.CheckFailure, error) {
	if m.mocks.Call == nil {
		return emptyBag, nil, fmt.Errorf("%s was called, and the mocks have no Call function", call.Token)
	}
	returned, err := m.mocks.Call(ctx, call)
	var failures []*pulumirpc.CheckFailure
	for _, e := range codec.Errors(err) {
		failures = append(failures, &pulumirpc.CheckFailure{Property: e.Path.String(), Reason: e.Detail})
	}
	if onlyFailures(err) {
		return emptyBag, failures, nil
	}
	result, bagErr := bagOf(returned)
	if err := errors.Join(err, bagErr); err != nil {
		return emptyBag, nil, err
	}
	properties := maps.Collect(result.Entries())
	for key, property := range properties {
		if call.Args.ContainsSecret() && !result.ContainsSecret() {
			property = property.WithSecret()
		}
		properties[key] = property.WithDependencies(call.Args.AllDependencies()...)
	}
	result, err = codec.ValueOf(properties)
	return result, nil, err
}

// onlyFailures reports whether err is nothing but refusals of arguments.
func onlyFailures(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(one error) bool { return !onlyFailures(one) })
	}
	return len(codec.Errors(err)) > 0
}

// providerOf reads a request's provider, which is empty for the default one.
func providerOf(text string) (resourceref.Ref, error) {
	if text == "" {
		return resourceref.Ref{}, nil
	}
	return resourceref.ParseProvider(text)
}

func (s server) Call(ctx context.Context, request *pulumirpc.ResourceCallRequest) (*pulumirpc.CallResponse, error) {
	args, err := received(request.GetArgs())
	if err == nil {
		args, err = sdk.MergeDependencies(args, request.GetArgDependencies())
	}
	provider, providerErr := providerOf(request.GetProvider())
	if err := cmp.Or(err, providerErr); err != nil || s.isUnconfigured(provider) {
		return &pulumirpc.CallResponse{}, err
	}
	call := s.call
	if s.mocks.ServeCall != nil {
		call = s.serveCall
	}
	result, failures, err := call(ctx, Call{request.GetTok(), args, provider})
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.CallResponse{Failures: failures, ReturnDependencies: dependencyLists(result, func(urns []string) *pulumirpc.CallResponse_ReturnDependencies {
		return &pulumirpc.CallResponse_ReturnDependencies{Urns: urns}
	})}
	peer := sdk.FromMessages(request)
	if !s.mocks.Preview {
		peer = peer.Without(sdk.Unknowns)
	}
	response.Return, err = sdk.Encode(result, peer, sdk.DropUnknowns())
	return response, err
}
