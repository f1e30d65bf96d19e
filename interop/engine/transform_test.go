package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

func TestATransformReadsPlainInputsAndTheirDependenciesStay(t *testing.T) {
	s := newInProcess(t)
	s.component = func(ctx context.Context, c *monitor.Client, _ monitor.Resource, inputs map[string]codec.Value) (any, error) {
		_, err := c.RegisterResource(ctx, monitor.Custom, "red:index:Thing", "child", inputs, monitor.Options{})
		return nil, err
	}
	rewrite := func(_ context.Context, r *monitor.Draft) error {
		var typed struct {
			N string `pulumi:"n"`
		}
		var untyped map[string]any
		n, _ := r.Inputs.Field("n")
		isPlain := errors.Join(r.Inputs.Into(&typed), r.Inputs.Into(&untyped)) == nil && untyped["n"] == "first-id" && n.Equal(codec.String("first-id"))
		s.record("saw %s: plain %t, after %s", r.Name, isPlain, namesOf(r.InputsWithDependencies.AllDependencies()))
		err := r.Inputs.Into(&typed, codec.DropDependencies())
		if err == nil {
			r.Inputs, err = codec.ValueOf(typed)
		}
		return err
	}
	s.bothWays(t, "plain", false, inSteps(func(p *steps) {
		inputs := map[string]any{"n": p.add(monitor.Custom, "red:index:Thing", "first", nil, monitor.Options{}).IDOutput()}
		// The second transform sees what the first has answered.
		p.try(errors.Join(p.RegisterStackTransform(p.ctx, rewrite), p.RegisterStackTransform(p.ctx, rewrite)))
		p.add(monitor.Custom, "red:index:Thing", "custom", inputs, monitor.Options{})
		p.add(monitor.Component, "my:index:Group", "group", inputs, monitor.Options{})
		p.add(monitor.Remote, "red:index:Remote", "remote", inputs, monitor.Options{})
	}), func(t *testing.T, resources map[string]resourceSummary, events []string) {
		var want []string
		// A remote component is registered by the program, with its dependencies, and then by its provider.
		for _, seen := range []string{"custom: plain true", "group: plain true", "remote: plain false", "remote: plain true", "child: plain true"} {
			want = append(want, slices.Repeat([]string{"saw " + seen + ", after first"}, 2)...)
			name, _, _ := strings.Cut(seen, ":")
			assert.Equal(t, resourceSummary{dependencies: "first", ofInput: map[string]string{"n": "first"}}, resources[name], name)
		}
		assert.Equal(t, want, slices.DeleteFunc(events, func(event string) bool { return !strings.HasPrefix(event, "saw ") }))
	})
}

func TestATransformsDependenciesAreSavedImpliedOrRefused(t *testing.T) {
	s := newInProcess(t)
	s.constructInSteps(func(p *steps, name string) {
		child, err := p.RegisterResource(p.ctx, monitor.Custom, "red:index:Thing", name+"-child", nil, monitor.Options{})
		if s.record("%s-child: %v", name, err); name == "remote" {
			p.add(monitor.Remote, "red:index:Remote", "nested", nil, monitor.Options{})
			p.add(monitor.Custom, "red:index:Thing", "unfreed", nil, monitor.Options{DependsOn: []resourceref.URN{child.URN}})
		}
	})
	s.bothWays(t, "depends", false, inSteps(func(p *steps) {
		group := p.add(monitor.Component, "my:index:Group", "group", nil, monitor.Options{})
		first := p.add(monitor.Custom, "red:index:Thing", "first", nil, monitor.Options{Parent: group.URN})
		middle := p.add(monitor.Custom, "red:index:Thing", "middle", nil, monitor.Options{DependsOn: []resourceref.URN{first.URN}})
		p.try(p.RegisterStackTransform(p.ctx, func(_ context.Context, r *monitor.Draft) (err error) {
			switch r.Name {
			case "chained", "unrelated":
			case "freed", "unfreed":
				r.Options.DependsOn = nil
			case "referring":
				r.Inputs, err = codec.ValueOf(map[string]any{"to": first})
			default:
				r.Options.DependsOn = append(r.Options.DependsOn, group.URN)
			}
			return err
		}))
		p.add(monitor.Custom, "red:index:Thing", "second", nil, monitor.Options{})
		p.add(monitor.Custom, "red:index:Thing", "referring", nil, monitor.Options{})
		p.add(monitor.Custom, "red:index:Thing", "freed", nil, monitor.Options{DependsOn: []resourceref.URN{first.URN}})
		p.add(monitor.Remote, "red:index:Remote", "remote", nil, monitor.Options{})
		p.add(monitor.Remote, "red:index:Remote", "chained", nil, monitor.Options{DependsOn: []resourceref.URN{middle.URN}})
		p.add(monitor.Remote, "red:index:Remote", "unrelated", nil, monitor.Options{Parent: group.URN})
	}), func(t *testing.T, resources map[string]resourceSummary, events []string) {
		for name, want := range map[string]string{"second": "first", "referring": "first", "remote": "first", "freed": "", "unfreed": "remote-child"} {
			assert.Equal(t, want, resources[name].dependencies, name)
		}
		assert.Subset(t, events, []string{"remote-child: <nil>", "nested-child: <nil>", "chained-child: <nil>"})
		assert.NotContains(t, resources, "unrelated-child")
		assert.Contains(t, events[len(events)-1], "unsupported option: the engine ignores a transform's DependsOn")
	})

	// The engine itself knows that those children need the first resource, though their state does not name it.
	s.deploy(t, "depends", "destroy", "--yes", "--skip-preview", "--target", "**::first", "--target-dependents")
	deleted := s.takeEvents()
	assert.Subset(t, deleted, []string{"red delete remote-child", "red delete nested-child", "red delete chained-child"})
	assert.Equal(t, "red delete first", deleted[len(deleted)-1])
}
