package monitor

import (
	"cmp"
	"context"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// Invoke calls a provider's function, such as "aws:index:getRegion", and decodes what it
// returns into result, unless that is nil. args is a struct, a map, a Value or nil. It takes
// the options Parent, DependsOn, Provider, Version, PluginDownloadURL and Package.
//
// Each property of the result has the dependencies of the arguments, and is secret if any of
// them is. The function is not called, and the result is unknown, while an argument or the
// provider's settings are unknown, or a resource that it depends on does not exist yet. So
// result is best a struct of codec.Outputs, or one Output.
//
// The engine gives an empty answer for a provider with unknown settings. So in a preview an empty
// answer counts as unknown too, unless the client can tell that the provider is configured.
func (c *Client) Invoke(ctx context.Context, token string, args, result any, o Options) error {
	if err := c.invoke(ctx, token, args, result, o); err != nil {
		return failed(ctx, "invoking "+token, err)
	}
	return nil
}

func (c *Client) invoke(ctx context.Context, token string, args, result any, o Options) error {
	if err := cmp.Or(checkOutsideInvokeTransform(ctx), o.only("an invoke", "Parent", "DependsOn", "Provider", "Version", "PluginDownloadURL", "Package")); err != nil {
		return err
	}
	pkg := resourceref.Type(token).Package()
	o = c.resources.inherit(o, pkg)
	provider, packageRef, err := c.plugin(ctx, o, pkg)
	if err != nil {
		return err
	}
	bag, lists, err := c.splitInputs(args, c.deployment.Features.OutputValuesIf(sdk.InvokeOutputValues), false)
	if err != nil {
		return err
	}
	dependsOn := c.resources.dependencies(lists, o.DependsOn...)
	isPending := func(urn string) bool { return c.resources.node(resourceref.URN(urn)).pending }
	returned := codec.Unknown()
	if !bag.ContainsUnknown() && !c.resources.node(o.Provider.URN).unconfigured && !slices.ContainsFunc(dependsOn, isPending) {
		request := &pulumirpc.ResourceInvokeRequest{
			Tok: token, Parent: string(o.Parent), DependsOn: dependsOn, Provider: provider, Version: o.Version, PluginDownloadURL: o.PluginDownloadURL,
			PackageRef: packageRef, AcceptResources: true, AcceptsByteString: true, AcceptOutputValues: true,
		}
		var response pulumirpc.ResourceInvokeResponse
		answer := withBag{message: &response, field: "return"}
		if err := c.exchange(ctx, pulumirpc.ResourceMonitor_Invoke_FullMethodName, &withBag{request, "args", bag}, &answer); err != nil {
			return err
		}
		if err := refusals(response.GetFailures()); err != nil {
			return err
		}
		if !response.GetUnknown() && !c.mayBeUnanswered(answer.bag, o, c.hasInvokeTransforms.Load()) {
			returned = answer.bag
		}
	}
	if returned, err = c.markEach(returned, bag.ContainsSecret(), convert.All[resourceref.URN](dependsOn)); err != nil || result == nil {
		return err
	}
	return returned.Into(result, c.opts...)
}

// mayBeUnanswered reports whether an answer may be the empty one that the engine gives in place of
// a provider with unknown settings. The client knows only the providers that it has registered
// itself. Another one may serve a call by being named, through the parent, or through a transform.
func (c *Client) mayBeUnanswered(answer codec.Value, o Options, isTransformed bool) bool {
	if size, _ := answer.Len(); size > 0 || answer.IsSecret() || !c.deployment.Preview {
		return false
	}
	return !c.isProgram || isTransformed || c.resources.isForeign(cmp.Or(o.Provider.URN, o.Parent))
}

// Call calls a method of a resource, such as "eks:index:Cluster/getKubeconfig", and decodes
// what it returns into result, unless that is nil. self is the zero Ref for a function that
// belongs to no resource. args is a struct, a map, a Value or nil, and may hold unknowns. It
// takes the options Provider, Version, PluginDownloadURL and Package.
//
// The provider says what each property of the result depends on. While the provider's
// settings are unknown, so is the result, as for [Client.Invoke].
func (c *Client) Call(ctx context.Context, token string, self resourceref.Ref, args, result any, o Options) error {
	if err := c.call(ctx, token, self, args, result, o); err != nil {
		return failed(ctx, "calling "+token, err)
	}
	return nil
}

func (c *Client) call(ctx context.Context, token string, self resourceref.Ref, args, result any, o Options) error {
	if err := o.only("a call", "Provider", "Version", "PluginDownloadURL", "Package"); err != nil {
		return err
	}
	o.Parent = self.URN
	pkg := resourceref.Type(token).Package()
	if own, isProvider := self.URN.Type().ProviderPackage(); isProvider {
		pkg, o.Provider = own, cmp.Or(o.Provider, self)
	}
	if o.Package == nil && o.Version == "" && o.PluginDownloadURL == "" && pkg == self.URN.Type().Package() {
		o.Package = c.resources.node(self.URN).pkg
	}
	o = c.resources.inherit(o, pkg)
	request := &pulumirpc.ResourceCallRequest{
		Tok: token, Version: cmp.Or(o.Version, self.PackageVersion), PluginDownloadURL: o.PluginDownloadURL, AcceptsByteString: true, AcceptOutputValues: true,
		ArgDependencies: map[string]*pulumirpc.ResourceCallRequest_ArgumentDependencies{},
	}
	var err error
	if request.Provider, request.PackageRef, err = c.plugin(ctx, o, pkg); err != nil {
		return err
	}
	given, err := c.bagOf(args)
	if err == nil && self.URN != "" {
		given, err = withSelf(given, self)
	}
	if err != nil {
		return err
	}
	bag, lists, err := c.splitInputs(given, c.deployment.Features, true)
	if err != nil {
		return err
	}
	for key, urns := range lists {
		request.ArgDependencies[key] = &pulumirpc.ResourceCallRequest_ArgumentDependencies{Urns: c.resources.expand(urns)}
	}
	var response pulumirpc.CallResponse
	answer := withBag{message: &response, field: "return"}
	if err := c.exchange(ctx, pulumirpc.ResourceMonitor_Call_FullMethodName, &withBag{request, "args", bag}, &answer); err != nil {
		return err
	}
	if err := refusals(response.GetFailures()); err != nil || result == nil {
		return err
	}
	returned, err := sdk.MergeDependencies(answer.bag, response.GetReturnDependencies(), c.opts...)
	if c.resources.node(o.Provider.URN).unconfigured || c.mayBeUnanswered(answer.bag, o, false) {
		returned, err = c.markEach(codec.Unknown(), given.ContainsSecret(), convert.All[resourceref.URN](c.resources.dependencies(lists)))
	}
	if err != nil {
		return err
	}
	return returned.Into(result, c.opts...)
}

func withSelf(args codec.Value, self resourceref.Ref) (codec.Value, error) {
	ref, err := codec.ValueOf(self)
	if err != nil {
		return args, err
	}
	return args.Set(codec.Path{}.Key("__self__"), ref)
}
