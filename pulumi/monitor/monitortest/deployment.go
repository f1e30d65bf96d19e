package monitortest

import (
	"errors"
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// deployment is what the mock learns in one run. Monitor.mu guards it.
type deployment struct {
	records  []*record
	byURN    map[resourceref.URN]*record
	byName   map[string][]resourceref.URN
	children map[resourceref.URN][]*record

	defaultProviders map[resourceref.URN]bool
	packages         map[string]*monitor.Package

	stackTransforms, invokeTransforms []*pulumirpc.Callback
	// remoteTransforms holds a remote component's own until its provider registers it.
	remoteTransforms map[resourceref.URN][]*pulumirpc.Callback
	hooks            map[string]hook
	logs             []Log
	// root is what an SDK has last given to SetRootResource.
	root string
}

func newDeployment() deployment {
	return deployment{
		byURN: map[resourceref.URN]*record{}, byName: map[string][]resourceref.URN{}, children: map[resourceref.URN][]*record{},
		defaultProviders: map[resourceref.URN]bool{}, packages: map[string]*monitor.Package{},
		remoteTransforms: map[resourceref.URN][]*pulumirpc.Callback{}, hooks: map[string]hook{},
	}
}

// record is a Resource with what only the engine needs to know of it.
type record struct {
	Resource
	// options is the message from which Resource.Options was read.
	options *pulumirpc.TransformResourceOptions
	// provider is the one that serves the resource, even if that is a default provider.
	provider resourceref.Ref
	// childProviders holds those that a component's children inherit, by package.
	childProviders map[string]string
	// transforms holds the resource's own, which apply to its descendants too.
	transforms []*pulumirpc.Callback
	// isComplete says that its outputs have been registered.
	isComplete bool
}

// newRecord returns a record with the URN that the engine would make.
func (m *Monitor) newRecord(kind monitor.Kind, parent, typ, name string) (*record, error) {
	if kind != monitor.Component {
		if _, err := resourceref.ParseType(typ); err != nil {
			return nil, err
		}
	}
	urn, err := resourceref.NewURN(m.mocks.Stack, m.mocks.Project, resourceref.URN(parent), resourceref.Type(typ), name)
	return &record{Resource: Resource{
		Ref: resourceref.Ref{URN: urn, Name: name, Type: resourceref.Type(typ)}, Kind: kind, Outputs: emptyBag,
		Options: monitor.Options{Parent: resourceref.URN(parent)},
	}}, err
}

// checkPlace refuses a resource that the engine could not put in the stack's state.
func (m *Monitor) checkPlace(r *record) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.checkPlaceLocked(r)
}

func (m *Monitor) checkPlaceLocked(r *record) error {
	if m.byURN[r.URN] != nil {
		return fmt.Errorf("two resources have the URN %q; give one another name", r.URN)
	}
	needs := slices.Concat([]resourceref.URN{r.Options.Parent, r.Options.DeletedWith}, r.Options.DependsOn, r.Options.ReplaceWith)
	for _, urns := range r.PropertyDependencies {
		needs = append(needs, urns...)
	}
	var faults []error
	for _, needed := range sortedSet(needs) {
		if needed != "" && m.byURN[needed] == nil {
			faults = append(faults, fmt.Errorf("%q needs the resource %q, which is not registered", r.URN, needed))
		}
	}
	return errors.Join(faults...)
}

// save puts a resource in the stack's state.
func (m *Monitor) save(r *record) (err error) {
	if r.Outputs, err = withAdditionalSecrets(r.Resource); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// A twin may have been registered while this one's mock was running.
	if err := m.checkPlaceLocked(r); err != nil {
		return err
	}
	saved := new(*r)
	m.records, m.byURN[r.URN] = append(m.records, saved), saved
	m.byName[r.Name], m.children[r.Options.Parent] = append(m.byName[r.Name], r.URN), append(m.children[r.Options.Parent], saved)
	return nil
}

// find returns a copy of a record, or the zero record.
func (m *Monitor) find(urn resourceref.URN) (record, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.byURN[urn]; r != nil {
		return *r, true
	}
	return record{}, false
}

// isUnconfigured reports whether a provider has an unknown setting. The engine then never calls it.
func (m *Monitor) isUnconfigured(provider resourceref.Ref) bool {
	r, _ := m.find(provider.URN)
	return r.Inputs.ContainsUnknown()
}

// isPlanned reports whether a preview plans to create the resource, even if that is a component or a
// provider. The engine puts off a read that depends on such a resource.
func (m *Monitor) isPlanned(urn resourceref.URN) bool {
	r, _ := m.find(urn)
	return m.mocks.Preview && !r.External && r.Options.Import == ""
}

// waitsForCreation reports whether any of the resources, or of a component's descendants, has no
// ID yet. The engine puts off an invoke that depends on such a resource.
func (m *Monitor) waitsForCreation(urns []resourceref.URN) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	var lacksID func(r *record) bool
	lacksID = func(r *record) bool {
		if r.Kind == monitor.Custom {
			return idOnTheWire(r.Resource) == ""
		}
		return slices.ContainsFunc(m.children[r.URN], lacksID)
	}
	return slices.ContainsFunc(urns, func(urn resourceref.URN) bool { return m.byURN[urn] != nil && lacksID(m.byURN[urn]) })
}
