package main

import (
	"context"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// This file is what an SDK would generate from the provider's schema.

type databaseArgs struct {
	Password secret.Value[string] `pulumi:"password"`
	Schema   *asset.Asset         `pulumi:"schema"`
	Primary  *resourceref.Ref     `pulumi:"primary"`
	Settings map[string]any       `pulumi:"settings"`
}

type database struct {
	Ref  resourceref.Ref
	Host codec.Output[string] `pulumi:"host"`
	Port codec.Output[int]    `pulumi:"port"`
	URL  codec.Output[string] `pulumi:"url"`
}

func newDatabase(ctx context.Context, d *deployment, name string, args databaseArgs) (database, error) {
	ref, outputs, err := d.register(ctx, "demo:index:Database", name, args, "host", "port", "url")
	if err != nil {
		return database{}, err
	}
	db := database{Ref: ref}
	err = outputs.Into(&db)
	return db, err
}

type digestResult struct {
	Digest codec.Output[string] `pulumi:"digest"`
}

func digest(ctx context.Context, d *deployment, text secret.Value[string]) (digestResult, error) {
	return invoke[digestResult](ctx, d, "demo:index:digest", map[string]any{"text": text})
}
