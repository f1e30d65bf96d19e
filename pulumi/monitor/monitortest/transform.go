package monitortest

import (
	"cmp"
	"context"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/resourceref"
)

func (s server) RegisterStackTransform(_ context.Context, callback *pulumirpc.Callback) (*emptypb.Empty, error) {
	s.addTransforms("", callback)
	return &emptypb.Empty{}, nil
}

func (m *Monitor) addTransforms(urn resourceref.URN, callbacks ...*pulumirpc.Callback) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.transforms[urn] = append(m.transforms[urn], callbacks...)
}

// transformsFor returns a resource's own transforms, then its ancestors', then the stack's.
func (m *Monitor) transformsFor(request *pulumirpc.RegisterResourceRequest) (all []*pulumirpc.Callback) {
	m.mu.Lock()
	defer m.mu.Unlock()
	all = append(all, request.GetTransforms()...)
	for at, found := m.byURN[resourceref.URN(request.GetParent())]; found; at, found = m.byURN[m.resources[at].Options.Parent] {
		all = append(all, m.transforms[m.resources[at].URN]...)
	}
	return append(all, m.transforms[""]...)
}

func (m *Monitor) transform(
	ctx context.Context, request *pulumirpc.RegisterResourceRequest, options *pulumirpc.TransformResourceOptions,
) (*structpb.Struct, *pulumirpc.TransformResourceOptions, error) {
	draft := &pulumirpc.TransformRequest{
		Type: request.GetType(), Name: request.GetName(), Custom: request.GetCustom(), Parent: request.GetParent(),
		Properties: request.GetObject(), Options: options,
	}
	for _, callback := range m.transformsFor(request) {
		var response pulumirpc.TransformResponse
		if err := callBack(ctx, callback, draft, &response); err != nil {
			return nil, nil, fmt.Errorf("a transform of %q: %w", request.GetName(), err)
		}
		// What a transform leaves out is unchanged.
		draft.Properties, draft.Options = cmp.Or(response.GetProperties(), draft.GetProperties()), cmp.Or(response.GetOptions(), draft.GetOptions())
	}
	return draft.GetProperties(), draft.GetOptions(), nil
}

func callBack(ctx context.Context, callback *pulumirpc.Callback, request, response proto.Message) error {
	serialized, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	conn, err := loopback.Dial(callback.GetTarget())
	if err != nil {
		return err
	}
	defer conn.Close()
	answer, err := pulumirpc.NewCallbacksClient(conn).Invoke(ctx, &pulumirpc.CallbackInvokeRequest{Token: callback.GetToken(), Request: serialized})
	if err != nil {
		return err
	}
	return proto.Unmarshal(answer.GetResponse(), response)
}
