package monitortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func (s server) RegisterResource(ctx context.Context, request *pulumirpc.RegisterResourceRequest) (*pulumirpc.RegisterResourceResponse, error) {
	r, options, inputs, err := s.readRegistration(ctx, request)
	if err != nil {
		return nil, err
	}
	// answer is what the program gets, which for a local component is nothing.
	answer := emptyBag
	switch {
	case r.Kind != monitor.Component && s.isUnconfigured(r.Options.Provider):
		// In a remote component's place the engine registers an empty one.
		if r.IDUnknown = r.Kind == monitor.Custom; !r.IDUnknown {
			r.Inputs, r.PropertyDependencies = emptyBag, nil
		}
		err = s.record(r, request.GetTransforms())
	case r.Kind == monitor.Remote && s.mocks.Construct != nil:
		r.URN, answer, err = s.construct(ctx, r, options, inputs, request.GetTransforms())
	case r.Kind == monitor.Component:
		err = s.record(r, request.GetTransforms())
	default:
		if r, err = s.create(ctx, r); err == nil {
			answer, err = r.Outputs, s.record(r, request.GetTransforms())
		}
	}
	if err != nil {
		return nil, err
	}
	response := &pulumirpc.RegisterResourceResponse{Urn: string(r.URN), Id: idOnTheWire(r)}
	if r.Kind == monitor.Remote {
		response.PropertyDependencies = dependencyLists(answer, func(urns []string) *pulumirpc.RegisterResourceResponse_PropertyDependencies {
			return &pulumirpc.RegisterResourceResponse_PropertyDependencies{Urns: urns}
		})
	}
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

// readRegistration returns a request's resource after the transforms, with its options as a
// message, and its inputs with their dependencies.
func (m *Monitor) readRegistration(
	ctx context.Context, request *pulumirpc.RegisterResourceRequest,
) (r Resource, options *pulumirpc.TransformResourceOptions, inputs codec.Value, err error) {
	if r, err = m.newResource(request.GetParent(), request.GetType(), request.GetName()); err != nil {
		return r, nil, inputs, err
	}
	if r.Kind = monitor.Component; request.GetCustom() {
		r.Kind = monitor.Custom
	} else if request.GetRemote() {
		r.Kind = monitor.Remote
	}
	if r.Kind != monitor.Component {
		if _, err := resourceref.ParseType(request.GetType()); err != nil {
			return r, nil, inputs, err
		}
	}
	properties, options, err := m.transform(ctx, request, m.inheritedOptions(request))
	if err != nil {
		return r, nil, inputs, err
	}
	if inputs, err = received(properties); err != nil {
		return r, nil, inputs, err
	}
	if r.Options, err = monitor.ReadOptions(options); err != nil {
		return r, nil, inputs, err
	}
	r.Options.Parent = resourceref.URN(request.GetParent())
	m.inheritProviders(&r)
	r.PropertyDependencies = propertyDependencies(request, inputs)
	for _, urns := range r.PropertyDependencies {
		r.Options.DependsOn = append(r.Options.DependsOn, urns...)
	}
	r.Options.DependsOn = sortedSet(r.Options.DependsOn)
	r.Outputs = emptyBag
	if r.Inputs, err = withoutDependencies(inputs); err != nil {
		return r, nil, inputs, err
	}
	inputs, err = sdk.MergeDependencies(inputs, request.GetPropertyDependencies())
	return r, options, inputs, cmp.Or(err, m.checkPlace(r))
}

// inheritedOptions returns a request's options, with those that the engine takes from the parent
// before any transform runs.
func (m *Monitor) inheritedOptions(r *pulumirpc.RegisterResourceRequest) *pulumirpc.TransformResourceOptions {
	parent, _ := m.find(resourceref.URN(r.GetParent()))
	options := &pulumirpc.TransformResourceOptions{
		DependsOn: r.GetDependencies(), Provider: r.GetProvider(), Providers: r.GetProviders(), Aliases: r.GetAliases(),
		Version: r.GetVersion(), PluginDownloadUrl: r.GetPluginDownloadURL(), PluginChecksums: r.GetPluginChecksums(),
		Protect: cmp.Or(r.Protect, parent.Options.Protect), RetainOnDelete: cmp.Or(r.RetainOnDelete, parent.Options.RetainOnDelete),
		DeletedWith: cmp.Or(r.GetDeletedWith(), string(parent.Options.DeletedWith)), Hooks: r.GetHooks(), HideDiff: r.GetHideDiffs(),
		IgnoreChanges: r.GetIgnoreChanges(), ReplaceOnChanges: r.GetReplaceOnChanges(), AdditionalSecretOutputs: r.GetAdditionalSecretOutputs(),
		Import: r.GetImportId(), CustomTimeouts: r.GetCustomTimeouts(), ReplaceWith: r.GetReplaceWith(),
		ReplacementTrigger: r.GetReplacementTrigger(),
	}
	if r.GetDeleteBeforeReplace() || r.GetDeleteBeforeReplaceDefined() {
		options.DeleteBeforeReplace = new(r.GetDeleteBeforeReplace())
	}
	for _, urn := range r.GetAliasURNs() {
		options.Aliases = append(options.Aliases, &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: urn}})
	}
	return options
}

