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
	pkg := resourceref.Type(request.GetTok()).Package()
	parent, _ := s.find(resourceref.URN(request.GetParent()))
	options := &pulumirpc.TransformInvokeOptions{
		Provider: cmp.Or(request.GetProvider(), providerTextFor(pkg, parent.Options.Provider), parent.childProviders[pkg]),
		Version:  request.GetVersion(), PluginDownloadUrl: request.GetPluginDownloadURL(), PluginChecksums: request.GetPluginChecksums(),
	}
	if args, options, err = s.transformInvoke(ctx, request.GetTok(), args, options); err != nil {
		return nil, err
	}
	call, err := s.newCall(request.GetTok(), pkg, options.GetProvider(), options.GetVersion(), request.GetPackageRef())
	if err != nil {
		return nil, err
	}
	response, peer := &pulumirpc.ResourceInvokeResponse{}, sdk.FromMessages(request)
	result := emptyBag
	switch {
	case request.GetTok() == "pulumi:pulumi:getResource":
		peer = peer.With(sdk.References)
		result, err = s.getResource(args)
	case s.waitsForCreation(append(args.AllDependencies(), convert.All[resourceref.URN](request.GetDependsOn())...)):
		return &pulumirpc.ResourceInvokeResponse{Unknown: true}, nil
	case !s.isUnconfigured(call.Provider):
		// The engine passes no unknown to a function, and takes none from it.
		if call.Args, err = withoutUnknowns(args); err == nil {
			result, response.Failures, err = s.call(ctx, call, args.AllDependencies())
		}
		if result.ContainsUnknown() {
			err = &codec.Error{Err: codec.ErrUnknown, Detail: "the result of " + call.Token + " has an unknown, which the engine refuses"}
		}
	}
	if err != nil {
		return nil, err
	}
	response.Return, err = sdk.Encode(result, peer)
	return response, err
}

// newCall returns a call with no arguments yet.
func (m *Monitor) newCall(token, pkg, provider, version, packageRef string) (Call, error) {
	o, err := monitor.ReadOptions(&pulumirpc.TransformResourceOptions{Provider: provider, Version: version})
	if err == nil {
		_, err = m.chooseProvider(pkg, &o, packageRef)
	}
	if err != nil {
		return Call{}, fmt.Errorf("%s: %w", token, err)
	}
	return Call{Token: token, Provider: o.Provider, Package: o.Package}, nil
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
	state := map[string]any{"urn": r.URN, "id": r.ID, "provider": providerText(r.provider), "state": r.Outputs}
	if idOnTheWire(r.Resource) != r.ID {
		state["id"] = codec.Unknown()
	}
	return codec.ValueOf(state)
}

// call runs the mock function. As with a provider that does not track marks itself, every
// property of the result gets the secrecy and the dependencies of the arguments.
func (m *Monitor) call(ctx context.Context, call Call, dependencies []resourceref.URN) (codec.Value, []*pulumirpc.CheckFailure, error) {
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
		properties[key] = property.WithDependencies(dependencies...)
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

func (s server) Call(ctx context.Context, request *pulumirpc.ResourceCallRequest) (*pulumirpc.CallResponse, error) {
	args, err := received(request.GetArgs())
	if err == nil {
		args, err = sdk.MergeDependencies(args, request.GetArgDependencies())
	}
	if err != nil {
		return nil, err
	}
	call, err := s.methodCall(request, args)
	if err != nil || s.isUnconfigured(call.Provider) {
		return &pulumirpc.CallResponse{}, err
	}
	var result codec.Value
	var failures []*pulumirpc.CheckFailure
	if call.Args = args; s.mocks.ServeCall != nil {
		result, failures, err = s.serveCall(ctx, call)
	} else {
		result, failures, err = s.call(ctx, call, args.AllDependencies())
	}
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.CallResponse{Failures: failures, ReturnDependencies: dependencyLists(result, nil, func(urns []string) *pulumirpc.CallResponse_ReturnDependencies {
		return &pulumirpc.CallResponse_ReturnDependencies{Urns: urns}
	})}
	peer := sdk.FromMessages(request)
	if !s.mocks.Preview {
		peer = peer.Without(sdk.Unknowns)
	}
	response.Return, err = sdk.Encode(result, peer, sdk.DropUnknowns())
	return response, err
}

// methodCall chooses the provider of a method. A provider serves its own methods, and a custom
// resource's are served by its provider unless the request names another.
func (m *Monitor) methodCall(request *pulumirpc.ResourceCallRequest, args codec.Value) (Call, error) {
	token, provider := resourceref.Type(request.GetTok()), request.GetProvider()
	field, _ := args.Field("__self__")
	self, hasSelf := field.AsRef()
	pkg := token.Package()
	if _, isProviders := token.ProviderPackage(); isProviders {
		if pkg, provider = self.URN.Type().Name(), providerText(self); provider == "" {
			return Call{}, fmt.Errorf("%s is a provider's method, and __self__ is not a provider", token)
		}
	} else if provider == "" && hasSelf {
		r, found := m.find(self.URN)
		if !found || r.External {
			return Call{}, fmt.Errorf("%s: the engine needs a provider for the methods of %q, which is not a registered resource", token, self.URN)
		}
		if r.Kind == monitor.Custom && r.provider.URN != "" {
			pkg, provider = r.provider.URN.Type().Name(), providerText(r.provider)
		}
	}
	return m.newCall(request.GetTok(), pkg, provider, request.GetVersion(), request.GetPackageRef())
}
