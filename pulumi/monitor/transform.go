package monitor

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
	"github.com/pvwire/pvwire/resourceref"
)

// Draft is a resource that is about to be registered, as a transform sees it.
type Draft struct {
	Type resourceref.Type
	Name string
	// Custom is false for a component.
	Custom bool
	// A transform may change Inputs and Options, but not the parent or the Package, which it
	// does not see.
	//
	// Inputs has its secrets and unknowns. It has no dependencies, so that it decodes into plain Go
	// types, unless the resource is a [Remote] component that this client is registering. An input
	// keeps its dependencies while its key stays, or if the transform only renames it. It also gains
	// those of the values that the transform puts in it.
	Inputs  codec.Value
	Options Options
	// InputsWithDependencies is what the transform was given as Inputs, with the dependencies of
	// each part. It is only for reading: copy a part into Inputs, and its dependencies go along.
	InputsWithDependencies codec.Value
}

// RegisterStackTransform has the engine pass each resource that is registered from now on
// to transform, the children of remote components too. It runs on a goroutine of its own,
// perhaps several at once, until the client is closed. Its error fails the registration.
//
// The engine ignores a change to DependsOn for a resource that another client registers, such as
// the child of a remote component. So a dependency that the transform removes there stays. One that
// it adds is [ErrOption], unless the resource has it already through a parent or another dependency.
// A transform that adds the same dependency to the component and to its children therefore works.
func (c *Client) RegisterStackTransform(ctx context.Context, transform func(ctx context.Context, resource *Draft) error) error {
	serve := func(ctx context.Context, request []byte) ([]byte, error) { return c.transform(ctx, request, transform) }
	return c.registerCallback(ctx, "a stack transform", transforms, serve, func(engine pulumirpc.ResourceMonitorClient, at *pulumirpc.Callback) error {
		c.hasTransforms.Store(true)
		_, err := engine.RegisterStackTransform(ctx, at)
		return err
	})
}

func (c *Client) transform(ctx context.Context, serialized []byte, transform func(context.Context, *Draft) error) ([]byte, error) {
	var request pulumirpc.TransformRequest
	given := withBag{message: &request, field: "properties"}
	if err := given.unmarshal(serialized, c.opts); err != nil {
		return nil, err
	}
	options, err := ReadOptions(request.GetOptions())
	if err != nil {
		return nil, err
	}
	options.Parent = resourceref.URN(request.GetParent())
	options.forwarded = cmp.Or(options.forwarded, &pulumirpc.TransformResourceOptions{})
	before := Draft{resourceref.Type(request.GetType()), request.GetName(), request.GetCustom(), given.bag, options, given.bag}
	urn := c.urnOf(request.GetParent(), request.GetType(), request.GetName())
	if notes := c.resources.notesOn(urn); !notes.isOwn || notes.kind != Remote || notes.isConstructing {
		if before.Inputs, err = c.withoutDependencies(given.bag); err != nil {
			return nil, err
		}
	}
	draft := before
	draft.Options.DependsOn, draft.Options.Providers = slices.Clone(options.DependsOn), maps.Clone(options.Providers)
	if err := transform(ctx, &draft); err != nil {
		return nil, err
	}
	if err := c.settleDraft(urn, before, &draft); err != nil {
		return nil, fmt.Errorf("transforming the %s %q: %w", before.Type, before.Name, err)
	}
	var response pulumirpc.TransformResponse
	if response.Options, err = draft.Options.message(); err != nil {
		return nil, err
	}
	return (&withBag{&response, "properties", draft.Inputs}).marshal(c.opts)
}

