package main

import (
	"context"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// This file is what an SDK would generate from the provider's schema.

type databaseArgs struct {
	Password secret.Value[string] `pulumi:"password"`
	Port     codec.Output[int]    `pulumi:"port"`
	Zone     codec.Output[string] `pulumi:"zone"`
	Schema   *asset.Asset         `pulumi:"schema"`
	Primary  *resourceref.Ref     `pulumi:"primary"`
	Settings map[string]any       `pulumi:"settings"`
}

type database struct {
	Ref  resourceref.Ref
	Host codec.Output[string] `pulumi:"host"`
	Port codec.Output[int]    `pulumi:"port"`
	Zone codec.Output[string] `pulumi:"zone"`
	URL  codec.Output[string] `pulumi:"url"`
}

const databaseType = "demo:index:Database"

func newDatabase(ctx context.Context, c *monitor.Client, name string, args databaseArgs, o monitor.Options) (db database, err error) {
	r, err := c.RegisterResource(ctx, monitor.Custom, databaseType, name, args, o)
	if err == nil {
		db.Ref, err = r.Ref, r.Into(&db)
	}
	return db, err
}

type digestResult struct {
	Digest codec.Output[string] `pulumi:"digest"`
}

func digest(ctx context.Context, c *monitor.Client, text any) (result digestResult, err error) {
	err = c.Invoke(ctx, "demo:index:digest", map[string]any{"text": text}, &result, monitor.Options{})
	return result, err
}
