package engine

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

// These packages come from the plugin base.
var (
	greenPackage = &monitor.Package{Name: "base", Version: "1.0.0", Parameterization: &monitor.Parameter{Name: "green", Version: "2.0.0", Value: []byte("g")}}
	extraPackage = &monitor.Package{Name: "base", Version: "1.0.0", Extension: &monitor.Parameter{Name: "extra", Version: "3.0.0", Value: []byte("e")}}
)

// dice makes the choices for one name. So a program is the same wherever it runs, and its name is its seed.
type dice struct{ *rand.Rand }

func diceFor(name string) dice {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return dice{rand.New(rand.NewPCG(hash.Sum64(), 0))}
}

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// oneOf returns the zero value if there is nothing to choose from.
func oneOf[T any](d dice, from []T) (chosen T) {
	if n := d.IntN(1 << 20); len(from) > 0 {
		return from[n%len(from)]
	}
	return chosen
}

// generated is a random program, or the random body of a remote component. It makes up each step
// as it goes, from what the earlier steps have given it, and writes all that it sees in a journal.
type generated struct {
	c       *monitor.Client
	journal *journal
	name    string
	// root is the parent of the resources that have no other.
	root resourceref.URN

	resources  []monitor.Resource
	components []resourceref.URN
	providers  []resourceref.Ref
	values     []codec.Value
	hooks      []string
}

// depth is 0 for a program, 1 for the body of its remote component, and so on.
func (g *generated) depth() int { return strings.Count(g.name, ".") }

func (g *generated) run(ctx context.Context, steps int) {
	g.values = append(g.values, codec.String("plain"), codec.String("hidden").WithSecret())
	kinds := []func(context.Context, dice, string){
		g.provider, g.provider, g.custom, g.custom, g.custom, g.custom, g.component, g.component, g.remote, g.remote,
		g.read, g.invoke, g.invoke, g.call, g.get, g.stackTransform, g.invokeTransform, g.hook,
	}
	for i := range steps {
		name := fmt.Sprintf("%s.%d", g.name, i)
		d := diceFor(name)
		oneOf(d, kinds)(ctx, d, name)
	}
	for _, urn := range g.components {
		g.journal.outcome(urn.Name(), "complete", g.c.RegisterResourceOutputs(ctx, urn, g.inputs(diceFor(urn.Name()+" outputs"))))
	}
}

func (g *generated) inputs(d dice) map[string]any {
	inputs := map[string]any{}
	for _, key := range []string{"a", "b", "c"}[:d.IntN(4)] {
		switch value := oneOf(d, g.values); d.IntN(5) {
		case 0:
			inputs[key] = []any{value, 1}
		case 1:
			inputs[key] = map[string]any{"in": value, "too": oneOf(d, g.values)}
		case 2:
			inputs[key] = value.WithSecret()
		default:
			inputs[key] = value
		}
	}
	return inputs
}

// plugin returns a package, and the options that every kind of call takes.
func (g *generated) plugin(d dice) (pkg string, o monitor.Options) {
	pkg = oneOf(d, []string{"red", "red", "red", "red", "blue", "blue", "green", "extra"})
	if o.Package = map[string]*monitor.Package{"green": greenPackage, "extra": extraPackage}[pkg]; o.Package == nil && d.oneIn(6) {
		o.Version = "1.0.0"
	}
	if o.Parent = g.root; len(g.resources) > 0 && !d.oneIn(3) {
		o.Parent = oneOf(d, g.resources).URN
	}
	if d.oneIn(2) {
		o.Provider = oneOf(d, g.providers)
	}
	if len(g.resources) > 0 && d.oneIn(4) {
		o.DependsOn = []resourceref.URN{oneOf(d, g.resources).URN}
	}
	return pkg, o
}

