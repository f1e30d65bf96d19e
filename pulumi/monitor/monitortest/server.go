package monitortest

import (
	"context"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// server keeps the gRPC methods out of Monitor's own.
type server struct {
	pulumirpc.UnimplementedResourceMonitorServer
	*Monitor
}

// supported returns those of the chosen features that the mock has.
func supported(chosen *sdk.Features) sdk.Features {
	features := sdk.Features{}.With(sdk.Unknowns)
	for feature := range sdk.RegisterOutputValues + 1 {
		switch pulumirpc.ResourceMonitorFeature(feature) {
		case pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_INVOKE_TRANSFORMS,
			pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_RESOURCE_HOOKS,
			pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_ERROR_HOOKS,
			pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_SENDS_OPTIONS_TO_HOOKS,
			pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_STATE_MIGRATIONS:
		default:
			if chosen == nil || chosen.Has(feature) {
				features = features.With(feature)
			}
		}
	}
	return features
}

func (s server) GetDeploymentInfo(context.Context, *emptypb.Empty) (*pulumirpc.DeploymentInfo, error) {
	info := &pulumirpc.DeploymentInfo{
		Organization: s.mocks.Organization, Project: s.mocks.Project, Stack: s.mocks.Stack,
		DryRun: s.mocks.Preview, Config: s.mocks.Config, ConfigSecretKeys: s.mocks.ConfigSecretKeys,
	}
	for feature := range sdk.CheckOutputValues {
		if s.mocks.Features.Has(feature) {
			info.SupportedFeatures = append(info.SupportedFeatures, pulumirpc.ResourceMonitorFeature(feature))
		}
	}
	return info, nil
}

func (s server) SupportsFeature(_ context.Context, request *pulumirpc.SupportsFeatureRequest) (*pulumirpc.SupportsFeatureResponse, error) {
	// An engine that supported only this id would have just its feature.
	named, err := sdk.FromSupportsFeature(func(id string) (bool, error) { return id == request.GetId(), nil })
	response := &pulumirpc.SupportsFeatureResponse{}
	for feature := range sdk.CheckOutputValues {
		response.HasSupport = response.GetHasSupport() || named.Has(feature) && s.mocks.Features.Has(feature)
	}
	return response, err
}

func (server) RegisterPackage(_ context.Context, request *pulumirpc.RegisterPackageRequest) (*pulumirpc.RegisterPackageResponse, error) {
	return &pulumirpc.RegisterPackageResponse{Ref: request.GetName() + "@" + request.GetVersion()}, nil
}

func (server) SignalAndWaitForShutdown(context.Context, *emptypb.Empty) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, nil
}

// newResource returns a record with the URN that the engine would make.
func (m *Monitor) newResource(parent, typ, name string) (Resource, error) {
	urn, err := resourceref.NewURN(m.mocks.Stack, m.mocks.Project, resourceref.URN(parent), resourceref.Type(typ), name)
	return Resource{Ref: resourceref.Ref{URN: urn, Name: name, Type: resourceref.Type(typ)}}, err
}

// checkPlace refuses a resource that the engine could not put in the stack's state.
func (m *Monitor) checkPlace(r Resource) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.checkPlaceLocked(r)
}

func (m *Monitor) checkPlaceLocked(r Resource) error {
	if _, taken := m.byURN[r.URN]; taken {
		return fmt.Errorf("two resources have the URN %q; give one another name", r.URN)
	}
	var faults []error
	for _, needed := range append([]resourceref.URN{r.Options.Parent, r.Options.Provider.URN}, r.Options.DependsOn...) {
		if _, known := m.byURN[needed]; !known && needed != "" {
			faults = append(faults, fmt.Errorf("%q needs the resource %q, which is not registered", r.URN, needed))
		}
	}
	return errors.Join(faults...)
}

func (m *Monitor) record(r Resource, transforms []*pulumirpc.Callback) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	// A twin may have been registered while this one's mock was running.
	if err := m.checkPlaceLocked(r); err != nil {
		return err
	}
	m.byURN[r.URN], m.resources = len(m.resources), append(m.resources, r)
	m.transforms[r.URN] = append(m.transforms[r.URN], transforms...)
	return nil
}

func (m *Monitor) find(urn resourceref.URN) (Resource, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, found := m.byURN[urn]
	if !found {
		return Resource{}, false
	}
	return m.resources[at], true
}

// isUnconfigured reports whether a provider has an unknown setting. The engine then never calls it.
func (m *Monitor) isUnconfigured(provider resourceref.Ref) bool {
	r, _ := m.find(provider.URN)
	return r.Inputs.ContainsUnknown()
}

// waitsForCreation reports whether any of the resources, or of a component's descendants, is
// one that the preview has not created.
func (m *Monitor) waitsForCreation(urns []resourceref.URN) bool {
	awaited := map[resourceref.URN]bool{}
	for _, urn := range urns {
		awaited[urn] = true
	}
	components := map[resourceref.URN]bool{}
	// Parents come before their children.
	for _, r := range m.Resources() {
		if awaited[r.URN] || components[r.Options.Parent] {
			if components[r.URN] = r.Kind != monitor.Custom; r.IDUnknown && idOnTheWire(r) == "" {
				return true
			}
		}
	}
	return false
}
