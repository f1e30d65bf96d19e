package main

import (
	"context"
	"math"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// nestedSecret is a secret inside a secret, as a Node program may send one. Secrets
// made in Go merge into one, but a decoded value is passed on as it came.
const nestedSecret = `{"` + sig.Key + `":"` + sig.Secret + `","value":[{"` + sig.Key + `":"` + sig.Secret + `","value":"inner"}]}`

// producer makes two databases, and exports a value of every kind.
func producer(ctx context.Context, c *monitor.Client) (any, error) {
	var settings struct {
		Password secret.Value[string] `pulumi:"password"`
	}
	d := c.Deployment()
	if err := config.Into(d.Config, d.Project, &settings); err != nil {
		return nil, err
	}
	password, schema := settings.Password, asset.FromText("hello")
	primary, err := newDatabase(ctx, c, "primary", databaseArgs{Password: password, Schema: schema}, monitor.Options{})
	if err != nil {
		return nil, err
	}
	replica, err := newDatabase(ctx, c, "replica", databaseArgs{
		Password: password,
		Primary:  &primary.Ref,
		// The host brings its dependency along, and is unknown in the first preview.
		Settings: map[string]any{"follow": primary.Host, "lag": math.NaN(), "magic": "\xff\xfe", "token": secret.New("t0ken")},
	}, monitor.Options{})
	if err != nil {
		return nil, err
	}
	hashed, err := digest(ctx, c, password)
	if err != nil {
		return nil, err
	}
	nested, err := pvjson.Decode([]byte(nestedSecret), pvjson.RPC)
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"nested":  nested,
		"host":    primary.Host,
		"port":    primary.Port,
		"url":     primary.URL,
		"digest":  hashed.Digest,
		"replica": replica.Ref,
		"stack":   resourceref.Ref{URN: c.Root()},
		"login":   map[string]any{"user": "admin", "password": password},
		"keys":    secret.New([]secret.Value[string]{secret.New("key-one"), secret.New("key-two")}),
		"plain":   []any{nil, true, 0.1, "é", []any{}, map[string]any{}},
		"nothing": codec.NullOutput[string](),
		"limits":  []float64{math.NaN(), math.Inf(1), math.Inf(-1)},
		"magic":   "\xff\xfe",
		"schema":  schema,
		"blank":   asset.FromText(""),
		"backup":  asset.ArchiveOf(map[string]asset.Member{"a.txt": schema}),
	}, nil
}