// addOptions sets a few of the options that only a registration takes.
func (g *generated) addOptions(d dice, name string, o *monitor.Options) {
	other, provider, hook := oneOf(d, g.resources).URN, oneOf(d, g.providers), oneOf(d, g.hooks)
	changes := []func(){
		func() { o.Protect = new(d.oneIn(2)) },
		func() { o.RetainOnDelete = new(d.oneIn(2)) },
		func() { o.DeleteBeforeReplace = new(d.oneIn(2)) },
		func() { o.IgnoreChanges, o.ReplaceOnChanges = []string{"z"}, []string{"b"} },
		func() { o.AdditionalSecretOutputs = []string{"made", "a"} },
		func() { o.Timeouts.Create = time.Minute },
		func() { o.DeletedWith = other },
		func() { o.Aliases = append(o.Aliases, monitor.Alias{Name: name + "-old", NoParent: d.oneIn(2)}) },
		func() { o.Aliases = append(o.Aliases, monitor.Alias{URN: g.root + resourceref.URN(name)}) },
		func() { o.ReplacementTrigger = oneOf(d, g.values) },
	}
	if other != "" {
		changes = append(changes, func() { o.ReplaceWith = []resourceref.URN{other} }, func() { o.DependsOn = append(o.DependsOn, other) })
	}
	if provider.URN != "" {
		changes = append(changes, slices.Repeat([]func(){func() { o.Providers = map[string]resourceref.Ref{provider.URN.Type().Name(): provider} }}, 4)...)
	}
	if hook != "" {
		changes = append(changes, slices.Repeat([]func(){func() { o.Hooks.BeforeCreate, o.Hooks.AfterCreate = []string{hook}, []string{hook} }}, 8)...)
	}
	for range d.IntN(4) {
		oneOf(d, changes)()
	}
}

func (g *generated) register(ctx context.Context, kind monitor.Kind, typ, name string, inputs any, o monitor.Options) (monitor.Resource, bool) {
	r, err := g.c.RegisterResource(ctx, kind, resourceref.Type(typ), name, inputs, o)
	return r, g.keep(name, "register "+typ, r, err)
}

// keep lets later steps use a resource and its outputs.
func (g *generated) keep(name, step string, r monitor.Resource, err error) bool {
	if !g.journal.outcome(name, step, err) {
		return false
	}
	// The engine draws a provider's ID at random.
	if _, isProvider := r.URN.Type().ProviderPackage(); isProvider {
		return true
	}
	var outputs struct {
		ID   codec.Value `pulumi:"id"`
		Made codec.Value `pulumi:"made"`
		A    codec.Value `pulumi:"a"`
	}
	err = r.Into(&outputs)
	reference, referenceErr := codec.ValueOf(r)
	g.journal.add(name, "outputs", outputs, errors.Join(err, referenceErr))
	g.resources, g.values = append(g.resources, r), append(g.values, outputs.ID, outputs.Made, outputs.A, reference)
	return true
}

func (g *generated) provider(ctx context.Context, d dice, name string) {
	pkg, o := g.plugin(d)
	if o.Provider = (resourceref.Ref{}); pkg == "extra" {
		pkg, o.Package = "base", nil
	}
	// In a preview, a setting that is a new resource's ID leaves the provider unconfigured.
	settings := map[string]any{"zone": "north"}
	if other := oneOf(d, g.resources); !other.IsComponent() && d.oneIn(2) {
		settings["zone"] = other.IDOutput()
	}
	if r, ok := g.register(ctx, monitor.Custom, "pulumi:providers:"+pkg, name, settings, o); ok {
		g.providers = append(g.providers, r.Ref)
	}
}

func (g *generated) custom(ctx context.Context, d dice, name string) {
	pkg, o := g.plugin(d)
	g.addOptions(d, name, &o)
	inputs := g.inputs(d)
	if len(g.hooks) > 0 && d.oneIn(4) {
		name, o.Hooks.OnError = name+"-flaky", []string{oneOf(d, g.hooks) + "-retry"}
	} else if d.oneIn(8) {
		// The mock takes an import to match its inputs. What the echo providers find has none.
		inputs, o.Import, o.ReplacementTrigger = nil, name+"-imported", codec.Value{}
	}
	g.register(ctx, monitor.Custom, pkg+":index:Thing", name, inputs, o)
}

