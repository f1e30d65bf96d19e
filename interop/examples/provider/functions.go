package main

import (
	"context"
	"crypto/sha256"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
)

func (p *provider) Invoke(_ context.Context, req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	switch req.GetTok() {
	case "demo:index:digest":
		return p.digest(req)
	case "demo:index:getSettings":
		result, err := sdk.Encode(p.settings, p.engine)
		return &pulumirpc.InvokeResponse{Return: result}, err
	}
	return nil, fmt.Errorf("no function is named %q", req.GetTok())
}

type digestArgs struct {
	Text codec.Output[string] `pulumi:"text,required"`
}

type digestResult struct {
	Digest codec.Output[string] `pulumi:"digest"`
}

// digest has a result that is secret if its argument is.
func (p *provider) digest(req *pulumirpc.InvokeRequest) (*pulumirpc.InvokeResponse, error) {
	checked, err := checkResponse(sdk.Check(req.GetArgs(), digestArgs{}))
	if err != nil || len(checked.GetFailures()) > 0 {
		return &pulumirpc.InvokeResponse{Failures: checked.GetFailures()}, err
	}
	args, err := codec.Decode[digestArgs](checked.GetInputs())
	if err != nil {
		return nil, err
	}
	digest := codec.Apply(args.Text, func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) })
	result, err := sdk.Encode(digestResult{digest}, p.engine)
	return &pulumirpc.InvokeResponse{Return: result}, err
}
