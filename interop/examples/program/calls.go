package main

import (
	"context"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
)

// register declares a custom resource, and returns a reference to it and its
// declared outputs.
func (d *deployment) register(ctx context.Context, typ, name string, args any, declared ...string) (ref resourceref.Ref, outputs codec.Value, err error) {
	inputs, err := sdk.ResourceInputs(args, d.engine)
	if err != nil {
		return ref, outputs, err
	}
	req := &pulumirpc.RegisterResourceRequest{
		Type: typ, Name: name, Parent: d.stack, Custom: true,
		Dependencies:         texts(inputs.Dependencies),
		PropertyDependencies: map[string]*pulumirpc.RegisterResourceRequest_PropertyDependencies{},
		AcceptSecrets:        true, AcceptResources: true, AcceptsByteString: true, SupportsPartialValues: true,
	}
	for property, urns := range inputs.PropertyDependencies {
		req.PropertyDependencies[property] = &pulumirpc.RegisterResourceRequest_PropertyDependencies{Urns: texts(urns)}
	}
	if req.Object, err = codec.Encode(inputs.Properties); err != nil {
		return ref, outputs, err
	}
	resp, err := d.monitor.RegisterResource(ctx, req)
	if err != nil {
		return ref, outputs, err
	}
	returned, err := codec.Decode[codec.Value](resp.GetObject())
	if err != nil {
		return ref, outputs, err
	}
	ref = resourceref.Ref{URN: resourceref.URN(resp.GetUrn()), ID: resp.GetId(), IDUnknown: resp.GetId() == ""}
	outputs, err = sdk.Registration{
		URN: ref.URN, Inputs: inputs.Properties, Outputs: returned,
		Preview: d.preview, KeepUnknowns: resp.GetResult() != pulumirpc.Result_SUCCESS || resp.GetUnknown(),
	}.Resolve(declared...)
	return ref, outputs, err
}

func texts(urns []resourceref.URN) []string {
	all := make([]string, len(urns))
	for i, urn := range urns {
		all[i] = string(urn)
	}
	return all
}

// invoke calls a provider's function with arguments that are all known.
func invoke[Result any](ctx context.Context, d *deployment, token string, args any) (result Result, err error) {
	req := &pulumirpc.ResourceInvokeRequest{Tok: token, AcceptResources: true, AcceptsByteString: true}
	if req.Args, err = sdk.Encode(args, d.engine); err != nil {
		return result, err
	}
	resp, err := d.monitor.Invoke(ctx, req)
	if err != nil {
		return result, err
	}
	if failures := resp.GetFailures(); len(failures) > 0 {
		return result, fmt.Errorf("%s refused its arguments: %v", token, failures)
	}
	return codec.Decode[Result](resp.GetReturn())
}

// readStack reads the outputs of another stack.
func (d *deployment) readStack(ctx context.Context, name string) (stackref.Reference, error) {
	properties, err := sdk.Encode(map[string]string{"name": name}, d.engine)
	if err != nil {
		return stackref.Reference{}, err
	}
	resp, err := d.monitor.ReadResource(ctx, &pulumirpc.ReadResourceRequest{
		Type: string(resourceref.StackReferenceType), Name: name, Id: name, Parent: d.stack, Properties: properties,
		AcceptSecrets: true, AcceptResources: true, AcceptsByteString: true,
	})
	if err != nil {
		return stackref.Reference{}, err
	}
	payload, err := codec.Decode[codec.Value](resp.GetProperties())
	if err != nil {
		return stackref.Reference{}, err
	}
	return stackref.New(payload)
}