func (g *generated) component(ctx context.Context, d dice, name string) {
	_, o := g.plugin(d)
	o.Package, o.Version = nil, ""
	g.addOptions(d, name, &o)
	if r, ok := g.register(ctx, monitor.Component, "my:index:Group", name, g.inputs(d), o); ok {
		g.components = append(g.components, r.URN)
	}
}

func (g *generated) remote(ctx context.Context, d dice, name string) {
	if g.depth() < 2 {
		pkg, o := g.plugin(d)
		g.addOptions(d, name, &o)
		g.register(ctx, monitor.Remote, pkg+":index:Remote", name, g.inputs(d), o)
	}
}

// generatedComponent returns the body of the remote components.
func generatedComponent(j *journal) func(context.Context, *monitor.Client, monitor.Resource, map[string]codec.Value) (any, error) {
	return func(ctx context.Context, c *monitor.Client, self monitor.Resource, inputs map[string]codec.Value) (any, error) {
		g := &generated{c: c, journal: j, name: self.URN.Name(), root: self.URN}
		j.add(g.name, "construct", inputs, nil)
		for _, key := range []string{"a", "b", "c"} {
			if value, found := inputs[key]; found {
				g.values = append(g.values, value)
			}
		}
		g.run(ctx, 4)
		state := g.inputs(diceFor(g.name + " state"))
		state["made"] = g.values[len(g.values)-1]
		return state, nil
	}
}

func (g *generated) read(ctx context.Context, d dice, name string) {
	// The engine does not give a plugin its extension for a read.
	if pkg, o := g.plugin(d); pkg != "extra" {
		id, known := codec.KnownOutput("given-id"), g.inputs(d)
		if other := oneOf(d, g.resources); !other.IsComponent() && d.oneIn(3) {
			id = other.IDOutput()
		}
		r, err := g.c.ReadResource(ctx, resourceref.Type(pkg+":index:Thing"), name, id, known, o)
		g.keep(name, "read", r, err)
	}
}

// waitsForAComponent reports whether an invoke with these arguments could depend on a component.
// The engine then waits for the registrations under that component, and a remote component that
// invokes may be one of them.
func waitsForAComponent(args any) bool {
	_, lists, err := sdk.SplitDependencies(args, sdk.AllFeatures())
	for _, urns := range lists {
		if slices.ContainsFunc(urns, func(urn string) bool { return resourceref.URN(urn).Type().Name() != "Thing" }) {
			return true
		}
	}
	return err != nil
}

func (g *generated) invoke(ctx context.Context, d dice, name string) {
	pkg, o := g.plugin(d)
	args := g.inputs(d)
	if g.depth() > 0 && waitsForAComponent(args) {
		clear(args)
	}
	args["name"] = name
	var result codec.Value
	err := g.c.Invoke(ctx, pkg+":index:echo", args, &result, o)
	g.keepResult(name, "invoke", result, err)
}

func (g *generated) call(ctx context.Context, d dice, name string) {
	// A resource that is only read has no methods to the engine.
	self := oneOf(d, g.resources)
	if typ := self.URN.Type(); typ.Name() == "Remote" || typ.Name() == "Thing" && strings.HasPrefix(self.ID, self.URN.Name()) {
		var result codec.Value
		err := g.c.Call(ctx, string(typ)+"/echo", self.Ref, g.inputs(d), &result, monitor.Options{})
		g.keepResult(name, "call", result, err)
	}
}

func (g *generated) keepResult(name, step string, result codec.Value, err error) {
	if g.journal.add(name, step, result, err); err == nil {
		g.values = append(g.values, result)
	}
}

