package monitor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/resourceref"
)

// Draft is a resource that is about to be registered, as a transform sees it.
type Draft struct {
	Type resourceref.Type
	Name string
	// Custom is false for a component.
	Custom bool
	// A transform may change Inputs and Options, but not the parent.
	Inputs  codec.Value
	Options Options
}

// RegisterStackTransform has the engine pass each resource that is registered from now on
// to transform, the children of remote components too. It runs on a goroutine of its own,
// perhaps several at once, until the client is closed. Its error fails the registration.
func (c *Client) RegisterStackTransform(ctx context.Context, transform func(ctx context.Context, resource *Draft) error) error {
	if !c.supports(pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_TRANSFORMS) {
		return tooOld("transforms")
	}
	callbacks, err := c.callbackServer()
	if err == nil {
		callback := callbacks.add(func(ctx context.Context, request []byte) ([]byte, error) { return c.transform(ctx, request, transform) })
		_, err = pulumirpc.NewResourceMonitorClient(c.conn).RegisterStackTransform(ctx, callback)
	}
	if err != nil {
		return failed(ctx, "registering a stack transform", err)
	}
	return nil
}

func (c *Client) transform(ctx context.Context, serialized []byte, transform func(context.Context, *Draft) error) ([]byte, error) {
	var request pulumirpc.TransformRequest
	given := withBag{message: &request, field: "properties"}
	if err := given.unmarshal(serialized, c.opts); err != nil {
		return nil, err
	}
	options, err := ReadOptions(request.GetOptions())
	if err != nil {
		return nil, err
	}
	options.Parent = resourceref.URN(request.GetParent())
	draft := Draft{resourceref.Type(request.GetType()), request.GetName(), request.GetCustom(), given.bag, options}
	if err := transform(ctx, &draft); err != nil {
		return nil, err
	}
	if string(draft.Type) != request.GetType() || draft.Name != request.GetName() || draft.Custom != request.GetCustom() || draft.Options.Parent != options.Parent {
		return nil, fmt.Errorf("%w: a transform cannot change a resource's type, name, kind or parent", ErrOption)
	}
	if err := c.checkSupport(draft.Options); err != nil {
		return nil, err
	}
	draft.Options.forwarded = options.forwarded
	var response pulumirpc.TransformResponse
	if response.Options, err = draft.Options.message(); err != nil {
		return nil, err
	}
	return (&withBag{&response, "properties", draft.Inputs}).marshal(c.opts)
}

type callback func(ctx context.Context, request []byte) (response []byte, err error)

// callbackServer is where the engine calls back into the program.
type callbackServer struct {
	pulumirpc.UnimplementedCallbacksServer
	server  *grpc.Server
	address string

	mu      sync.Mutex
	byToken map[string]callback
}

func (c *Client) callbackServer() (*callbackServer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return nil, errors.New("the client is closed")
	case c.callbacks != nil:
		return c.callbacks, nil
	}
	s := &callbackServer{byToken: map[string]callback{}}
	var err error
	s.server, err = loopback.Serve(func(server *grpc.Server, address string) {
		s.address = address
		pulumirpc.RegisterCallbacksServer(server, s)
	})
	if err != nil {
		return nil, err
	}
	c.callbacks = s
	return s, nil
}

func (s *callbackServer) add(f callback) *pulumirpc.Callback {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Any process on the machine can reach the port, so the token must not be guessable.
	token := rand.Text()
	s.byToken[token] = f
	return &pulumirpc.Callback{Target: s.address, Token: token, AcceptsByteString: true}
}

func (s *callbackServer) Invoke(ctx context.Context, request *pulumirpc.CallbackInvokeRequest) (*pulumirpc.CallbackInvokeResponse, error) {
	s.mu.Lock()
	f := s.byToken[request.GetToken()]
	s.mu.Unlock()
	if f == nil {
		return nil, errors.New("no callback has that token")
	}
	response, err := f(ctx, request.GetRequest())
	return &pulumirpc.CallbackInvokeResponse{Response: response}, err
}
