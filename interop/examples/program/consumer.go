package main

import (
	"context"
	"fmt"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/secret"
)

// consumer reads the producer's stack, into a struct and as a whole.
func consumer(ctx context.Context, d *deployment) (any, error) {
	reference, err := d.readStack(ctx, d.config["consumer:producer"])
	if err != nil {
		return nil, err
	}
	var upstream struct {
		Host codec.Output[string]   `pulumi:"host,required"`
		Keys secret.Value[[]string] `pulumi:"keys"`
	}
	if err := reference.Into(&upstream); err != nil {
		return nil, err
	}
	return map[string]any{
		"console":  codec.Apply(upstream.Host, func(host string) string { return "https://" + host }),
		"keyring":  secret.New(fmt.Sprint(upstream.Keys.Reveal())),
		"upstream": reference.Outputs(),
	}, nil
}
