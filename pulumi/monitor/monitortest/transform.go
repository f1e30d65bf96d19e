package monitortest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

func (s server) RegisterStackTransform(_ context.Context, callback *pulumirpc.Callback) (*emptypb.Empty, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stackTransforms = append(s.stackTransforms, callback)
	return &emptypb.Empty{}, nil
}

func (s server) RegisterStackInvokeTransform(_ context.Context, callback *pulumirpc.Callback) (*emptypb.Empty, error) {
	if err := s.takeInvokeTurn(); err != nil {
		return nil, err
	}
	defer func() { <-s.invokeTurn }()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.invokeTransforms = append(s.invokeTransforms, callback)
	return &emptypb.Empty{}, nil
}

// invokePatience is how long one call's invoke transforms may keep another call waiting.
const invokePatience = 5 * time.Second

// takeInvokeTurn waits until no invoke transform is running, as the engine does. A transform that
// itself invokes would hang the engine. The mock can tell that only by how long the transform takes.
func (m *Monitor) takeInvokeTurn() error {
	for {
		turns := m.invokeTurns.Load()
		select {
		case m.invokeTurn <- struct{}{}:
			m.invokeTurns.Add(1)
			return nil
		case <-time.After(invokePatience):
			if m.invokeTurns.Load() == turns {
				return fmt.Errorf("an invoke transform has kept this call waiting for %v; if the transform made the call, the engine would wait for ever", invokePatience)
			}
		}
	}
}

// transformsFor sets a resource's own transforms, and returns them, then its ancestors', then the
// stack's. A remote component's own run again when its provider registers it.
func (m *Monitor) transformsFor(r *record, requested []*pulumirpc.Callback) []*pulumirpc.Callback {
	m.mu.Lock()
	defer m.mu.Unlock()
	r.transforms = requested
	if waiting, found := m.remoteTransforms[r.URN]; found {
		r.transforms = waiting
		delete(m.remoteTransforms, r.URN)
	} else if r.Kind == monitor.Remote && len(requested) > 0 {
		m.remoteTransforms[r.URN] = requested
	}
	all := slices.Clone(r.transforms)
	for ancestor := m.byURN[r.Options.Parent]; ancestor != nil; ancestor = m.byURN[ancestor.Options.Parent] {
		all = append(all, ancestor.transforms...)
	}
	return append(all, m.stackTransforms...)
}

func (m *Monitor) transform(
	ctx context.Context, r *record, callbacks []*pulumirpc.Callback, inputs codec.Value, options *pulumirpc.TransformResourceOptions,
) (_ codec.Value, _ *pulumirpc.TransformResourceOptions, err error) {
	for _, callback := range callbacks {
		request := &pulumirpc.TransformRequest{Type: string(r.Type), Name: r.Name, Custom: r.Kind == monitor.Custom, Parent: string(r.Options.Parent), Options: options}
		var response pulumirpc.TransformResponse
		if request.Properties, err = sdk.Encode(sdk.UpgradeToOutputs(inputs), sdk.FromMessages(callback)); err == nil {
			err = m.callBack(ctx, callback, request, &response)
		}
		// What a transform leaves out is unchanged.
		if options = cmp.Or(response.GetOptions(), options); err == nil && response.GetProperties() != nil {
			inputs, err = received(response.GetProperties())
		}
		if err != nil {
			return inputs, nil, fmt.Errorf("a transform of %q: %w", r.Name, err)
		}
	}
	return inputs, options, nil
}

func (m *Monitor) transformInvoke(
	ctx context.Context, token string, args codec.Value, options *pulumirpc.TransformInvokeOptions,
) (_ codec.Value, _ *pulumirpc.TransformInvokeOptions, err error) {
	if err := m.takeInvokeTurn(); err != nil {
		return args, nil, err
	}
	defer func() { <-m.invokeTurn }()
	m.mu.Lock()
	callbacks := m.invokeTransforms
	m.mu.Unlock()
	for _, callback := range callbacks {
		request := &pulumirpc.TransformInvokeRequest{Token: token, Options: options}
		var response pulumirpc.TransformInvokeResponse
		if request.Args, err = sdk.Encode(args, sdk.FromMessages(callback)); err == nil {
			err = m.callBack(ctx, callback, request, &response)
		}
		if options = cmp.Or(response.GetOptions(), options); err == nil && response.GetArgs() != nil {
			args, err = received(response.GetArgs())
		}
		if err != nil {
			return args, nil, fmt.Errorf("a transform of %s: %w", token, err)
		}
	}
	return args, options, nil
}

func (m *Monitor) callBack(ctx context.Context, callback *pulumirpc.Callback, request, response proto.Message) error {
	serialized, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	conn, err := m.connect(callback.GetTarget())
	if err != nil {
		return err
	}
	answer, err := pulumirpc.NewCallbacksClient(conn).Invoke(ctx, &pulumirpc.CallbackInvokeRequest{Token: callback.GetToken(), Request: serialized})
	if err != nil {
		return err
	}
	return proto.Unmarshal(answer.GetResponse(), response)
}
