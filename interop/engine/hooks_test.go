package engine

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/secret"
)

// everyHook attaches the hooks of watchEverything.
var everyHook = monitor.Hooks{
	BeforeCreate: []string{"before"}, BeforeUpdate: []string{"before"}, BeforeDelete: []string{"before"},
	AfterCreate: []string{"after"}, AfterUpdate: []string{"after"}, AfterDelete: []string{"after"}, OnError: []string{"retry"},
}

// watchEverything registers hooks that record what they are given. Only "before" runs in previews.
func (s inProcess) watchEverything(ctx context.Context, c *monitor.Client) error {
	watch := func(name string) func(context.Context, monitor.HookArgs) error {
		return func(_ context.Context, a monitor.HookArgs) error {
			s.record("%s %s %q: %v > %v; %v > %v", name, a.URN.Name(), a.ID, a.OldInputs, a.NewInputs, a.OldOutputs, a.NewOutputs)
			return nil
		}
	}
	return errors.Join(
		c.RegisterResourceHook(ctx, "before", watch("before"), monitor.HookOptions{OnPreview: true}),
		c.RegisterResourceHook(ctx, "after", watch("after"), monitor.HookOptions{}),
		c.RegisterErrorHook(ctx, "retry", func(_ context.Context, a monitor.ErrorHookArgs) (bool, error) {
			s.record("retry %s %s %q", a.Operation, a.URN.Name(), a.Errors)
			return true, nil
		}))
}

// fails runs an update that must fail, and returns what the engine has printed.
func (s inProcess) fails(t *testing.T, project string) string {
	t.Helper()
	printed, err := s.engineCommand(t, project, s.withProgram("up", "--yes", "--skip-preview")...).CombinedOutput()
	require.Error(t, err, "%s", printed)
	return string(printed)
}

func TestHooksThroughAResourcesLife(t *testing.T) {
	s := newInProcess(t)
	s.newStack(t, "life")
	// The size 0 removes the resource.
	run := func(size int, args ...string) []string {
		s.use(stackProgram(func(ctx context.Context, c *monitor.Client) (any, error) {
			if err := s.watchEverything(ctx, c); err != nil || size == 0 {
				return nil, err
			}
			inputs := map[string]any{"key": secret.New("CANARY"), "size": size}
			_, err := c.RegisterResource(ctx, monitor.Custom, "red:index:Thing", "flaky", inputs, monitor.Options{Hooks: everyHook, AdditionalSecretOutputs: []string{"made"}})
			return nil, err
		}).whole)
		s.deploy(t, "life", args...)
		return s.takeEvents()
	}
	thirdTry := func(operation string) []string {
		try := "red " + operation + " flaky"
		return []string{try, "retry " + operation + ` flaky ["busy 1"]`, try, "retry " + operation + ` flaky ["busy 2" "busy 1"]`, try}
	}
	around := func(before, operation, after string) []string {
		return append(append([]string{"before flaky " + before}, thirdTry(operation)...), "after flaky "+after)
	}
	inputs := func(size int) string { return fmt.Sprintf(`{"key": [secret], "size": %d}`, size) }
	outputs := func(size int) string { return fmt.Sprintf(`{"key": [secret], "made": [secret], "size": %d}`, size) }
	up := []string{"up", "--yes", "--skip-preview"}

	created := `null > ` + inputs(1) + `; null > `
	assert.Equal(t, []string{`before flaky "": ` + created + `null`}, run(1, "preview"))
	assert.Equal(t, around(`"": `+created+`null`, "create", `"flaky-id": `+created+outputs(1)), run(1, up...))

	updated := `"flaky-id": ` + inputs(1) + ` > ` + inputs(2) + `; ` + outputs(1) + ` > `
	assert.Equal(t, around(updated+`null`, "update", updated+outputs(2)), run(2, up...))

	// A program that fails must not say that it is complete, or the engine would delete the resource.
	s.use(stackProgram(func(ctx context.Context, c *monitor.Client) (any, error) {
		return nil, errors.Join(s.watchEverything(ctx, c), errors.New("the program gives up"))
	}).whole)
	assert.Contains(t, s.fails(t, "life"), "the program gives up")
	assert.Empty(t, s.takeEvents())

	// The engine deletes when the program has ended, so these hooks need the wait for shutdown.
	deleted := `"flaky-id": ` + inputs(2) + ` > null; ` + outputs(2) + ` > null`
	assert.Equal(t, around(deleted, "delete", deleted), run(0, up...))
}

