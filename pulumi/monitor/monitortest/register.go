package monitortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func (s server) RegisterResource(ctx context.Context, request *pulumirpc.RegisterResourceRequest) (*pulumirpc.RegisterResourceResponse, error) {
	r, inputs, err := s.readRegistration(ctx, request)
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.RegisterResourceResponse{}
	var answer codec.Value
	if r.Kind == monitor.Remote {
		answer, err = s.registerRemote(ctx, r, inputs)
		response.PropertyDependencies = dependencyLists(answer, nil, func(urns []string) *pulumirpc.RegisterResourceResponse_PropertyDependencies {
			return &pulumirpc.RegisterResourceResponse_PropertyDependencies{Urns: urns}
		})
	} else {
		err = s.create(ctx, r)
		answer = r.Outputs
	}
	if err != nil {
		return nil, err
	}
	response.Urn, response.Id = string(r.URN), idOnTheWire(r.Resource)
	outputs := maps.Collect(answer.Entries())
	if !request.GetSupportsPartialValues() {
		maps.DeleteFunc(outputs, func(_ string, v codec.Value) bool { return v.ContainsUnknown() })
	}
	response.Object, err = sdk.Encode(outputs, sdk.FromMessages(request), codec.RevealSecrets())
	return response, err
}

// idOnTheWire spells an unknown ID as the engine does: only a provider's is the sentinel.
func idOnTheWire(r Resource) string {
	if _, isProvider := r.Type.ProviderPackage(); isProvider && r.IDUnknown {
		return sig.Unknown
	}
	return r.ID
}

// readRegistration returns a request's resource after the transforms, and its inputs with the
// dependencies that are inside them.
func (m *Monitor) readRegistration(ctx context.Context, request *pulumirpc.RegisterResourceRequest) (r *record, inputs codec.Value, err error) {
	kind := monitor.Component
	if request.GetCustom() {
		kind = monitor.Custom
	} else if request.GetRemote() {
		kind = monitor.Remote
	}
	if len(request.GetStateMigrations()) > 0 {
		return nil, inputs, errors.New("the mock has no earlier state, and so runs no state migrations")
	}
	if r, err = m.newRecord(kind, request.GetParent(), request.GetType(), request.GetName()); err != nil {
		return nil, inputs, err
	}
	if inputs, err = received(request.GetObject()); err != nil {
		return nil, inputs, err
	}
	listed, err := listedDependencies(request, inputs)
	if err != nil {
		return nil, inputs, err
	}
	// Only for a resource with transforms of its own does the engine show the listed dependencies to
	// the transforms, and take theirs in exchange. Otherwise it ignores their DependsOn.
	hasOwnTransforms := len(request.GetTransforms()) > 0
	if hasOwnTransforms {
		if inputs, err = withListed(inputs, listed); err != nil {
			return nil, inputs, err
		}
		listed = nil
	}
	inputs, options, err := m.transform(ctx, r, m.transformsFor(r, request.GetTransforms()), inputs, m.inheritedOptions(r, request))
	if err != nil {
		return nil, inputs, err
	}
	if !hasOwnTransforms {
		options.DependsOn = request.GetDependencies()
	}
	r.PropertyDependencies = map[string][]resourceref.URN{}
	maps.Copy(r.PropertyDependencies, listed)
	maps.Copy(r.PropertyDependencies, dependencyLists(inputs, listed, convert.All[resourceref.URN, string]))
	maps.DeleteFunc(r.PropertyDependencies, func(_ string, urns []resourceref.URN) bool { return len(urns) == 0 })
	if r.Inputs, err = withoutDependencies(inputs); err != nil {
		return nil, inputs, err
	}
	if err := m.applyOptions(r, options, request.GetPackageRef()); err != nil {
		return nil, inputs, err
	}
	return r, inputs, m.checkPlace(r)
}

// listedDependencies returns the dependencies that a request lists beside its inputs.
func listedDependencies(request *pulumirpc.RegisterResourceRequest, inputs codec.Value) (map[string][]resourceref.URN, error) {
	listed := readLists(request.GetPropertyDependencies())
	if request.GetUsesOutputValues() && len(listed) > 0 {
		return nil, errors.New("a request with usesOutputValues must not have propertyDependencies")
	}
	// To the engine, a request with no lists at all makes every input depend on everything.
	if len(listed) == 0 && !request.GetRemote() && !request.GetUsesOutputValues() {
		for key := range inputs.Entries() {
			listed[key] = convert.All[resourceref.URN](request.GetDependencies())
		}
	}
	return listed, nil
}

// inheritedOptions returns a request's options, with those that the engine takes from the parent
// before any transform runs.
func (m *Monitor) inheritedOptions(r *record, request *pulumirpc.RegisterResourceRequest) *pulumirpc.TransformResourceOptions {
	parent, _ := m.find(r.Options.Parent)
	options := convert.Message(&pulumirpc.TransformResourceOptions{
		DependsOn: request.GetDependencies(), PluginDownloadUrl: request.GetPluginDownloadURL(), HideDiff: request.GetHideDiffs(), Import: request.GetImportId(),
	}, request)
	options.Protect, options.RetainOnDelete = cmp.Or(options.Protect, parent.Options.Protect), cmp.Or(options.RetainOnDelete, parent.Options.RetainOnDelete)
	options.DeletedWith = cmp.Or(options.GetDeletedWith(), string(parent.Options.DeletedWith))
	if request.GetDeleteBeforeReplaceDefined() {
		options.DeleteBeforeReplace = new(request.GetDeleteBeforeReplace())
	}
	for _, urn := range request.GetAliasURNs() {
		options.Aliases = append(options.Aliases, &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: urn}})
	}
	if parent.External || parent.Kind != monitor.Custom {
		parent.provider = resourceref.Ref{}
	}
	if pkg := r.Type.Package(); r.Kind == monitor.Component {
		options.Provider = cmp.Or(options.GetProvider(), providerText(parent.provider))
	} else {
		options.Provider = cmp.Or(options.GetProvider(), providerTextFor(pkg, parent.provider), options.GetProviders()[pkg], parent.childProviders[pkg])
	}
	return options
}

// applyOptions gives a resource the options that the transforms have left, and its provider.
func (m *Monitor) applyOptions(r *record, options *pulumirpc.TransformResourceOptions, packageRef string) (err error) {
	parent := r.Options.Parent
	if r.Kind != monitor.Custom {
		above, _ := m.find(parent)
		r.childProviders = map[string]string{}
		maps.Copy(r.childProviders, above.childProviders)
		maps.Copy(r.childProviders, options.GetProviders())
		options.Providers = r.childProviders
	}
	if r.Options, err = monitor.ReadOptions(options); err != nil {
		return err
	}
	r.options, r.Options.Parent, r.Options.DependsOn = options, parent, sortedSet(r.Options.DependsOn)
	switch pkg, isProvider := r.Type.ProviderPackage(); {
	case r.Kind == monitor.Component:
		r.Options.Provider = resourceref.Ref{}
	case isProvider:
		err = m.settleProviderResource(r, pkg, packageRef)
	default:
		r.provider, err = m.chooseProvider(r.Type.Package(), &r.Options, packageRef)
	}
	for _, alias := range r.Options.Aliases {
		if urn := cmp.Or(alias.URN, alias.Parent); urn != "" && err == nil {
			_, err = resourceref.ParseURN(string(urn))
		}
	}
	if err != nil {
		return fmt.Errorf("%q: %w", r.URN, err)
	}
	return nil
}
