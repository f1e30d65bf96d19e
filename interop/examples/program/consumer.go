package main

import (
	"context"
	"fmt"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/pulumi/monitor"
)

// consumer reads the producer's stack, into a struct and as a whole.
func consumer(ctx context.Context, c *monitor.Client) (any, error) {
	var settings struct {
		Producer string `pulumi:"producer"`
	}
	if err := config.Into(c.Deployment().Config, c.Deployment().Project, &settings); err != nil {
		return nil, err
	}
	reference, err := c.StackReference(ctx, settings.Producer, settings.Producer, monitor.Options{})
	if err != nil {
		return nil, err
	}
	var upstream struct {
		Host codec.Output[string]   `pulumi:"host,required"`
		Keys codec.Output[[]string] `pulumi:"keys"`
	}
	if err := reference.Into(&upstream); err != nil {
		return nil, err
	}
	return map[string]any{
		"console":  codec.Apply(upstream.Host, func(host string) string { return "https://" + host }),
		"keyring":  codec.Apply(upstream.Keys, func(keys []string) string { return fmt.Sprint(keys) }),
		"upstream": reference.Outputs(),
	}, nil
}
