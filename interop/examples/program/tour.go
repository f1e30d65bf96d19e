package main

import (
	"context"
	"errors"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

type tourSettings struct {
	Password secret.Value[string] `pulumi:"password"`
	Zone     codec.Output[string] `pulumi:"zone"`
	Port     codec.Output[int]    `pulumi:"port"`
	Ignore   []string             `pulumi:"ignore"`
	// Upstream names a stack whose outputs are exported again.
	Upstream string `pulumi:"upstream,optional"`
}

// tour makes each kind of call once. Beside each result it exports what that depends on.
func tour(ctx context.Context, c *monitor.Client) (any, error) {
	t := tourist{Client: c, results: map[string]any{}}
	if err := config.Into(c.Deployment().Config, c.Deployment().Project, &t.tourSettings); err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{t.transform, t.resources, t.component, t.functions, t.reads, t.waiting} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	results, err := codec.ValueOf(t.results)
	dependencies := map[string][]resourceref.URN{}
	for name, result := range results.Entries() {
		dependencies[name] = append([]resourceref.URN{}, result.AllDependencies()...)
	}
	return map[string]any{"results": results, "dependencies": dependencies}, err
}

type tourist struct {
	*monitor.Client
	tourSettings
	main    database
	cluster monitor.Resource
	results map[string]any
}

// transform labels every database, also the one inside the remote component.
func (t *tourist) transform(ctx context.Context) error {
	return t.RegisterStackTransform(ctx, func(_ context.Context, r *monitor.Draft) (err error) {
		if r.Type == databaseType {
			r.Inputs, err = r.Inputs.Set(codec.Path{}.Key("settings").Key("team"), codec.String("data"))
		}
		return err
	})
}

func (t *tourist) resources(ctx context.Context) error {
	other, err := t.RegisterResource(ctx, monitor.Custom, "pulumi:providers:demo", "other", map[string]any{"domain": "test"}, monitor.Options{})
	if err != nil {
		return err
	}
	group, err := t.RegisterResource(ctx, monitor.Component, "tour:index:Group", "group", nil, monitor.Options{})
	if err != nil {
		return err
	}
	args := databaseArgs{Password: t.Password, Port: t.Port, Zone: t.Zone, Schema: asset.FromText("hello")}
	if t.main, err = newDatabase(ctx, t.Client, "main", args, monitor.Options{Parent: group.URN, IgnoreChanges: t.Ignore}); err != nil {
		return err
	}
	args = databaseArgs{Password: t.Password, Port: t.main.Port, Primary: &t.main.Ref, Settings: map[string]any{"follow": t.main.Host, "key": secret.New("k")}}
	copied, err := newDatabase(ctx, t.Client, "copy", args, monitor.Options{
		Provider: other.Ref, DependsOn: []resourceref.URN{group.URN}, AdditionalSecretOutputs: []string{"host"},
	})
	t.results["main"], t.results["copy"] = t.main, copied
	return errors.Join(err, t.RegisterResourceOutputs(ctx, group.URN, map[string]any{"host": t.main.Host}))
}

func (t *tourist) component(ctx context.Context) error {
	cluster, err := t.RegisterResource(ctx, monitor.Remote, "demo:index:Cluster", "cluster", map[string]any{"password": t.main.URL, "port": t.main.Port}, monitor.Options{})
	if err != nil {
		return err
	}
	var state struct {
		Host codec.Output[string] `pulumi:"host"`
		Port codec.Output[int]    `pulumi:"port"`
	}
	var login codec.Value
	err = errors.Join(cluster.Into(&state), t.Call(ctx, "demo:index:Cluster/login", cluster.Ref, map[string]any{"user": t.main.Zone.WithSecret()}, &login, monitor.Options{}))
	t.cluster, t.results["cluster"], t.results["login"] = cluster, state, login
	return err
}

func (t *tourist) functions(ctx context.Context) error {
	now, nowErr := digest(ctx, t.Client, t.Password)
	later, laterErr := digest(ctx, t.Client, t.main.Host)
	var settings codec.Value
	err := t.Invoke(ctx, "demo:index:getSettings", nil, &settings, monitor.Options{})
	t.results["digestNow"], t.results["digestLater"], t.results["settings"] = now, later, settings
	return errors.Join(nowErr, laterErr, err)
}

func (t *tourist) reads(ctx context.Context) error {
	var read, rebuilt database
	found, err := t.ReadResource(ctx, databaseType, "found", codec.KnownOutput("db-found"), databaseArgs{Password: t.Password, Port: t.Port}, monitor.Options{})
	if err != nil {
		return err
	}
	main, err := t.GetResource(ctx, t.main.Ref)
	if err != nil {
		return err
	}
	err = errors.Join(found.Into(&read), main.Into(&rebuilt))
	t.results["found"], t.results["rebuilt"] = read, rebuilt
	if err != nil || t.Upstream == "" {
		return err
	}
	upstream, err := t.StackReference(ctx, "upstream", t.Upstream, monitor.Options{})
	t.results["upstream"] = upstream.Outputs()
	return err
}

// waiting makes the calls that a first preview cannot answer, because they need the main
// database to exist.
func (t *tourist) waiting(ctx context.Context) error {
	late, err := t.RegisterResource(ctx, monitor.Custom, "pulumi:providers:demo", "late", map[string]any{"domain": "example", "account": t.main.Host}, monitor.Options{})
	if err != nil {
		return err
	}
	args, under := databaseArgs{Password: t.Password, Port: t.Port}, monitor.Options{Provider: late.Ref}
	if t.results["lateDatabase"], err = newDatabase(ctx, t.Client, "under-late", args, under); err != nil {
		return err
	}
	cluster, err := t.RegisterResource(ctx, monitor.Remote, "demo:index:Cluster", "late-cluster", map[string]any{"password": t.Password, "port": t.Port}, under)
	if err != nil {
		return err
	}
	resources := map[string]monitor.Resource{"lateCluster": cluster}
	for name, o := range map[string]monitor.Options{"lateRead": under, "readAfter": {DependsOn: []resourceref.URN{t.main.Ref.URN}}} {
		if resources[name], err = t.ReadResource(ctx, databaseType, name, codec.KnownOutput("db-"+name), args, o); err != nil {
			return err
		}
	}
	for name, r := range resources {
		var outputs database
		if err := r.Into(&outputs); err != nil {
			return err
		}
		t.results[name] = outputs
	}
	var after digestResult
	err = t.Invoke(ctx, "demo:index:digest", map[string]any{"text": "t"}, &after, monitor.Options{DependsOn: []resourceref.URN{t.cluster.URN}})
	t.results["digestAfter"] = after
	return err
}
