package main

import (
	"context"
	"errors"
	"strings"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// clusterArgs are the inputs of the component demo:index:Cluster. They are Outputs, so
// that each passes on what it depends on.
type clusterArgs struct {
	Password codec.Output[string] `pulumi:"password,required,secret"`
	Port     codec.Output[uint16] `pulumi:"port"`
}

type clusterState struct {
	Host codec.Output[string] `pulumi:"host"`
	Port codec.Output[uint16] `pulumi:"port"`
}

func (*provider) Construct(ctx context.Context, req *pulumirpc.ConstructRequest) (*pulumirpc.ConstructResponse, error) {
	return monitor.Construct(ctx, req, func(ctx context.Context, c *monitor.Client, self monitor.Resource, args clusterArgs) (state clusterState, err error) {
		node, err := c.RegisterResource(ctx, monitor.Custom, "demo:index:Database", self.URN.Name()+"-node", args, monitor.Options{})
		if err == nil {
			err = node.Into(&state)
		}
		return state, err
	})
}

type loginArgs struct {
	Self resourceref.Ref      `pulumi:"__self__"`
	User codec.Output[string] `pulumi:"user,required"`
}

type loginResult struct {
	Login codec.Output[string] `pulumi:"login"`
}

// Call serves the one method, demo:index:Cluster/login.
func (*provider) Call(ctx context.Context, req *pulumirpc.CallRequest) (*pulumirpc.CallResponse, error) {
	return monitor.ServeCall(ctx, req, func(ctx context.Context, c *monitor.Client, args loginArgs) (result loginResult, err error) {
		var state clusterState
		cluster, err := c.GetResource(ctx, args.Self)
		if err == nil {
			err = cluster.Into(&state)
		}
		if err != nil {
			return result, err
		}
		result.Login, err = sdk.Apply([]codec.Output[string]{args.User, state.Host}, login)
		return result, err
	})
}

func login(userAndHost []codec.Output[string]) (string, error) {
	user, _ := userAndHost[0].Reveal()
	host, _ := userAndHost[1].Reveal()
	if strings.Contains(user, "@") {
		return "", errors.New("a user's name cannot hold an @")
	}
	return user + "@" + host, nil
}
