package monitor

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// Construct serves a provider's Construct. It connects to the monitor, registers the
// component with the request's options, calls build to register its children, and saves and
// returns the state that build gives. The component is the parent of each resource that
// names no other.
//
// The inputs come with their secrets, unknowns and dependencies, so the fields of Args and
// State should be codec.Outputs. Inputs that do not fit Args are reported to the program's
// author with their paths. Hooks and transforms that build registers work until the deployment ends.
func Construct[Args, State any](
	ctx context.Context, request *pulumirpc.ConstructRequest,
	build func(ctx context.Context, c *Client, self Resource, args Args) (State, error), opts ...codec.Option,
) (*pulumirpc.ConstructResponse, error) {
	args, inputs, failures, err := readArgs[Args](request.GetInputs(), request.GetInputDependencies(), opts)
	if err != nil {
		return nil, err
	}
	if len(failures) > 0 {
		return nil, invalidInputs(failures)
	}
	options, err := componentOptions(request)
	if err != nil {
		return nil, err
	}
	c, err := Connect(ctx, request, opts...)
	if err != nil {
		return nil, err
	}
	defer c.closeAfterCallbacks()
	self, err := c.RegisterResource(ctx, Component, resourceref.Type(request.GetType()), request.GetName(), inputs, options)
	if err != nil {
		return nil, err
	}
	c.resources.setRoot(self.URN)
	state, err := build(ctx, c, self, args)
	if err != nil {
		return nil, err
	}
	if err := c.RegisterResourceOutputs(ctx, self.URN, state); err != nil {
		return nil, err
	}
	response := &pulumirpc.ConstructResponse{Urn: string(self.URN)}
	response.State, response.StateDependencies, err = writeResult(c, state, sdk.FromMessages(request), func(urns []string) *pulumirpc.ConstructResponse_PropertyDependencies {
		return &pulumirpc.ConstructResponse_PropertyDependencies{Urns: urns}
	})
	return response, err
}

// ServeCall serves a provider's Call, as [Construct] does its Construct. To learn whose
// method it is, give Args a resourceref.Ref with the key __self__, and pass that to
// [Client.GetResource] for its state.
func ServeCall[Args, Result any](
	ctx context.Context, request *pulumirpc.CallRequest,
	method func(ctx context.Context, c *Client, args Args) (Result, error), opts ...codec.Option,
) (*pulumirpc.CallResponse, error) {
	args, _, failures, err := readArgs[Args](request.GetArgs(), request.GetArgDependencies(), opts)
	response := &pulumirpc.CallResponse{}
	for _, failure := range failures {
		response.Failures = append(response.Failures, &pulumirpc.CheckFailure{Property: failure.Property, Reason: failure.Reason})
	}
	if err != nil || len(failures) > 0 {
		return response, err
	}
	c, err := Connect(ctx, request, opts...)
	if err != nil {
		return nil, err
	}
	defer c.closeAfterCallbacks()
	result, err := method(ctx, c, args)
	if err != nil {
		return nil, err
	}
	response.Return, response.ReturnDependencies, err = writeResult(c, result, sdk.FromMessages(request), func(urns []string) *pulumirpc.CallResponse_ReturnDependencies {
		return &pulumirpc.CallResponse_ReturnDependencies{Urns: urns}
	})
	return response, err
}

func readArgs[Args any, List interface{ GetUrns() []string }](
	sent *structpb.Struct, lists map[string]List, opts []codec.Option,
) (args Args, bag codec.Value, failures []sdk.Failure, err error) {
	checked, failures, err := sdk.Check(sent, args, opts...)
	if err != nil || len(failures) > 0 {
		return args, bag, failures, err
	}
	if bag, err = codec.Decode[codec.Value](checked, opts...); err == nil {
		bag, err = sdk.MergeDependencies(bag, lists, opts...)
	}
	if err == nil {
		err = bag.Into(&args, opts...)
	}
	return args, bag, nil, err
}

func writeResult[List any](c *Client, result any, peer sdk.Features, newList func(urns []string) List) (*structpb.Struct, map[string]List, error) {
	if c.deployment.Features.Has(sdk.ByteStrings) {
		peer = peer.With(sdk.ByteStrings)
	}
	bag, dependencies, err := c.split(result, peer)
	if err != nil {
		return nil, nil, err
	}
	lists := make(map[string]List, len(dependencies))
	for key, urns := range dependencies {
		lists[key] = newList(urns)
	}
	encoded, err := codec.Encode(bag, c.opts...)
	return encoded, lists, err
}

// invalidInputs returns the error from which the engine prints each failure with its path.
func invalidInputs(failures []sdk.Failure) error {
	details := &pulumirpc.InputPropertiesError{}
	for _, failure := range failures {
		details.Errors = append(details.Errors, &pulumirpc.InputPropertiesError_PropertyError{PropertyPath: failure.Property, Reason: failure.Reason})
	}
	invalid, err := status.New(codes.InvalidArgument, "invalid inputs").WithDetails(details)
	if err != nil {
		return err
	}
	return invalid.Err()
}

func componentOptions(r *pulumirpc.ConstructRequest) (Options, error) {
	o, err := ReadOptions(convert.Message(&pulumirpc.TransformResourceOptions{
		DependsOn: r.GetDependencies(), Hooks: convert.Message(&hooksMessage{}, r.GetResourceHooks()),
	}, r))
	o.Parent = resourceref.URN(r.GetParent())
	return o, err
}
