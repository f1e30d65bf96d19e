package monitor

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// Options are Pulumi's resource options. Reads, invokes and calls take those that their
// methods name. An option that does not apply, or that the engine lacks, is [ErrOption].
type Options struct {
	// Parent, if it is empty, is the stack in [Client.RunStack] and the component in [Construct].
	Parent resourceref.URN
	// DependsOn adds to the dependencies that the values carry.
	DependsOn []resourceref.URN
	// Provider is an explicit provider. Without one, a resource uses that of its parent for
	// its package, or else the default provider. A provider of another package counts as an
	// entry of Providers: an aws provider on an awsx component serves the component's children.
	Provider resourceref.Ref
	// Providers holds the providers of a component's children, by package.
	Providers map[string]resourceref.Ref
	// Version and PluginDownloadURL choose the plugin of a default provider.
	Version, PluginDownloadURL string
	// Package chooses the plugin in their place, for a parameterized package.
	Package *Package

	// These are inherited from the parent, or left to the provider, if they are nil.
	Protect, RetainOnDelete, DeleteBeforeReplace *bool
	// IgnoreChanges and ReplaceOnChanges hold property paths.
	IgnoreChanges, ReplaceOnChanges []string
	// AdditionalSecretOutputs names top-level outputs.
	AdditionalSecretOutputs []string
	Aliases                 []Alias
	// Import is the ID of an existing resource to adopt.
	Import      string
	Timeouts    Timeouts
	DeletedWith resourceref.URN
	ReplaceWith []resourceref.URN
	// ReplacementTrigger replaces the resource whenever it changes. Null is none.
	ReplacementTrigger codec.Value
	Hooks              Hooks

	// forwarded holds the options that came from the engine and have no field here, such as
	// hideDiffs, so that they go back to it unchanged.
	forwarded *pulumirpc.TransformResourceOptions
}

// Alias is a resource's former identity: its whole URN, or the parts that were different.
type Alias struct {
	URN                  resourceref.URN
	Name, Stack, Project string
	Type                 resourceref.Type
	// Parent is the former parent. NoParent says that there was none.
	Parent   resourceref.URN
	NoParent bool
}

// Timeouts bound a provider's operations. Zero leaves one to the provider.
type Timeouts struct{ Create, Update, Delete time.Duration }

// only refuses every option that is set, but those named.
func (o Options) only(call string, names ...string) error {
	for field, value := range reflect.ValueOf(o).Fields() {
		isEmpty := value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
		if field.IsExported() && !isEmpty && !slices.Contains(names, field.Name) {
			return fmt.Errorf("%w: %s does not apply to %s", ErrOption, field.Name, call)
		}
	}
	return nil
}

// checkKind refuses the options that the engine ignores on this kind of resource.
func (o Options) checkKind(kind Kind, typ resourceref.Type) error {
	if _, isProvider := typ.ProviderPackage(); isProvider && o.Provider != (resourceref.Ref{}) {
		return fmt.Errorf("%w: Provider does not apply to a provider", ErrOption)
	}
	if kind == Component && o.Package != nil {
		return fmt.Errorf("%w: Package does not apply to a local component", ErrOption)
	}
	if kind != Custom && o.Import != "" {
		return fmt.Errorf("%w: Import does not apply to a component", ErrOption)
	}
	return nil
}

// checkSupport refuses the options that this engine would ignore.
func (c *Client) checkSupport(o Options) error {
	for _, option := range []struct {
		name    string
		isSet   bool
		feature pulumirpc.ResourceMonitorFeature
	}{
		{"DeletedWith", o.DeletedWith != "", deletedWith},
		{"ReplaceWith", len(o.ReplaceWith) > 0, replaceWith},
		{"ReplacementTrigger", o.hasTrigger(), replacementTrigger},
		{"an alias with no URN", slices.ContainsFunc(o.Aliases, func(a Alias) bool { return a.URN == "" }), aliasSpecs},
		{"hooks", o.Hooks.message() != nil, resourceHooks},
		{"error hooks", len(o.Hooks.OnError) > 0, errorHooks},
	} {
		if option.isSet && !c.supports(option.feature) {
			return tooOld(option.name)
		}
	}
	return nil
}

func (o Options) hasTrigger() bool { return !o.ReplacementTrigger.Equal(codec.Value{}) }

func tooOld(what string) error {
	return fmt.Errorf("%w: this engine does not support %s; update the Pulumi CLI", ErrOption, what)
}
