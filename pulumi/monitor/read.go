package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// ReadResource has a provider read a resource that this stack does not manage. known is
// what is already known of its state, or nil. While the ID is unknown, so are the outputs.
// It takes the options Parent, DependsOn, Provider, Version, PluginDownloadURL, Package and
// AdditionalSecretOutputs.
func (c *Client) ReadResource(ctx context.Context, typ resourceref.Type, name string, id codec.Output[string], known any, o Options) (Resource, error) {
	doing := fmt.Sprintf("reading the %s %q", typ, name)
	request, bag, err := c.reading(ctx, typ, name, id, known, o)
	if err != nil {
		return Resource{}, failed(ctx, doing, err)
	}
	var response pulumirpc.ReadResourceResponse
	answer := withBag{message: &response, field: "properties"}
	if err := c.exchange(ctx, pulumirpc.ResourceMonitor_ReadResource_FullMethodName, &withBag{request, "properties", bag}, &answer); err != nil {
		return Resource{}, failed(ctx, doing, err)
	}
	// An older engine does not return the ID.
	if response.GetId() == "" && !response.GetUnknown() {
		response.Id = request.GetId()
	}
	r := c.resource(Custom, &response, answer.bag, o.Version)
	r.answer.Inputs = bag
	o = c.resources.inherit(o, typ.Package())
	c.resources.add(r.URN, o.Parent, treeNode{
		kind: Custom, providers: o.Providers, pkg: o.Package, pending: r.IDUnknown, order: order{o.Parent, request.GetDependencies()},
	})
	return r, outcome(doing, &response)
}

func (c *Client) reading(
	ctx context.Context, typ resourceref.Type, name string, id codec.Output[string], known any, o Options,
) (*pulumirpc.ReadResourceRequest, codec.Value, error) {
	if err := o.only("a read", "Parent", "DependsOn", "Provider", "Version", "PluginDownloadURL", "Package", "AdditionalSecretOutputs"); err != nil {
		return nil, codec.Value{}, err
	}
	idText, _ := id.Get()
	switch {
	case id.IsSecret():
		return nil, codec.Value{}, &codec.Error{Err: codec.ErrSecret, Detail: "the ID is secret, but the engine saves every ID in the clear"}
	case id.IsUnknown():
		idText = sig.Unknown
	case idText == "":
		return nil, codec.Value{}, &codec.Error{Err: codec.ErrMissing, Detail: "the ID is empty"}
	}
	bag, lists, err := c.split(known, c.deployment.Features.Without(sdk.OutputValues))
	if err != nil {
		return nil, bag, err
	}
	o = c.resources.inherit(o, typ.Package())
	provider, packageRef, err := c.plugin(ctx, o, typ.Package())
	return &pulumirpc.ReadResourceRequest{
		Type: string(typ), Name: name, Id: idText, Parent: string(o.Parent), Provider: provider, Version: o.Version, PluginDownloadURL: o.PluginDownloadURL,
		Dependencies: c.resources.dependencies(lists, slices.Concat(o.DependsOn, id.Dependencies())...),
		PackageRef:   packageRef, AdditionalSecretOutputs: o.AdditionalSecretOutputs, AcceptSecrets: true, AcceptResources: true, AcceptsByteString: true,
	}, bag, err
}

// StackReference reads the outputs of another stack, such as "org/project/dev". name is the
// reference's own name in this stack. Each output depends on the reference, and each
// secret stays where the other stack put it. It takes the options of [Client.ReadResource].
func (c *Client) StackReference(ctx context.Context, name, stack string, o Options) (stackref.Reference, error) {
	r, err := c.ReadResource(ctx, resourceref.StackReferenceType, name, codec.KnownOutput(stack), map[string]string{"name": stack}, o)
	if err != nil {
		return stackref.Reference{}, err
	}
	payload := maps.Collect(r.answer.Outputs.Entries())
	outputs, found := payload["outputs"]
	if !found {
		outputs = codec.Unknown()
	}
	payload["name"] = codec.String(stack)
	if payload["outputs"], err = c.markEach(outputs, false, []resourceref.URN{r.URN}); err != nil {
		return stackref.Reference{}, err
	}
	marked, err := codec.ValueOf(payload, c.opts...)
	if err != nil {
		return stackref.Reference{}, err
	}
	return stackref.New(marked)
}

// GetResource returns a resource that is registered or read in this deployment, by anyone,
// with its outputs as they are now. It rebuilds a reference that came as a value. The
// engine does not know the resources of other stacks.
func (c *Client) GetResource(ctx context.Context, ref resourceref.Ref) (Resource, error) {
	var found struct {
		ID       string      `pulumi:"id"`
		Provider string      `pulumi:"provider,optional"`
		State    codec.Value `pulumi:"state"`
	}
	answer := withBag{message: &pulumirpc.ResourceInvokeResponse{}, field: "return"}
	args, err := codec.ValueOf(map[string]resourceref.URN{"urn": ref.URN})
	if err = errors.Join(err, checkOutsideInvokeTransform(ctx)); err == nil {
		request := &pulumirpc.ResourceInvokeRequest{Tok: "pulumi:pulumi:getResource", AcceptResources: true, AcceptsByteString: true}
		err = c.exchange(ctx, pulumirpc.ResourceMonitor_Invoke_FullMethodName, &withBag{request, "args", args}, &answer)
	}
	if err == nil {
		// The ID of a provider in a preview is the unknown sentinel.
		if id, _ := answer.bag.Field("id"); id.Kind() == codec.KindUnknown {
			ref.IDUnknown = true
			answer.bag, err = answer.bag.Set(codec.Path{}.Key("id"), codec.String(""))
		}
		err = errors.Join(err, answer.bag.Into(&found, codec.MaxDepth(math.MaxInt), codec.MaxSize(math.MaxInt)))
	}
	if err != nil {
		return Resource{}, failed(ctx, fmt.Sprintf("getting the resource %q", ref.URN), err)
	}
	kind := Component
	if ref.IDUnknown || found.Provider != "" {
		kind = Custom
	}
	return c.resource(kind, &pulumirpc.ReadResourceResponse{Urn: string(ref.URN), Id: found.ID}, found.State, ref.PackageVersion), nil
}
