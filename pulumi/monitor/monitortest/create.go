package monitortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// maxAttempts is how often the engine tries an operation whose error hooks go on asking for that.
const maxAttempts = 100

// create runs a resource's hooks and its provider, and saves it. An import is not a create, so it runs no hooks.
func (m *Monitor) create(ctx context.Context, r *record) error {
	hooks := r.Options.Hooks
	if r.Options.Import != "" {
		hooks = monitor.Hooks{}
	}
	if err := m.runHooks(ctx, hooks.BeforeCreate, r, nil); err != nil {
		return err
	}
	switch {
	case r.Kind == monitor.Component:
		// Its other hooks wait for its outputs.
		return m.save(r)
	case m.isUnconfigured(r.provider):
		r.ID, r.IDUnknown = r.Options.Import, r.Options.Import == ""
	default:
		if err := m.askProvider(ctx, r); err != nil {
			return err
		}
	}
	// The resource exists even if a hook fails now, and the hooks come before the option AdditionalSecretOutputs.
	hooksErr := m.runHooks(ctx, hooks.AfterCreate, r, &r.Outputs)
	return cmp.Or(m.save(r), hooksErr)
}

// askProvider has the mocks create, import or read a resource, and sets its ID and outputs.
func (m *Monitor) askProvider(ctx context.Context, r *record) error {
	if r.Inputs.ContainsUnknown() && !m.mocks.Preview {
		return fmt.Errorf("%q: an input is unknown, which it cannot be outside a preview", r.URN)
	}
	isCreate := !r.External && r.Options.Import == ""
	isPreview := m.mocks.Preview && isCreate
	given := r.Resource
	if !isCreate {
		var err error
		if given.Inputs, err = withoutUnknowns(r.Inputs); err != nil {
			return err
		}
	}
	id, outputs, err := m.runMock(ctx, given, isPreview)
	for failures := []string(nil); err != nil && isCreate && r.Kind == monitor.Custom && len(failures) < maxAttempts-1; {
		failures = slices.Insert(failures, 0, err.Error())
		retry, hooksErr := m.runErrorHooks(ctx, r, failures)
		if !retry {
			err = errors.Join(err, hooksErr)
			break
		}
		id, outputs, err = m.runMock(ctx, given, isPreview)
	}
	if err == nil {
		r.Outputs, err = withInputs(given.Inputs, outputs)
	}
	if err == nil && r.Outputs.ContainsUnknown() && !m.mocks.Preview {
		err = errors.New("an output is unknown, which it cannot be outside a preview")
	}
	if err != nil {
		return fmt.Errorf("%q: %w", r.URN, err)
	}
	if r.IDUnknown = r.Kind == monitor.Custom && isPreview; r.Kind == monitor.Custom && !isPreview {
		r.ID = cmp.Or(id, r.ID, r.Options.Import, r.Name+"-id")
	}
	return nil
}

func (m *Monitor) runMock(ctx context.Context, r Resource, isPreview bool) (id string, outputs any, err error) {
	switch _, isProvider := r.Type.ProviderPackage(); {
	case isProvider:
	case isPreview && m.mocks.PreviewResource != nil:
		outputs, err = m.mocks.PreviewResource(ctx, r)
	case !isPreview && m.mocks.NewResource != nil:
		id, outputs, err = m.mocks.NewResource(ctx, r)
	}
	return id, outputs, err
}

// registerRemote returns the state of a remote component.
func (m *Monitor) registerRemote(ctx context.Context, r *record, inputs codec.Value) (state codec.Value, err error) {
	isUnconfigured := m.isUnconfigured(r.provider)
	switch {
	case isUnconfigured:
		// In the component's place the engine registers an empty one, with no options.
		var empty *record
		if empty, _, err = m.readRegistration(ctx, &pulumirpc.RegisterResourceRequest{Type: string(r.Type), Name: r.Name, Parent: string(r.Options.Parent)}); err == nil {
			err = m.create(ctx, empty)
		}
		state = emptyBag
	case m.mocks.Construct != nil:
		r.URN, state, err = m.construct(ctx, r, inputs)
	default:
		err = m.create(ctx, r)
		state = r.Outputs
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// The children that the program adds get what the program gave, whatever the provider has registered.
	if saved := m.byURN[r.URN]; saved != nil && err == nil {
		if saved.transforms, saved.childProviders = r.transforms, r.childProviders; isUnconfigured {
			saved.Kind = monitor.Remote
		}
	}
	return state, err
}

func (s server) RegisterResourceOutputs(ctx context.Context, request *pulumirpc.RegisterResourceOutputsRequest) (*emptypb.Empty, error) {
	outputs, err := received(request.GetOutputs())
	if err == nil {
		outputs, err = withoutDependencies(outputs)
	}
	if err != nil {
		return nil, err
	}
	r, err := s.complete(resourceref.URN(request.GetUrn()), outputs)
	if err == nil && r.Kind == monitor.Component {
		err = s.runHooks(ctx, r.Options.Hooks.AfterCreate, &r, &outputs)
	}
	return &emptypb.Empty{}, err
}

// complete saves a resource's outputs. The engine takes them once, and only a stack's again.
func (m *Monitor) complete(urn resourceref.URN, outputs codec.Value) (record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.byURN[urn]
	switch {
	case r == nil:
		return record{}, fmt.Errorf("the resource %q is not registered", urn)
	case r.isComplete && r.Type != resourceref.StackType:
		return record{}, fmt.Errorf("the outputs of %q are registered already", urn)
	}
	r.Outputs, r.isComplete = outputs, true
	return *r, nil
}
