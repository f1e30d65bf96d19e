package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// Hooks names the hooks that the engine runs around the operations on a resource, in order. A
// component's AfterCreate and AfterUpdate hooks run when its outputs are registered.
type Hooks struct {
	// These hold names from [Client.RegisterResourceHook].
	BeforeCreate, AfterCreate, BeforeUpdate, AfterUpdate, BeforeDelete, AfterDelete []string
	// OnError holds names from [Client.RegisterErrorHook].
	OnError []string
}

type hooksMessage = pulumirpc.RegisterResourceRequest_ResourceHooksBinding

func readHooks(m *hooksMessage) Hooks {
	return Hooks{m.GetBeforeCreate(), m.GetAfterCreate(), m.GetBeforeUpdate(), m.GetAfterUpdate(), m.GetBeforeDelete(), m.GetAfterDelete(), m.GetOnError()}
}

// message returns nil if there are no hooks.
func (h Hooks) message() *hooksMessage {
	m := &hooksMessage{
		BeforeCreate: h.BeforeCreate, AfterCreate: h.AfterCreate, BeforeUpdate: h.BeforeUpdate, AfterUpdate: h.AfterUpdate,
		BeforeDelete: h.BeforeDelete, AfterDelete: h.AfterDelete, OnError: h.OnError,
	}
	if proto.Size(m) == 0 {
		return nil
	}
	return m
}

// HookOptions say how the engine treats a resource hook.
type HookOptions struct {
	// OnPreview runs the hook in previews too.
	OnPreview bool
	// IgnoreErrors makes the hook's error a warning. Otherwise it fails the deployment, and
	// the error of a hook that runs before an operation prevents that operation.
	IgnoreErrors bool
}

// HookArgs describes the operation for which a hook runs. Printing it shows no secret.
type HookArgs struct {
	URN resourceref.URN
	// ID is empty for a component, and for a resource that is not created yet.
	ID string
	// Each of these is null where it does not apply: OldInputs in a create, for example, or
	// NewOutputs before an update. They have their secrets and unknowns, and each output depends
	// on the resource. The engine keeps the dependencies of inputs to itself, so NewInputs has
	// them only if this client has registered or transformed the resource.
	NewInputs, OldInputs, NewOutputs, OldOutputs codec.Value
	// These are the options that a stack's state keeps. An older engine does not send them.
	NewOptions, OldOptions Options
}

// ErrorHookArgs describes an operation that a provider has failed.
type ErrorHookArgs struct {
	HookArgs
	// Operation is "create", "update" or "delete".
	Operation string
	// Errors has the message of each attempt so far, the newest first.
	Errors []string
}

// RegisterResourceHook gives a hook the name by which [Hooks] attach it to resources. The name
// must be unique in the deployment. The hook runs on a goroutine of its own, perhaps several at
// once, until the client is closed.
//
// State keeps the names of a resource's delete hooks, and the engine refuses to delete the resource
// without them. So go on registering a hook in the update that removes its resource, and destroy
// the stack with --run-program.
func (c *Client) RegisterResourceHook(ctx context.Context, name string, hook func(ctx context.Context, args HookArgs) error, o HookOptions) error {
	serve := func(ctx context.Context, serialized []byte) ([]byte, error) {
		var request pulumirpc.ResourceHookRequest
		if err := proto.Unmarshal(serialized, &request); err != nil {
			return nil, err
		}
		args, err := c.hookArgs(&request)
		if err == nil {
			err = hook(ctx, args)
		}
		return proto.Marshal(&pulumirpc.ResourceHookResponse{Error: hookError(err)})
	}
	return c.registerCallback(ctx, fmt.Sprintf("the hook %q", name), resourceHooks, serve, func(engine pulumirpc.ResourceMonitorClient, at *pulumirpc.Callback) error {
		c.hasHooks.Store(true)
		_, err := engine.RegisterResourceHook(ctx, &pulumirpc.RegisterResourceHookRequest{Name: name, Callback: at, OnDryRun: o.OnPreview, IgnoreErrors: o.IgnoreErrors})
		return err
	})
}