func (m *Monitor) inheritProviders(r *Resource) {
	parent, _ := m.find(r.Options.Parent)
	own, theirs := &r.Options, parent.Options
	if r.Kind != monitor.Custom && len(theirs.Providers) > 0 {
		providers := maps.Clone(theirs.Providers)
		maps.Copy(providers, own.Providers)
		own.Providers = providers
	}
	if pkg, _ := theirs.Provider.URN.Type().ProviderPackage(); r.Kind != monitor.Component && pkg == r.Type.Package() {
		own.Provider = cmp.Or(own.Provider, theirs.Provider)
	}
	if r.Kind != monitor.Component {
		own.Provider = cmp.Or(own.Provider, own.Providers[r.Type.Package()], theirs.Providers[r.Type.Package()])
	}
}

func propertyDependencies(request *pulumirpc.RegisterResourceRequest, inputs codec.Value) map[string][]resourceref.URN {
	// To the engine, a request with no lists at all makes every input depend on everything.
	listsNothing := len(request.GetPropertyDependencies()) == 0 && !request.GetRemote() && !request.GetUsesOutputValues()
	all := map[string][]resourceref.URN{}
	for key, input := range inputs.Entries() {
		listed := request.GetPropertyDependencies()[key].GetUrns()
		if listsNothing {
			listed = request.GetDependencies()
		}
		if urns := sortedSet(append(input.AllDependencies(), convert.All[resourceref.URN](listed)...)); len(urns) > 0 {
			all[key] = urns
		}
	}
	return all
}

func sortedSet(urns []resourceref.URN) []resourceref.URN {
	return slices.Compact(slices.Sorted(slices.Values(urns)))
}

// create does the provider's part, and then what the engine does to the outputs.
func (m *Monitor) create(ctx context.Context, r Resource) (Resource, error) {
	var id string
	var outputs any
	var err error
	isPreview := m.mocks.Preview && !r.External && r.Options.Import == ""
	switch _, isProvider := r.Type.ProviderPackage(); {
	case r.Inputs.ContainsUnknown() && !m.mocks.Preview:
		err = errors.New("an input is unknown, which it cannot be outside a preview")
	case isProvider:
	case isPreview && m.mocks.PreviewResource != nil:
		outputs, err = m.mocks.PreviewResource(ctx, r)
	case !isPreview && m.mocks.NewResource != nil:
		id, outputs, err = m.mocks.NewResource(ctx, r)
	}
	if err == nil {
		r.Outputs, err = settle(r, outputs)
	}
	if err == nil && r.Outputs.ContainsUnknown() && !m.mocks.Preview {
		err = errors.New("an output is unknown, which it cannot be outside a preview")
	}
	if err != nil {
		return r, fmt.Errorf("%q: %w", r.URN, err)
	}
	if r.IDUnknown = r.Kind == monitor.Custom && isPreview; r.Kind == monitor.Custom && !isPreview {
		r.ID = cmp.Or(id, r.ID, r.Options.Import, r.Name+"-id")
	}
	return r, nil
}

func (s server) RegisterResourceOutputs(_ context.Context, request *pulumirpc.RegisterResourceOutputsRequest) (*emptypb.Empty, error) {
	outputs, err := received(request.GetOutputs())
	if err == nil {
		outputs, err = withoutDependencies(outputs)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, found := s.byURN[resourceref.URN(request.GetUrn())]
	if !found {
		return nil, fmt.Errorf("the resource %q is not registered", request.GetUrn())
	}
	s.resources[at].Outputs = outputs
	return &emptypb.Empty{}, nil
}