// settleDraft gives a transform's changes the meaning that they have in RegisterResource, and
// refuses those that the engine would ignore.
func (c *Client) settleDraft(urn resourceref.URN, before Draft, draft *Draft) error {
	o, was := &draft.Options, before.Options
	if draft.Type != before.Type || draft.Name != before.Name || draft.Custom != before.Custom || o.Parent != was.Parent {
		return fmt.Errorf("%w: a transform cannot change a resource's type, name, kind or parent", ErrOption)
	}
	if marked := draft.InputsWithDependencies; marked.Kind() != codec.KindNull && !marked.Equal(before.InputsWithDependencies) {
		return fmt.Errorf("%w: a transform cannot change InputsWithDependencies; change Inputs", ErrOption)
	}
	// A transform that has made new Options from scratch keeps the hooks, and the options that it cannot see.
	if o.forwarded == nil && o.Hooks.message() == nil {
		o.Hooks = was.Hooks
	}
	o.forwarded = was.forwarded

	notes := c.resources.notesOn(urn)
	if !notes.isOwn && !draft.Custom {
		// The engine does not say whether someone else's component is remote. Taking it for one adds no dependency.
		notes.kind = Remote
	}
	changed := Options{Provider: ifChanged(was.Provider, o.Provider), Import: ifChanged(was.Import, o.Import)}
	if err := cmp.Or(changed.checkKind(notes.kind, draft.Type), c.checkSupport(*o), c.settleProvider(was, o, draft.Type.Package())); err != nil {
		return err
	}
	notes.providers = withChanges(notes.providers, was, *o)

	inputs, err := c.keepDependencies(before, draft.Inputs)
	if err == nil {
		draft.Inputs, notes.inputDependencies, err = c.draftValues(inputs, notes.kind == Remote)
	}
	if err == nil {
		err = c.settleDependsOn(was, o, &notes)
	}
	c.resources.note(urn, notes)
	return err
}

// draftValues returns what a transform has left of a bag, with every dependency inside it: a
// transform's answer has no lists beside the bag, so a mere reference would add no dependency.
func (c *Client) draftValues(draft codec.Value, isRemote bool) (codec.Value, map[string][]string, error) {
	bag, lists, err := c.splitInputs(draft, c.deployment.Features.With(sdk.OutputValues), isRemote)
	if err == nil {
		bag, err = c.mapProperties(bag, c.addListed(lists))
	}
	return bag, lists, err
}

// ifChanged returns the new value if it differs from the old, and otherwise the zero value.
func ifChanged[T comparable](was, is T) (changed T) {
	if is != was {
		return is
	}
	return changed
}

// settleProvider makes a transform's choice of provider take effect. After a transform the
// engine takes Provider whatever its package is, and does not look into Providers for one.
func (c *Client) settleProvider(was Options, o *Options, tokenPackage string) error {
	registered := c.packages.serving(tokenPackage)
	if o.Package != nil {
		return fmt.Errorf("%w: a transform cannot change the Package", ErrOption)
	}
	if registered != nil && (o.Version != was.Version || o.PluginDownloadURL != was.PluginDownloadURL) {
		return errVersionWithPackage
	}
	pkg := registered.providerPackage(tokenPackage)
	if chosen, isProvider := ifChanged(was.Provider, o.Provider).URN.Type().ProviderPackage(); isProvider {
		providers := map[string]resourceref.Ref{}
		maps.Copy(providers, o.Providers)
		providers[chosen], o.Providers = o.Provider, providers
		// The provider so far shows which package serves an extension that someone else has registered.
		if serving, _ := was.Provider.URN.Type().ProviderPackage(); chosen != pkg && chosen != serving {
			o.Provider = was.Provider
		}
	}
	o.Provider = cmp.Or(o.Provider, ifChanged(was.Providers[pkg], o.Providers[pkg]))
	return nil
}

// withChanges returns the providers of a resource's children after a transform.
func withChanges(providers map[string]resourceref.Ref, was, is Options) map[string]resourceref.Ref {
	changed := map[string]resourceref.Ref{}
	maps.Copy(changed, providers)
	maps.DeleteFunc(changed, func(pkg string, provider resourceref.Ref) bool {
		return was.Providers[pkg] != is.Providers[pkg] || provider.URN == was.Provider.URN && is.Provider != was.Provider
	})
	maps.Copy(changed, is.Providers)
	return changed
}

