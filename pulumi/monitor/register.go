package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// Kind says who makes a resource.
type Kind uint8

// The kinds of resource.
const (
	// Custom is made by a provider. A provider itself is one, of the type pulumi:providers:NAME.
	Custom Kind = iota
	// Component groups the resources that this program registers under it.
	Component
	// Remote is a component that a provider constructs.
	Remote
)

// String returns the constant's name.
func (k Kind) String() string {
	if k > Remote {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return [...]string{"Custom", "Component", "Remote"}[k]
}

// RunStack registers the stack's root resource, runs the program, and exports what it
// returns: a struct, a map, a Value or nil. The stack is the parent of each resource that
// names no other.
//
// If the program has registered hooks, RunStack ends with [Client.WaitForShutdown].
func (c *Client) RunStack(ctx context.Context, program func(ctx context.Context, c *Client) (outputs any, err error)) error {
	stack, err := c.RegisterResource(ctx, Component, resourceref.StackType, c.deployment.Project+"-"+c.deployment.Stack, nil, Options{})
	if err != nil {
		return err
	}
	c.resources.setRoot(stack.URN)
	outputs, err := program(ctx, c)
	if err != nil {
		return err
	}
	if err := c.RegisterResourceOutputs(ctx, stack.URN, outputs); err != nil || !c.hasHooks.Load() {
		return err
	}
	return c.WaitForShutdown(ctx)
}

// RegisterResource declares a resource, and returns when the engine has created or
// updated it, or in a preview has planned that. inputs is a struct, a map, a Value or nil.
// The resource depends on whatever its inputs depend on or refer to.
//
// With [ErrResourceFailed] the resource is valid too, and its outputs are unknown.
func (c *Client) RegisterResource(ctx context.Context, kind Kind, typ resourceref.Type, name string, inputs any, o Options) (Resource, error) {
	doing := fmt.Sprintf("registering the %s %q", typ, name)
	if err := o.checkKind(kind, typ); err != nil {
		return Resource{}, fmt.Errorf("%s: %w", doing, err)
	}
	o = c.resources.inherit(o, typ.Package())
	request, bag, err := c.registration(ctx, kind, typ, name, inputs, o)
	if err != nil {
		return Resource{}, failed(ctx, doing, err)
	}
	var response pulumirpc.RegisterResourceResponse
	answer := withBag{message: &response, field: "object"}
	if err := c.exchange(ctx, pulumirpc.ResourceMonitor_RegisterResource_FullMethodName, &withBag{request, "object", bag}, &answer); err != nil {
		return Resource{}, failed(ctx, doing, err)
	}
	r := c.resource(kind, &response, answer.bag, o.Version)
	var inputsErr error
	switch kind {
	case Custom:
		r.answer.Inputs, inputsErr = sdk.Downgrade(bag, c.deployment.Features.Without(sdk.OutputValues), c.opts...)
	case Remote:
		r.answer.Inputs = bag
	}
	r.answer.PropertyDependencies = map[string][]resourceref.URN{}
	for key, list := range response.GetPropertyDependencies() {
		r.answer.PropertyDependencies[key] = convert.All[resourceref.URN](list.GetUrns())
	}
	placed := order{o.Parent, request.GetDependencies()}
	if notes := c.resources.notesOn(r.URN); notes.isOwn {
		o.Providers, placed = notes.providers, notes.order
	}
	// A provider's outputs are its settings, as any transforms have left them.
	c.resources.add(r.URN, o.Parent, treeNode{
		kind: kind, providers: o.Providers, pkg: o.Package, pending: kind == Custom && response.GetId() == "", unconfigured: answer.bag.ContainsUnknown(),
		order: placed,
	})
	return r, cmp.Or(outcome(doing, &response), inputsErr)
}

func (c *Client) registration(
	ctx context.Context, kind Kind, typ resourceref.Type, name string, inputs any, o Options,
) (*pulumirpc.RegisterResourceRequest, codec.Value, error) {
	// Dependencies that stay inside the inputs reach the transforms, whoever has registered those.
	peer := c.deployment.Features.OutputValuesIf(sdk.RegisterOutputValues)
	if kind == Remote {
		peer = c.deployment.Features
	}
	bag, lists, err := c.splitInputs(inputs, peer, kind == Remote)
	if err != nil {
		return nil, bag, err
	}
	if err := c.checkSupport(o); err != nil {
		return nil, bag, err
	}
	if o.ReplacementTrigger, err = sdk.Downgrade(o.ReplacementTrigger, c.deployment.Features, c.opts...); err != nil {
		return nil, bag, fmt.Errorf("the replacement trigger: %w", err)
	}
	m, err := o.message()
	if err != nil {
		return nil, bag, err
	}
	request := &pulumirpc.RegisterResourceRequest{
		Type: string(typ), Name: name, Parent: string(o.Parent), Custom: kind == Custom, Remote: kind == Remote,
		AcceptSecrets: true, AcceptResources: true, AcceptsByteString: true, SupportsPartialValues: true, SupportsResultReporting: true,

		Version: m.GetVersion(), PluginDownloadURL: m.GetPluginDownloadUrl(), PluginChecksums: m.GetPluginChecksums(),
		Protect: m.Protect, RetainOnDelete: m.RetainOnDelete, Hooks: m.GetHooks(), HideDiffs: m.GetHideDiff(),
		DeleteBeforeReplace: m.GetDeleteBeforeReplace(), DeleteBeforeReplaceDefined: m.DeleteBeforeReplace != nil,
		IgnoreChanges: m.GetIgnoreChanges(), ReplaceOnChanges: m.GetReplaceOnChanges(), AdditionalSecretOutputs: m.GetAdditionalSecretOutputs(),
		ImportId: m.GetImport(), CustomTimeouts: m.GetCustomTimeouts(), DeletedWith: m.GetDeletedWith(), ReplaceWith: m.GetReplaceWith(),
		ReplacementTrigger: m.GetReplacementTrigger(), AliasSpecs: c.supports(aliasSpecs),
	}
	providerOf, _ := typ.ProviderPackage()
	if request.PackageRef, err = c.packageRef(ctx, o, cmp.Or(providerOf, typ.Package())); err != nil {
		return nil, bag, err
	}
	if kind != Component {
		request.Provider = m.GetProvider()
	}
	if kind != Custom {
		request.Providers = m.GetProviders()
	}
	for _, alias := range m.GetAliases() {
		if request.GetAliasSpecs() {
			request.Aliases = append(request.Aliases, alias)
		} else {
			request.AliasURNs = append(request.AliasURNs, alias.GetUrn())
		}
	}
	request.Dependencies = c.resources.dependencies(lists, slices.Concat(o.DependsOn, o.ReplacementTrigger.AllDependencies())...)
	request.PropertyDependencies = map[string]*pulumirpc.RegisterResourceRequest_PropertyDependencies{}
	for key, urns := range lists {
		// Empty lists can be left out, but for one: with none at all, the engine makes every
		// property depend on everything.
		if len(urns) > 0 || len(request.GetPropertyDependencies()) == 0 {
			request.PropertyDependencies[key] = &pulumirpc.RegisterResourceRequest_PropertyDependencies{Urns: c.resources.expand(urns)}
		}
	}
	placed := order{o.Parent, slices.Concat(request.GetDependencies(), convert.All[string](o.DependsOn))}
	return request, bag, c.prepareForCallbacks(request, callbackNotes{kind: kind, providers: o.Providers, inputDependencies: lists, order: placed})
}

// settled is the engine's answer to a registration or a read.
type settled interface {
	GetUrn() string
	GetId() string
	GetResult() pulumirpc.Result
	GetUnknown() bool
}

func (c *Client) resource(kind Kind, response settled, outputs codec.Value, version string) Resource {
	ref := resourceref.Ref{URN: resourceref.URN(response.GetUrn()), PackageVersion: version}
	if id := response.GetId(); id != "" && id != sig.Unknown {
		ref.ID = id
	} else {
		ref.IDUnknown = kind == Custom
	}
	return Resource{ref, sdk.Registration{
		URN: ref.URN, Outputs: outputs, Preview: c.deployment.Preview,
		KeepUnknowns: response.GetResult() != pulumirpc.Result_SUCCESS || response.GetUnknown(),
	}, c.opts}
}

func outcome(doing string, response settled) error {
	if response.GetResult() == pulumirpc.Result_FAIL {
		return fmt.Errorf("%s: %w", doing, ErrResourceFailed)
	}
	return nil
}

// RegisterResourceOutputs says that a component is complete, and saves its outputs: a
// struct, a map, a Value or nil.
func (c *Client) RegisterResourceOutputs(ctx context.Context, component resourceref.URN, outputs any) error {
	bag, err := c.bagOf(outputs)
	if err == nil {
		bag, err = sdk.Downgrade(bag, c.deployment.Features.Without(sdk.OutputValues), c.opts...)
	}
	if err == nil {
		request := withBag{&pulumirpc.RegisterResourceOutputsRequest{Urn: string(component)}, "outputs", bag}
		err = c.exchange(ctx, pulumirpc.ResourceMonitor_RegisterResourceOutputs_FullMethodName, &request, &withBag{message: &emptypb.Empty{}})
	}
	if err != nil {
		return failed(ctx, fmt.Sprintf("registering the outputs of %q", component.Name()), err)
	}
	return nil
}