func TestAComponentsHooksOutliveItsConstruct(t *testing.T) {
	s := newInProcess(t)
	s.newStack(t, "outlive")
	s.component = func(ctx context.Context, c *monitor.Client, _ monitor.Resource, _ map[string]codec.Value) (any, error) {
		if err := s.watchEverything(ctx, c); err != nil {
			return nil, err
		}
		_, err := c.RegisterResource(ctx, monitor.Custom, "blue:index:Thing", "child", nil, monitor.Options{Hooks: monitor.Hooks{AfterDelete: []string{"after"}}})
		return nil, err
	}
	s.use(stackProgram(func(ctx context.Context, c *monitor.Client) (any, error) {
		_, err := c.RegisterResource(ctx, monitor.Remote, "red:index:Remote", "remote", nil, monitor.Options{})
		return nil, err
	}).whole)
	s.deploy(t, "outlive", "up", "--yes", "--skip-preview")
	s.takeEvents()
	s.deploy(t, "outlive", "destroy", "--yes", "--skip-preview", "--run-program")
	assert.Equal(t, []string{"red construct remote", "blue delete child", `after child "child-id": {} > null; {"made": "child"} > null`}, s.takeEvents())
}

func TestAHooksErrorFailsTheUpdate(t *testing.T) {
	s := newInProcess(t)
	s.newStack(t, "refuse")
	for _, c := range []struct {
		hooks  monitor.Hooks
		name   string
		reason error
		want   string
		events []string
	}{
		{monitor.Hooks{BeforeCreate: []string{"no"}}, "prevented", errors.New("not on a Friday"), "not on a Friday", nil},
		{monitor.Hooks{AfterCreate: []string{"no"}}, "kept", errors.New(""), "an error with no message", []string{"red create kept"}},
		{monitor.Hooks{OnError: []string{"give up"}}, "flaky", nil, "busy 1", []string{"red create flaky"}},
		{monitor.Hooks{BeforeCreate: []string{"misspelt"}}, "unhooked", nil, "not registered", nil},
	} {
		program := func(ctx context.Context, client *monitor.Client) (any, error) {
			err := errors.Join(
				client.RegisterResourceHook(ctx, "no", func(context.Context, monitor.HookArgs) error { return c.reason }, monitor.HookOptions{}),
				client.RegisterErrorHook(ctx, "give up", func(context.Context, monitor.ErrorHookArgs) (bool, error) { return false, nil }))
			_, registerErr := client.RegisterResource(ctx, monitor.Custom, "red:index:Thing", c.name, nil, monitor.Options{Hooks: c.hooks})
			return nil, errors.Join(err, registerErr)
		}
		s.use(stackProgram(program).whole)
		assert.Contains(t, s.fails(t, "refuse"), c.want)
		assert.Equal(t, c.events, s.takeEvents(), c.name)
		require.ErrorContains(t, s.mock(t, "refuse", false).Run(program), c.want)
		s.takeEvents()
	}
}

func TestValuesReachCallbacksWithTheirMarks(t *testing.T) {
	s := newInProcess(t)
	see := func(who string, bag codec.Value) {
		for _, path := range []codec.Path{codec.Path{}.Key("deep").Key("id"), codec.Path{}.Key("deep").Key("plain")} {
			part, _ := bag.Get(path)
			var names []string
			for _, urn := range part.AllDependencies() {
				names = append(names, urn.Name())
			}
			s.record("%s %s: unknown %t, secret %t, after %v", who, path, part.ContainsUnknown(), part.IsSecret(), names)
		}
	}
	s.component = func(ctx context.Context, c *monitor.Client, _ monitor.Resource, inputs map[string]codec.Value) (any, error) {
		_, err := c.RegisterResource(ctx, monitor.Custom, "red:index:Thing", "child", inputs, monitor.Options{})
		return nil, err
	}
	s.bothWays(t, "marks", true, func(ctx context.Context, c *monitor.Client) (any, error) {
		first, err := c.RegisterResource(ctx, monitor.Custom, "red:index:Thing", "first", nil, monitor.Options{})
		err = errors.Join(err, c.RegisterStackTransform(ctx, func(_ context.Context, r *monitor.Draft) error {
			if r.Custom {
				see("transform of "+r.Name, r.InputsWithDependencies)
			}
			return nil
		}), c.RegisterResourceHook(ctx, "see", func(_ context.Context, a monitor.HookArgs) error {
			see("hook's inputs", a.NewInputs)
			see("hook's outputs", a.NewOutputs)
			return nil
		}, monitor.HookOptions{OnPreview: true}))
		inputs := map[string]any{"deep": map[string]any{"id": first.IDOutput().WithSecret(), "plain": 1}}
		_, secondErr := c.RegisterResource(ctx, monitor.Custom, "red:index:Thing", "second", inputs, monitor.Options{Hooks: monitor.Hooks{AfterCreate: []string{"see"}}})
		_, remoteErr := c.RegisterResource(ctx, monitor.Remote, "red:index:Remote", "remote", inputs, monitor.Options{})
		return nil, errors.Join(err, secondErr, remoteErr)
	}, func(t *testing.T, _ map[string]resourceSummary, events []string) {
		assert.Subset(t, events, []string{
			"transform of second deep.id: unknown true, secret true, after [first]",
			"transform of second deep.plain: unknown false, secret false, after []",
			"transform of child deep.id: unknown true, secret true, after [first]",
			"transform of child deep.plain: unknown false, secret false, after []",
			"hook's inputs deep.id: unknown true, secret true, after [first]",
			"hook's outputs deep.id: unknown true, secret true, after [second]",
		})
	})
}
