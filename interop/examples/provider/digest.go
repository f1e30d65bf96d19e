package main

import (
	"context"
	"crypto/sha256"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
)

type digestArgs struct {
	Text codec.Output[string] `pulumi:"text,required"`
}

type digestResult struct {
	Digest codec.Output[string] `pulumi:"digest"`
}

// Invoke serves demo:index:digest, whose result is secret if its argument is.
func (p *provider) Invoke(_ context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	if req.GetTok() != "demo:index:digest" {
		return nil, fmt.Errorf("no function is named %q", req.GetTok())
	}
	args, err := codec.Decode[digestArgs](req.GetArgs())
	if err != nil {
		return &pulumirpc.InvokeResponse{Failures: failures(err)}, nil
	}
	digest := codec.Apply(args.Text, func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) })
	result, err := p.encode(digestResult{digest}, false)
	return &pulumirpc.InvokeResponse{Return: result}, err
}
