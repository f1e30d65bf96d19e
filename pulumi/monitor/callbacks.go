package monitor

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"

	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/resourceref"
)

// registerCallback starts to serve f, and has announce tell the engine where.
func (c *Client) registerCallback(
	ctx context.Context, what string, feature pulumirpc.ResourceMonitorFeature, f callback,
	announce func(pulumirpc.ResourceMonitorClient, *pulumirpc.Callback) error,
) error {
	if !c.supports(feature) {
		return tooOld(what)
	}
	server, err := c.callbackServer()
	if err == nil {
		err = announce(pulumirpc.NewResourceMonitorClient(c.conn), server.add(f))
	}
	if err != nil {
		return failed(ctx, "registering "+what, err)
	}
	return nil
}

// prepareForCallbacks readies a registration for this client's hooks and transforms.
//
// The engine takes a transform's dependencies only for a resource that has a transform of its
// own. So while the client has stack transforms, each resource gets one that changes nothing.
func (c *Client) prepareForCallbacks(request *pulumirpc.RegisterResourceRequest, notes callbackNotes) error {
	if notes.isOwn = c.hasTransforms.Load(); !notes.isOwn && !c.hasHooks.Load() {
		return nil
	}
	urn := c.urnOf(request.GetParent(), request.GetType(), request.GetName())
	if notes.isOwn {
		server, err := c.callbackServer()
		if err != nil {
			return err
		}
		own := server.noChange
		if notes.kind == Remote {
			own = server.add(c.watchConstruction(urn))
		}
		request.Transforms = []*pulumirpc.Callback{own}
	}
	c.resources.note(urn, notes)
	return nil
}

// watchConstruction returns a remote component's own transform, which changes nothing. The engine
// calls it first for this client's registration, and again when the provider registers the component.
func (c *Client) watchConstruction(urn resourceref.URN) callback {
	var calls atomic.Int64
	return func(context.Context, []byte) ([]byte, error) {
		if calls.Add(1) == 2 {
			notes := c.resources.notesOn(urn)
			notes.isConstructing = true
			c.resources.note(urn, notes)
		}
		return nil, nil
	}
}

// urnOf returns the URN that the engine will give a resource. It is only a key for notes, so for
// a type that no URN can hold, any text that tells the resources apart will do.
func (c *Client) urnOf(parent, typ, name string) resourceref.URN {
	urn, err := resourceref.NewURN(c.deployment.Stack, c.deployment.Project, resourceref.URN(parent), resourceref.Type(typ), name)
	if err != nil {
		return resourceref.URN(parent + "\x00" + typ + "\x00" + name)
	}
	return urn
}

// closeAfterCallbacks closes the client of a component or a method. If the client has hooks or
// transforms, the engine goes on calling those, so it stays open until the monitor has gone.
func (c *Client) closeAfterCallbacks() {
	c.mu.Lock()
	hasCallbacks := c.callbacks != nil
	c.mu.Unlock()
	if !hasCallbacks {
		_ = c.Close() // The work is done, whatever becomes of the connection.
		return
	}
	go func() {
		defer c.Close()
		c.conn.WaitForStateChange(context.Background(), connectivity.Ready)
	}()
}

type callback func(ctx context.Context, request []byte) (response []byte, err error)

// callbackServer is where the engine calls back into the program.
type callbackServer struct {
	pulumirpc.UnimplementedCallbacksServer
	server  *grpc.Server
	address string
	// noChange is a transform that leaves a resource as it is.
	noChange *pulumirpc.Callback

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
	s.noChange = s.add(func(context.Context, []byte) ([]byte, error) { return nil, nil })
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
