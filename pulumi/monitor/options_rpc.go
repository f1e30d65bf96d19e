package monitor

import (
	"errors"
	"fmt"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/internal/convert"
	"github.com/pvwire/pvwire/resourceref"
)

// ReadOptions returns the options in the engine's message for them, which has all but the parent.
func ReadOptions(m *pulumirpc.TransformResourceOptions) (Options, error) {
	if m == nil {
		return Options{}, nil
	}
	var faults []error
	o := Options{
		DependsOn: convert.All[resourceref.URN](m.GetDependsOn()), Version: m.GetVersion(), PluginDownloadURL: m.GetPluginDownloadUrl(),
		Protect: m.Protect, RetainOnDelete: m.RetainOnDelete, DeleteBeforeReplace: m.DeleteBeforeReplace,
		IgnoreChanges: m.GetIgnoreChanges(), ReplaceOnChanges: m.GetReplaceOnChanges(), AdditionalSecretOutputs: m.GetAdditionalSecretOutputs(),
		Import: m.GetImport(), DeletedWith: resourceref.URN(m.GetDeletedWith()), ReplaceWith: convert.All[resourceref.URN](m.GetReplaceWith()),
		Provider: parseIfSet(m.GetProvider(), resourceref.ParseProvider, &faults), Hooks: readHooks(m.GetHooks()),
		Timeouts: Timeouts{
			Create: parseIfSet(m.GetCustomTimeouts().GetCreate(), time.ParseDuration, &faults),
			Update: parseIfSet(m.GetCustomTimeouts().GetUpdate(), time.ParseDuration, &faults),
			Delete: parseIfSet(m.GetCustomTimeouts().GetDelete(), time.ParseDuration, &faults),
		},
	}
	for pkg, provider := range m.GetProviders() {
		if o.Providers == nil {
			o.Providers = map[string]resourceref.Ref{}
		}
		o.Providers[pkg] = parseIfSet(provider, resourceref.ParseProvider, &faults)
	}
	for _, alias := range m.GetAliases() {
		spec := alias.GetSpec()
		o.Aliases = append(o.Aliases, Alias{
			URN: resourceref.URN(alias.GetUrn()), Name: spec.GetName(), Stack: spec.GetStack(), Project: spec.GetProject(),
			Type: resourceref.Type(spec.GetType()), Parent: resourceref.URN(spec.GetParentUrn()), NoParent: spec.GetNoParent(),
		})
	}
	rest := &pulumirpc.TransformResourceOptions{PluginChecksums: m.GetPluginChecksums(), HideDiff: m.GetHideDiff()}
	if read := m.GetCustomTimeouts().GetRead(); read != "" {
		rest.CustomTimeouts = &pulumirpc.RegisterResourceRequest_CustomTimeouts{Read: read}
	}
	if rest.ProtoReflect().SetUnknown(m.ProtoReflect().GetUnknown()); proto.Size(rest) > 0 {
		o.forwarded = rest
	}
	var err error
	o.ReplacementTrigger, err = codec.DecodeValue[codec.Value](m.GetReplacementTrigger())
	if err := errors.Join(append(faults, err)...); err != nil {
		return Options{}, fmt.Errorf("the resource options: %w", err)
	}
	return o, nil
}

func parseIfSet[T any](text string, parse func(string) (T, error), faults *[]error) (parsed T) {
	if text == "" {
		return parsed
	}
	parsed, err := parse(text)
	*faults = append(*faults, err)
	return parsed
}

// message is the reverse of ReadOptions.
func (o Options) message() (*pulumirpc.TransformResourceOptions, error) {
	m := &pulumirpc.TransformResourceOptions{
		DependsOn: convert.All[string](o.DependsOn), Version: o.Version, PluginDownloadUrl: o.PluginDownloadURL,
		Protect: o.Protect, RetainOnDelete: o.RetainOnDelete, DeleteBeforeReplace: o.DeleteBeforeReplace,
		IgnoreChanges: o.IgnoreChanges, ReplaceOnChanges: o.ReplaceOnChanges, AdditionalSecretOutputs: o.AdditionalSecretOutputs,
		Import: o.Import, DeletedWith: string(o.DeletedWith), ReplaceWith: convert.All[string](o.ReplaceWith),
		Providers: map[string]string{}, Hooks: o.Hooks.message(),
	}
	if t := o.Timeouts; t != (Timeouts{}) {
		m.CustomTimeouts = &pulumirpc.RegisterResourceRequest_CustomTimeouts{Create: timeoutText(t.Create), Update: timeoutText(t.Update), Delete: timeoutText(t.Delete)}
	}
	var err error
	if m.Provider, err = providerText(o.Provider); err != nil {
		return nil, err
	}
	for pkg, provider := range o.Providers {
		if m.Providers[pkg], err = providerText(provider); err != nil {
			return nil, err
		}
	}
	for _, alias := range o.Aliases {
		message, err := alias.message()
		if err != nil {
			return nil, err
		}
		m.Aliases = append(m.Aliases, message)
	}
	if o.hasTrigger() {
		if m.ReplacementTrigger, err = codec.EncodeValue(o.ReplacementTrigger); err != nil {
			return nil, fmt.Errorf("the replacement trigger: %w", err)
		}
	}
	if o.forwarded != nil {
		proto.Merge(m, o.forwarded)
	}
	return m, nil
}

func timeoutText(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

// providerText returns nothing for the zero Ref, which stands for the default provider.
func providerText(provider resourceref.Ref) (string, error) {
	if provider == (resourceref.Ref{}) {
		return "", nil
	}
	return resourceref.FormatProvider(provider)
}

func (a Alias) message() (*pulumirpc.Alias, error) {
	switch {
	case a.URN != "" && a != Alias{URN: a.URN}, a.NoParent && a.Parent != "":
		return nil, fmt.Errorf("%w: an alias has a URN or its parts, and a Parent or NoParent, but not both", ErrOption)
	case a.URN != "":
		return &pulumirpc.Alias{Alias: &pulumirpc.Alias_Urn{Urn: string(a.URN)}}, nil
	}
	spec := &pulumirpc.Alias_Spec{Name: a.Name, Type: string(a.Type), Stack: a.Stack, Project: a.Project}
	if a.NoParent {
		spec.Parent = &pulumirpc.Alias_Spec_NoParent{NoParent: true}
	} else if a.Parent != "" {
		spec.Parent = &pulumirpc.Alias_Spec_ParentUrn{ParentUrn: string(a.Parent)}
	}
	return &pulumirpc.Alias{Alias: &pulumirpc.Alias_Spec_{Spec: spec}}, nil
}