func (g *generated) get(ctx context.Context, d dice, name string) {
	if len(g.resources) > 0 {
		r, err := g.c.GetResource(ctx, oneOf(d, g.resources).Ref)
		var outputs map[string]codec.Value
		if err == nil {
			err = r.Into(&outputs)
		}
		g.journal.add(name, "get", outputs, err)
	}
}

// stackTransform changes the resources of this program, and of the remote components below it.
func (g *generated) stackTransform(ctx context.Context, _ dice, name string) {
	soFar := *g
	g.journal.outcome(name, "stack transform", g.c.RegisterStackTransform(ctx, func(_ context.Context, r *monitor.Draft) (err error) {
		if _, isProvider := r.Type.ProviderPackage(); isProvider || r.Options.Import != "" || !strings.HasPrefix(r.Name, g.name+".") {
			return nil
		}
		g.journal.add(r.Name, "transformed by "+name, map[string]any{"inputs": r.Inputs, "marked": r.InputsWithDependencies, "options": comparableOptions(r.Options)}, nil)
		d := diceFor(name + " on " + r.Name)
		soFar.addOptions(d, r.Name+name, &r.Options)
		switch d.IntN(6) {
		case 0, 1:
			r.Inputs, err = r.Inputs.Set(codec.Path{}.Key("added"), oneOf(d, soFar.values))
		case 2:
			if _, found := r.Inputs.Field("a"); found {
				r.Inputs, err = r.Inputs.Delete(codec.Path{}.Key("a"))
			}
		case 3:
			if len(soFar.providers) > 0 {
				r.Options.Provider = oneOf(d, soFar.providers)
			}
		case 4:
			if len(soFar.resources) > 0 {
				r.Options.DependsOn = append(r.Options.DependsOn, oneOf(d, soFar.resources).URN)
			}
		}
		return err
	}))
}

func (g *generated) invokeTransform(ctx context.Context, _ dice, name string) {
	soFar := *g
	g.journal.outcome(name, "invoke transform", g.c.RegisterInvokeTransform(ctx, func(_ context.Context, invoke *monitor.InvokeDraft) (err error) {
		field, _ := invoke.Args.Field("name")
		caller, _ := field.AsString()
		if !strings.HasPrefix(caller, g.name+".") {
			return nil
		}
		g.journal.add(caller, "invoke transformed by "+name, map[string]any{"args": invoke.Args, "options": comparableOptions(invoke.Options)}, nil)
		d := diceFor(name + " on " + caller)
		if added := oneOf(d, soFar.values); !waitsForAComponent(map[string]any{"added": added}) {
			invoke.Args, err = invoke.Args.Set(codec.Path{}.Key("added"), added)
		}
		if d.oneIn(2) {
			invoke.Options.Provider = oneOf(d, soFar.providers)
		}
		return err
	}))
}

// hook registers a resource hook, and an error hook that always asks for another try.
func (g *generated) hook(ctx context.Context, d dice, name string) {
	see := func(step string, args monitor.HookArgs, more any) {
		g.journal.add(args.URN.Name(), step, map[string]any{
			"urn": args.URN, "id": args.ID, "inputs": args.NewInputs, "outputs": args.NewOutputs, "options": comparableOptions(args.NewOptions), "more": more,
		}, nil)
	}
	o := monitor.HookOptions{OnPreview: !d.oneIn(3), IgnoreErrors: d.oneIn(3)}
	err := g.c.RegisterResourceHook(ctx, name, func(_ context.Context, args monitor.HookArgs) error {
		if see("hook "+name, args, nil); o.IgnoreErrors {
			return errors.New("only a warning")
		}
		return nil
	}, o)
	err = errors.Join(err, g.c.RegisterErrorHook(ctx, name+"-retry", func(_ context.Context, args monitor.ErrorHookArgs) (bool, error) {
		see("error hook "+name, args.HookArgs, append(args.Errors, args.Operation))
		return true, nil
	}))
	g.journal.outcome(name, "hook", err)
	g.hooks = append(g.hooks, name)
}