// RegisterErrorHook is [Client.RegisterResourceHook] for a hook that runs when a provider fails
// to create, update or delete a resource. If any of the resource's error hooks says so, the engine
// tries again, up to 100 times in all.
func (c *Client) RegisterErrorHook(ctx context.Context, name string, hook func(ctx context.Context, args ErrorHookArgs) (retry bool, err error)) error {
	serve := func(ctx context.Context, serialized []byte) ([]byte, error) {
		var request pulumirpc.ErrorHookRequest
		if err := proto.Unmarshal(serialized, &request); err != nil {
			return nil, err
		}
		var retry bool
		args, err := c.hookArgs(convert.Message(&pulumirpc.ResourceHookRequest{}, &request))
		if err == nil {
			retry, err = hook(ctx, ErrorHookArgs{args, request.GetFailedOperation(), request.GetErrors()})
		}
		return proto.Marshal(&pulumirpc.ErrorHookResponse{Retry: retry, Error: hookError(err)})
	}
	return c.registerCallback(ctx, fmt.Sprintf("the error hook %q", name), errorHooks, serve, func(engine pulumirpc.ResourceMonitorClient, at *pulumirpc.Callback) error {
		c.hasHooks.Store(true)
		_, err := engine.RegisterErrorHook(ctx, &pulumirpc.RegisterErrorHookRequest{Name: name, Callback: at})
		return err
	})
}

// hookError never returns an empty text for an error, since the engine takes that for success.
func hookError(err error) string {
	if err == nil {
		return ""
	}
	return cmp.Or(err.Error(), "the hook returned an error with no message")
}

func (c *Client) hookArgs(request *pulumirpc.ResourceHookRequest) (HookArgs, error) {
	args := HookArgs{URN: resourceref.URN(request.GetUrn())}
	if request.GetId() != sig.Unknown {
		args.ID = request.GetId()
	}
	var faults []error
	read := func(sent *structpb.Struct, mark func(key string, property codec.Value) codec.Value) codec.Value {
		if sent == nil {
			return codec.Value{}
		}
		bag, err := codec.Decode[codec.Value](sent, c.opts...)
		if err == nil {
			bag, err = c.mapProperties(bag, mark)
		}
		faults = append(faults, err)
		return bag
	}
	options := func(sent *pulumirpc.ResourceOptions) Options {
		o, err := ReadOptions(convert.Message(&pulumirpc.TransformResourceOptions{}, sent))
		o.Parent, faults = resourceref.URN(sent.GetParent()), append(faults, err)
		return o
	}
	args.NewOptions, args.OldOptions = options(request.GetNewOptions()), options(request.GetOldOptions())
	args.NewInputs = read(request.GetNewInputs(), c.addListed(c.resources.notesOn(args.URN).inputDependencies))
	args.OldInputs = read(request.GetOldInputs(), c.addListed(nil))
	args.NewOutputs = read(request.GetNewOutputs(), markOutput(args.URN, args.NewInputs, args.NewOptions))
	args.OldOutputs = read(request.GetOldOutputs(), markOutput(args.URN, args.OldInputs, args.OldOptions))
	return args, errors.Join(faults...)
}

// markOutput gives an output the marks that a program would see on it. The engine makes outputs
// secret for their input or for AdditionalSecretOutputs only after the hooks have run.
func markOutput(urn resourceref.URN, inputs codec.Value, o Options) func(key string, output codec.Value) codec.Value {
	return func(key string, output codec.Value) codec.Value {
		if input, _ := inputs.Field(key); input.IsSecret() || slices.Contains(o.AdditionalSecretOutputs, key) {
			output = output.WithSecret()
		}
		return output.WithDependencies(urn)
	}
}

// WaitForShutdown tells the engine that the program has succeeded and registers nothing more. It
// returns when the engine has deleted the resources that the program did not register, so that
// the client is still there for their hooks. [Client.RunStack] calls it for a program with hooks.
//
// Never call it after a failure, or in a component: the engine would delete what is not registered yet.
func (c *Client) WaitForShutdown(ctx context.Context) error {
	if !c.isProgram {
		return errors.New("only a program can wait for shutdown, not a component or a method")
	}
	_, err := pulumirpc.NewResourceMonitorClient(c.conn).SignalAndWaitForShutdown(ctx, &emptypb.Empty{})
	// An engine that lacks the call has no hooks to wait for.
	if err != nil && status.Code(err) != codes.Unimplemented {
		return failed(ctx, "waiting for the engine to finish", err)
	}
	return nil
}
