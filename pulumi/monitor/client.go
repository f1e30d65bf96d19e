// Package monitor is a client of the Pulumi engine's resource monitor, for people who
// build SDKs, remote components and tools. To write an ordinary program, use Pulumi's SDK.
//
// It is synchronous: each method makes one call and returns when the engine has answered.
// For parallel work, call it from several goroutines. There are no futures, no generated
// resource classes and no global state. Arguments and results are the caller's structs or
// codec.Values, and secrets, unknowns and dependencies travel in them as marks, so fields
// that may have those should be a codec.Output.
//
// A program calls [Connect] and then [Client.RunStack]. A provider serves a remote
// component with [Construct], and its methods with [ServeCall]. Package monitortest is a
// mock of the engine for unit tests.
package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/internal/loopback"
	"github.com/pvwire/pvwire/resourceref"
)

// Deployment describes the preview or update that a [Client] takes part in.
type Deployment struct {
	Organization, Project, Stack string
	Preview                      bool
	// Config has the stack's settings with their secrets marked. Read it with config.Into.
	Config codec.Value
	// Features is what the engine accepts.
	Features sdk.Features
}

// Client is a connection to the resource monitor. It is safe for concurrent use.
type Client struct {
	conn       *grpc.ClientConn
	deployment Deployment
	opts       []codec.Option
	resources  resourceTree
	packages   packageRefs
	// isProgram is false for the client of a remote component or of a method.
	isProgram bool
	// These say which kinds of callback the client has registered.
	hasHooks, hasTransforms, hasInvokeTransforms atomic.Bool

	mu        sync.Mutex
	callbacks *callbackServer
	closed    bool
}

// Request is one of the messages with which the engine starts a program, a component or
// a method.
type Request interface {
	*pulumirpc.RunRequest | *pulumirpc.ConstructRequest | *pulumirpc.CallRequest
	GetOrganization() string
	GetProject() string
	GetStack() string
	GetDryRun() bool
	GetConfig() map[string]string
	GetConfigSecretKeys() []string
}

// Connect connects to the monitor that a request names, and learns what it accepts. The
// options apply to every value that the client encodes or decodes. Close it when done.
func Connect[R Request](ctx context.Context, request R, opts ...codec.Option) (*Client, error) {
	var address string
	_, isProgram := any(request).(*pulumirpc.RunRequest)
	_, isCall := any(request).(*pulumirpc.CallRequest)
	switch request := any(request).(type) {
	case interface{ GetMonitorAddress() string }:
		address = request.GetMonitorAddress()
	case interface{ GetMonitorEndpoint() string }:
		address = request.GetMonitorEndpoint()
	}
	if address == "" {
		return nil, errors.New("the request names no resource monitor")
	}
	conn, err := loopback.Dial(address)
	if err != nil {
		return nil, fmt.Errorf("connecting to the resource monitor: %w", err)
	}
	features, info, err := negotiate(ctx, pulumirpc.NewResourceMonitorClient(conn))
	if err != nil {
		return nil, errors.Join(failed(ctx, "asking the resource monitor what it accepts", err), conn.Close())
	}
	secretKeys := slices.Concat(request.GetConfigSecretKeys(), info.GetConfigSecretKeys())
	// The engine never says in a CallRequest which settings are secret. If it is too old to
	// say so otherwise, any of them may be.
	if isCall && info == nil {
		secretKeys = slices.Collect(maps.Keys(request.GetConfig()))
	}
	settings, err := config.FromRun(request.GetConfig(), secretKeys)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the stack's config: %w", err), conn.Close())
	}
	return &Client{conn: conn, opts: slices.Clone(opts), isProgram: isProgram, deployment: Deployment{
		Organization: cmp.Or(request.GetOrganization(), info.GetOrganization()), Project: request.GetProject(), Stack: request.GetStack(),
		Preview: request.GetDryRun(), Config: settings, Features: features,
	}}, nil
}

// negotiate returns no info for an older engine, which answers feature by feature.
func negotiate(ctx context.Context, monitor pulumirpc.ResourceMonitorClient) (sdk.Features, *pulumirpc.DeploymentInfo, error) {
	info, err := monitor.GetDeploymentInfo(ctx, &emptypb.Empty{})
	if status.Code(err) != codes.Unimplemented {
		return sdk.FromDeploymentInfo(info.GetSupportedFeatures()), info, err
	}
	features, err := sdk.FromSupportsFeature(func(id string) (bool, error) {
		resp, err := monitor.SupportsFeature(ctx, &pulumirpc.SupportsFeatureRequest{Id: id})
		return resp.GetHasSupport(), err
	})
	return features, nil, err
}

// Deployment returns what the engine has said of this preview or update.
func (c *Client) Deployment() Deployment { return c.deployment }

// Root returns the parent of the resources that name none: the stack in [Client.RunStack], and
// the component in [Construct]. Elsewhere it is empty.
func (c *Client) Root() resourceref.URN { return c.resources.inherit(Options{}, "").Parent }

// Close ends the connection, any call that is under way, and the client's hooks and transforms.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	if c.closed = true; c.callbacks != nil {
		c.callbacks.server.Stop()
	}
	return c.conn.Close()
}

func (c *Client) supports(feature pulumirpc.ResourceMonitorFeature) bool {
	return c.deployment.Features.Has(sdk.Feature(feature))
}

// The features of the engine that the client asks about.
const (
	aliasSpecs         = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_ALIAS_SPECS
	deletedWith        = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_DELETED_WITH
	replaceWith        = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_REPLACE_WITH
	replacementTrigger = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_REPLACEMENT_TRIGGER
	transforms         = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_TRANSFORMS
	invokeTransforms   = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_INVOKE_TRANSFORMS
	resourceHooks      = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_RESOURCE_HOOKS
	errorHooks         = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_ERROR_HOOKS
	parameterization   = pulumirpc.ResourceMonitorFeature_RESOURCE_MONITOR_FEATURE_PARAMETERIZATION
)
