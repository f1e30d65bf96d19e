package monitor_test

import (
	"context"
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
