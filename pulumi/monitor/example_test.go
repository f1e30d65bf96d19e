package monitor_test

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

func website(ctx context.Context, c *monitor.Client) (any, error) {
	bucket, err := c.RegisterResource(ctx, monitor.Custom, "aws:s3/bucket:Bucket", "site", map[string]any{"forceDestroy": true}, monitor.Options{})
	if err != nil {
		return nil, err
	}
	var outputs struct {
		Domain codec.Output[string] `pulumi:"bucketDomainName"`
	}
	if err := bucket.Into(&outputs); err != nil {
		return nil, err
	}
	return map[string]any{"domain": outputs.Domain}, nil
}

func run(ctx context.Context) error {
	request, err := monitor.FromEnvironment(os.Getenv)
	if err != nil {
		return err
	}
	c, err := monitor.Connect(ctx, request)
	if err != nil {
		return err
	}
	defer c.Close()
	return c.RunStack(ctx, website)
}

// A whole program, for pulumi up to start.
func Example() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// A database that is backed up before the engine deletes it.
func ExampleClient_RegisterResourceHook() {
	backUp := func(_ context.Context, args monitor.HookArgs) error {
		log.Println("backing up", args.ID)
		return nil
	}
	_ = func(ctx context.Context, c *monitor.Client) (any, error) {
		if err := c.RegisterResourceHook(ctx, "backup", backUp, monitor.HookOptions{}); err != nil {
			return nil, err
		}
		options := monitor.Options{Hooks: monitor.Hooks{BeforeDelete: []string{"backup"}}}
		database, err := c.RegisterResource(ctx, monitor.Custom, "cloud:index:Database", "orders", nil, options)
		return map[string]any{"id": database.IDOutput()}, err
	}
}

func addTeamTag(_ context.Context, r *monitor.Draft) error {
	if r.Type != "aws:s3/bucket:Bucket" {
		return nil
	}
	tagged, err := r.Inputs.Set(codec.Path{}.Key("tags").Key("team"), codec.String("data"))
	if errors.Is(err, codec.ErrUnknown) {
		return nil // A preview may not know the tags. The update will, and runs this again.
	}
	r.Inputs = tagged
	return err
}

// A tag on every bucket, those of remote components too.
func ExampleClient_RegisterStackTransform() {
	_ = func(ctx context.Context, c *monitor.Client) (any, error) {
		if err := c.RegisterStackTransform(ctx, addTeamTag); err != nil {
			return nil, err
		}
		return website(ctx, c)
	}
}

// A resource of a Terraform provider, which Pulumi's bridge serves. The parameter comes from
// the SDK that pulumi package add generates.
func ExamplePackage() {
	_ = func(ctx context.Context, c *monitor.Client, parameter []byte) (monitor.Resource, error) {
		random := &monitor.Package{
			Name: "terraform-provider", Version: "1.0.0",
			Parameterization: &monitor.Parameter{Name: "random", Version: "3.6.0", Value: parameter},
		}
		return c.RegisterResource(ctx, monitor.Custom, "random:index/pet:Pet", "pet", nil, monitor.Options{Package: random})
	}
}
