package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// resourceSummary names a resource's provider, unless that is a default one, and its dependencies.
type resourceSummary struct {
	provider, dependencies string
	// ofInput has the dependencies of each input.
	ofInput map[string]string
}

func summarize(provider resourceref.URN, dependencies []resourceref.URN, ofInput map[string][]resourceref.URN) resourceSummary {
	s := resourceSummary{dependencies: namesOf(dependencies), ofInput: map[string]string{}}
	if !strings.HasPrefix(provider.Name(), "default") {
		s.provider = provider.Name()
	}
	for key, urns := range ofInput {
		s.ofInput[key] = namesOf(urns)
	}
	return s
}

func namesOf(urns []resourceref.URN) string {
	var names []string
	for _, urn := range urns {
		names = append(names, urn.Name())
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// bothWays runs a program as a new stack, under the engine and under the mock, and has check look
// at the resources of each, by name. It returns the events under the engine.
func (s inProcess) bothWays(
	t *testing.T, project string, preview bool, program stackProgram, check func(t *testing.T, resources map[string]resourceSummary, events []string),
) []string {
	t.Helper()
	s.newStack(t, project)
	s.use(program.whole)
	resources := map[string]resourceSummary{}
	for _, r := range s.savedResources(t, project, preview) {
		provider, _ := resourceref.ParseProvider(r.Provider) // A component has none.
		resources[r.URN.Name()] = summarize(provider.URN, r.Dependencies, r.PropertyDependencies)
	}
	events := s.takeEvents()
	t.Run("engine", func(t *testing.T) { check(t, resources, events) })

	mock := s.mock(t, project, preview)
	require.NoError(t, mock.Run(program))
	clear(resources)
	for _, r := range mock.Resources() {
		resources[r.Name] = summarize(r.Options.Provider.URN, r.Options.DependsOn, r.PropertyDependencies)
	}
	t.Run("mock", func(t *testing.T) { check(t, resources, s.takeEvents()) })
	return events
}

// steps is a client that keeps the errors of its calls, so that a test's program reads as a list.
type steps struct {
	*monitor.Client
	ctx context.Context
	err error
}

func (p *steps) try(err error) { p.err = errors.Join(p.err, err) }

func (p *steps) add(kind monitor.Kind, typ resourceref.Type, name string, inputs any, o monitor.Options) monitor.Resource {
	r, err := p.RegisterResource(p.ctx, kind, typ, name, inputs, o)
	p.try(err)
	return r
}

func inSteps(body func(p *steps)) stackProgram {
	return func(ctx context.Context, c *monitor.Client) (any, error) {
		p := &steps{Client: c, ctx: ctx}
		body(p)
		return nil, p.err
	}
}

func (s inProcess) constructInSteps(body func(p *steps, name string)) {
	s.component = func(ctx context.Context, c *monitor.Client, self monitor.Resource, _ map[string]codec.Value) (any, error) {
		return inSteps(func(p *steps) { body(p, self.URN.Name()) })(ctx, c)
	}
}

func TestAProviderServesOnlyItsOwnPackage(t *testing.T) {
	s := newInProcess(t)
	s.constructInSteps(func(p *steps, name string) {
		p.add(monitor.Custom, "blue:index:Thing", name+"-child", nil, monitor.Options{})
	})
	events := s.bothWays(t, "packages", false, inSteps(func(p *steps) {
		blue := monitor.Options{Provider: p.add(monitor.Custom, "pulumi:providers:blue", "navy", nil, monitor.Options{}).Ref}
		p.add(monitor.Remote, "red:index:Remote", "given", nil, blue)
		thing := p.add(monitor.Custom, "red:index:Thing", "thing", nil, blue)
		p.add(monitor.Custom, "blue:index:Thing", "thing-child", nil, monitor.Options{Parent: thing.URN})
		p.try(p.Invoke(p.ctx, "red:index:echo", nil, nil, blue))
		p.try(p.RegisterStackTransform(p.ctx, func(_ context.Context, r *monitor.Draft) error {
			switch r.Name {
			case "transformed", "group":
				r.Options.Provider = blue.Provider
			case "mapped":
				r.Options.Providers = map[string]resourceref.Ref{"blue": blue.Provider}
			}
			return nil
		}))
		p.add(monitor.Remote, "red:index:Remote", "transformed", nil, monitor.Options{})
		p.add(monitor.Custom, "blue:index:Thing", "mapped", nil, monitor.Options{})
		group := p.add(monitor.Component, "my:index:Group", "group", nil, monitor.Options{})
		_, err := p.ReadResource(p.ctx, "blue:index:Thing", "group-child", codec.KnownOutput("i"), nil, monitor.Options{Parent: group.URN})
		p.try(err)
	}), func(t *testing.T, resources map[string]resourceSummary, _ []string) {
		for _, name := range []string{"given-child", "thing-child", "transformed-child", "mapped", "group-child"} {
			assert.Equal(t, "navy", resources[name].provider, name)
		}
		assert.Empty(t, resources["thing"].provider)
	})
	assert.Subset(t, events, []string{"red construct given", "red create thing", "red invoke red:index:echo", "red construct transformed"})
}

func TestAnotherClientsUnconfiguredProviderGivesUnknowns(t *testing.T) {
	s := newInProcess(t)
	s.constructInSteps(func(p *steps, name string) {
		var invoked, called struct {
			Echo codec.Output[map[string]string] `pulumi:"echo"`
		}
		p.try(p.Invoke(p.ctx, "blue:index:echo", map[string]string{"a": "b"}, &invoked, monitor.Options{}))
		p.try(p.Call(p.ctx, "blue:index:echo", resourceref.Ref{}, map[string]string{"a": "b"}, &called, monitor.Options{}))
		s.record("%s: unknown %t %t", name, invoked.Echo.IsUnknown(), called.Echo.IsUnknown())
	})
	s.bothWays(t, "unconfigured", true, inSteps(func(p *steps) {
		first := p.add(monitor.Custom, "red:index:Thing", "first", nil, monitor.Options{})
		for name, zone := range map[string]any{"ready": "north", "unready": first.IDOutput()} {
			provider := p.add(monitor.Custom, "pulumi:providers:blue", name, map[string]any{"zone": zone}, monitor.Options{})
			p.add(monitor.Remote, "red:index:Remote", name, nil, monitor.Options{Provider: provider.Ref})
		}
	}), func(t *testing.T, _ map[string]resourceSummary, events []string) {
		assert.Subset(t, events, []string{"ready: unknown false false", "unready: unknown true true"})
	})
}

func TestInvokeTransforms(t *testing.T) {
	s := newInProcess(t)
	invoke := func(p *steps, name string, given any) {
		var result codec.Value
		err := p.Invoke(p.ctx, "blue:index:echo", map[string]any{"name": name, "given": given}, &result, monitor.Options{})
		s.record("%s: %v after %d, refused %t", name, result, len(result.AllDependencies()), err != nil)
	}
	s.constructInSteps(func(p *steps, name string) { invoke(p, name, 1) })
	s.bothWays(t, "invokes", true, inSteps(func(p *steps) {
		pending := p.add(monitor.Custom, "red:index:Thing", "pending", nil, monitor.Options{})
		read, err := p.ReadResource(p.ctx, "red:index:Thing", "read", codec.KnownOutput("i"), nil, monitor.Options{})
		p.try(err)
		unready := p.add(monitor.Custom, "pulumi:providers:blue", "unready", map[string]any{"zone": pending.IDOutput()}, monitor.Options{})
		p.try(p.RegisterInvokeTransform(p.ctx, func(_ context.Context, call *monitor.InvokeDraft) (err error) {
			field, _ := call.Args.Field("name")
			given, _ := call.Args.Field("given")
			name, _ := field.AsString()
			s.record("saw %s: %v after %d", name, given, len(given.Dependencies()))
			args := map[string]any{"token": secret.New("t")}
			switch name {
			case "redirected":
				call.Options.Provider = unready.Ref
			case "put off":
				args["later"] = pending.IDOutput()
			case "unknown":
				args["never"] = codec.Unknown()
			case "protected":
				call.Options.Protect = new(true)
			}
			call.Args, err = codec.ValueOf(args)
			return err
		}))
		invoke(p, "marked", read.IDOutput().WithSecret())
		for _, name := range []string{"redirected", "put off", "unknown", "protected"} {
			invoke(p, name, 1)
		}
		p.add(monitor.Remote, "red:index:Remote", "remote", nil, monitor.Options{})
	}), func(t *testing.T, _ map[string]resourceSummary, events []string) {
		assert.Subset(t, events, []string{
			"saw marked: [secret] after 1", `marked: {"echo": [secret]} after 1, refused false`,
			"redirected: [unknown] after 0, refused false", "put off: [unknown] after 0, refused false",
			"unknown: null after 0, refused true", "protected: null after 0, refused true",
			`remote: {"echo": {"token": [secret]}} after 0, refused false`,
		})
	})
}

func TestParameterizedPackages(t *testing.T) {
	s := newInProcess(t)
	s.constructInSteps(func(*steps, string) {})
	events := s.bothWays(t, "parameters", false, inSteps(func(p *steps) {
		green, extra := monitor.Options{Package: greenPackage}, monitor.Options{Package: extraPackage}
		p.add(monitor.Custom, "green:index:Thing", "by-default", nil, green)
		_, err := p.ReadResource(p.ctx, "green:index:Thing", "read", codec.KnownOutput("i"), nil, green)
		p.try(errors.Join(err, p.Invoke(p.ctx, "green:index:echo", nil, nil, green)))
		remote := p.add(monitor.Remote, "green:index:Remote", "remote", nil, green)
		p.try(p.Call(p.ctx, "green:index:Remote/echo", remote.Ref, nil, nil, monitor.Options{}))

		green.Provider = p.add(monitor.Custom, "pulumi:providers:green", "lime", nil, green).Ref
		extra.Provider = p.add(monitor.Custom, "pulumi:providers:base", "ground", nil, monitor.Options{}).Ref
		p.add(monitor.Custom, "green:index:Thing", "explicit", nil, green)
		p.add(monitor.Custom, "extra:index:Thing", "extended", nil, extra)
	}), func(t *testing.T, resources map[string]resourceSummary, _ []string) {
		assert.Equal(t, []string{"", "lime", "ground"}, []string{resources["by-default"].provider, resources["explicit"].provider, resources["extended"].provider})
	})
	assert.Equal(t, []string{
		"base parameterize green 2.0.0 g", "base create by-default", "base read read", "base invoke green:index:echo", "base construct remote",
		"base call green:index:Remote/echo", "base parameterize green 2.0.0 g", "base create explicit", "base parameterize extra 3.0.0 e", "base create extended",
	}, events)
}
