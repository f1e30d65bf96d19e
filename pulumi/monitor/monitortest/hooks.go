package monitortest

import (
	"context"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

// hook is a resource hook or an error hook. The two kinds share one set of names.
type hook struct {
	monitor.HookOptions
	callback    *pulumirpc.Callback
	isErrorHook bool
}

func (s server) RegisterResourceHook(_ context.Context, request *pulumirpc.RegisterResourceHookRequest) (*emptypb.Empty, error) {
	options := monitor.HookOptions{OnPreview: request.GetOnDryRun(), IgnoreErrors: request.GetIgnoreErrors()}
	return &emptypb.Empty{}, s.addHook(request.GetName(), hook{HookOptions: options, callback: request.GetCallback()})
}

func (s server) RegisterErrorHook(_ context.Context, request *pulumirpc.RegisterErrorHookRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.addHook(request.GetName(), hook{callback: request.GetCallback(), isErrorHook: true})
}

func (m *Monitor) addHook(name string, h hook) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if name == "" {
		return errors.New("a hook needs a name")
	}
	if _, taken := m.hooks[name]; taken {
		return fmt.Errorf("a hook named %q is already registered", name)
	}
	m.hooks[name] = h
	return nil
}

func (m *Monitor) findHook(name string, isErrorHook bool) (hook, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	h, found := m.hooks[name]
	if !found || h.isErrorHook != isErrorHook {
		return h, fmt.Errorf("the hook %q is not registered, or is of the other kind", name)
	}
	return h, nil
}

// runHooks runs the hooks before a create, or with outputs those after it.
func (m *Monitor) runHooks(ctx context.Context, names []string, r *record, outputs *codec.Value) error {
	for _, name := range names {
		h, err := m.findHook(name, false)
		if err != nil {
			return err
		}
		if m.mocks.Preview && !h.OnPreview {
			continue
		}
		request, err := hookRequest(h, r)
		if err == nil && outputs != nil {
			request.Id = idOnTheWire(r.Resource)
			request.NewOutputs, err = sdk.Encode(*outputs, sdk.FromMessages(h.callback))
		}
		var response pulumirpc.ResourceHookResponse
		if err == nil {
			err = m.callBack(ctx, h.callback, request, &response)
		}
		switch err = hookFailure(name, err, response.GetError()); {
		case err != nil && h.IgnoreErrors:
			m.log(Log{pulumirpc.LogSeverity_WARNING, r.URN, err.Error()})
		case err != nil:
			return err
		}
	}
	return nil
}

// runErrorHooks reports whether any of a resource's error hooks asks for another try.
func (m *Monitor) runErrorHooks(ctx context.Context, r *record, failures []string) (retry bool, err error) {
	for _, name := range r.Options.Hooks.OnError {
		h, err := m.findHook(name, true)
		if err != nil {
			return false, err
		}
		request, err := hookRequest(h, r)
		var response pulumirpc.ErrorHookResponse
		if err == nil {
			err = m.callBack(ctx, h.callback, convert.Message(&pulumirpc.ErrorHookRequest{FailedOperation: "create", Errors: failures}, request), &response)
		}
		if err := hookFailure(name, err, response.GetError()); err != nil {
			return false, err
		}
		retry = retry || response.GetRetry()
	}
	return retry, nil
}

// hookRequest describes a resource that is not created yet, with the options that state would keep.
func hookRequest(h hook, r *record) (*pulumirpc.ResourceHookRequest, error) {
	o := r.options
	inputs, err := sdk.Encode(r.Inputs, sdk.FromMessages(h.callback))
	return &pulumirpc.ResourceHookRequest{
		Urn: string(r.URN), Name: r.Name, Type: string(r.Type), NewInputs: inputs,
		NewOptions: &pulumirpc.ResourceOptions{
			Parent: string(r.Options.Parent), Provider: providerText(r.provider), DependsOn: convert.All[string](r.Options.DependsOn),
			Protect: new(o.GetProtect()), RetainOnDelete: new(o.GetRetainOnDelete()), DeletedWith: o.GetDeletedWith(), ReplaceWith: o.GetReplaceWith(),
			IgnoreChanges: o.GetIgnoreChanges(), ReplaceOnChanges: o.GetReplaceOnChanges(), HideDiff: o.GetHideDiff(),
			AdditionalSecretOutputs: o.GetAdditionalSecretOutputs(), CustomTimeouts: o.GetCustomTimeouts(), Hooks: o.GetHooks(),
		},
	}, err
}

// hookFailure returns the error of the call, or else the one that the hook has reported.
func hookFailure(name string, err error, reported string) error {
	if err == nil && reported != "" {
		err = errors.New(reported)
	}
	if err != nil {
		return fmt.Errorf("the hook %q failed: %w", name, err)
	}
	return nil
}
