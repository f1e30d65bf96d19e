package main

import (
	"context"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/secret"
)

// settings is the provider's config. From a stack's config each comes as a string.
type settings struct {
	Domain  string                          `pulumi:"domain"           provider:"replaceOnChanges"`
	Retries int                             `pulumi:"retries,optional"`
	Debug   bool                            `pulumi:"debug,optional"`
	Account string                          `pulumi:"account,optional"`
	Logins  secret.Value[map[string]string] `pulumi:"logins,optional"`
	Folder  service                         `pulumi:"folder,omitzero"  description:"Where the databases are kept."`
}

var defaultSettings = settings{Domain: "example"}

func (*provider) CheckConfig(_ context.Context, req *pulumirpc.CheckRequest) (*pulumirpc.CheckResponse, error) {
	// Without this, a new default for the domain would replace every database.
	keep := sdk.KeepDefaults(req.GetOlds())
	return checkResponse(sdk.Check(req.GetNews(), defaultSettings, keep, codec.JSONStrings(), codec.RefuseExtraKeys()))
}

func (*provider) DiffConfig(_ context.Context, req *pulumirpc.DiffRequest) (*pulumirpc.DiffResponse, error) {
	return diffResponse(sdk.Diff[settings](req.GetOldInputs(), req.GetNews(), req.GetIgnoreChanges(), codec.JSONStrings()))
}