// InvokeDraft is a call of a provider's function that is about to be made, as a transform sees it.
type InvokeDraft struct {
	Token string
	// A transform may change Args, and the options Provider, Version and PluginDownloadURL.
	Args    codec.Value
	Options Options
}

// RegisterInvokeTransform has the engine pass each invoke from now on to transform, those of
// remote components too, and its own function pulumi:pulumi:getResource. An invoke that
// [Client.Invoke] puts off never reaches the engine, and so no transform. The transform's error
// fails the invoke. The engine runs one such transform at a time, so it would wait for ever
// for an invoke that the transform makes. With the transform's context, [Client.Invoke],
// [Client.GetResource] and this method return an error instead.
func (c *Client) RegisterInvokeTransform(ctx context.Context, transform func(ctx context.Context, invoke *InvokeDraft) error) error {
	if err := checkOutsideInvokeTransform(ctx); err != nil {
		return failed(ctx, "registering an invoke transform", err)
	}
	serve := func(ctx context.Context, request []byte) ([]byte, error) {
		return c.transformInvoke(context.WithValue(ctx, inInvokeTransform{}, true), request, transform)
	}
	return c.registerCallback(ctx, "an invoke transform", invokeTransforms, serve, func(engine pulumirpc.ResourceMonitorClient, at *pulumirpc.Callback) error {
		c.hasInvokeTransforms.Store(true)
		_, err := engine.RegisterStackInvokeTransform(ctx, at)
		return err
	})
}

// inInvokeTransform is the key that marks the context of an invoke transform.
type inInvokeTransform struct{}

// checkOutsideInvokeTransform guards the calls that need the lock which the engine holds while
// an invoke transform runs.
func checkOutsideInvokeTransform(ctx context.Context) error {
	if ctx.Value(inInvokeTransform{}) != nil {
		return errors.New("an invoke transform cannot make this call, since the engine would wait for ever for the transform to end; " +
			"make the call before registering the transform")
	}
	return nil
}

func (c *Client) transformInvoke(ctx context.Context, serialized []byte, transform func(context.Context, *InvokeDraft) error) ([]byte, error) {
	var request pulumirpc.TransformInvokeRequest
	given := withBag{message: &request, field: "args"}
	if err := given.unmarshal(serialized, c.opts); err != nil {
		return nil, err
	}
	was, err := ReadOptions(convert.Message(&pulumirpc.TransformResourceOptions{}, request.GetOptions()))
	if err != nil {
		return nil, err
	}
	draft := InvokeDraft{request.GetToken(), given.bag, was}
	if err := transform(ctx, &draft); err != nil {
		return nil, err
	}
	o := draft.Options
	if o.forwarded = was.forwarded; draft.Token != request.GetToken() {
		return nil, fmt.Errorf("%w: a transform cannot change an invoke's token", ErrOption)
	}
	if err := o.only("an invoke's transform", "Provider", "Version", "PluginDownloadURL"); err != nil {
		return nil, err
	}
	if err := c.settleProvider(was, &o, resourceref.Type(draft.Token).Package()); err != nil {
		return nil, err
	}
	args, _, err := c.draftValues(draft.Args, false)
	if err != nil {
		return nil, err
	}
	// The engine drops unknown arguments and calls the function without them, unless they depend
	// on a resource that does not exist yet.
	mayBePending := func(urn resourceref.URN) bool {
		node := c.resources.node(urn)
		return node.pending || node.kind == Remote || c.resources.isForeign(urn)
	}
	if args.ContainsUnknown() && !given.bag.ContainsUnknown() && !slices.ContainsFunc(args.AllDependencies(), mayBePending) {
		return nil, &codec.Error{Err: codec.ErrUnknown, Detail: "a transform has added an unknown argument, which the engine would leave out of the call"}
	}
	options, err := o.message()
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.TransformInvokeResponse{Options: convert.Message(&pulumirpc.TransformInvokeOptions{}, options)}
	return (&withBag{response, "args", args}).marshal(c.opts)
}
