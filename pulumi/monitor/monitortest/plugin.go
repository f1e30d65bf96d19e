package monitortest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/pulumi/monitor"
	"github.com/pvwire/pvwire/resourceref"
)

func (s server) RegisterPackage(_ context.Context, request *pulumirpc.RegisterPackageRequest) (*pulumirpc.RegisterPackageResponse, error) {
	p := &monitor.Package{
		Name: request.GetName(), Version: request.GetVersion(), DownloadURL: request.GetDownloadUrl(), Checksums: request.GetChecksums(),
		Parameterization: readParameter(request.GetParameterization()), Extension: readParameter(request.GetExtension()),
	}
	if p.Name == "" {
		return nil, errors.New("a package needs the name of its plugin")
	}
	serialized, err := proto.MarshalOptions{Deterministic: true}.Marshal(request)
	if p.Parameterization != nil {
		err = cmp.Or(err, checkVersion(p.Parameterization.Version))
	}
	if p.Version != "" {
		err = cmp.Or(err, checkVersion(p.Version))
	}
	if err != nil {
		return nil, err
	}
	ref := fmt.Sprintf("%x", sha256.Sum256(serialized))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packages[ref] = p
	return &pulumirpc.RegisterPackageResponse{Ref: ref}, nil
}

func readParameter(m *pulumirpc.Parameterization) *monitor.Parameter {
	if m == nil {
		return nil
	}
	return &monitor.Parameter{Name: m.GetName(), Version: m.GetVersion(), Value: m.GetValue()}
}

func checkVersion(text string) error {
	if _, err := semver.Parse(text); err != nil {
		return fmt.Errorf("the version %q is not like 1.2.3: %w", text, err)
	}
	return nil
}

// choosePlugin sets o.Package, and returns the package, version and download URL of the provider
// that the options ask for. pkg is the package of the token.
func (m *Monitor) choosePlugin(pkg string, o *monitor.Options, packageRef string) (name, version, url string, err error) {
	if o.Version != "" {
		err = checkVersion(o.Version)
	}
	if packageRef == "" {
		return pkg, o.Version, strings.TrimSuffix(o.PluginDownloadURL, "/"), err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.packages[packageRef]
	switch o.Package = p; {
	case p == nil:
		return "", "", "", fmt.Errorf("the package %q is not registered", packageRef)
	case p.Parameterization != nil:
		return p.Parameterization.Name, p.Parameterization.Version, p.DownloadURL, err
	}
	return p.Name, p.Version, p.DownloadURL, err
}

// settleProviderResource does what the engine does to the settings of an explicit provider.
func (m *Monitor) settleProviderResource(r *record, pkg, packageRef string) error {
	for _, part := range r.Inputs.Reveal().Walk() {
		if part.Kind() == codec.KindRef {
			return errors.New("the engine crashes on a resource reference in a provider's settings; pass the resource's ID")
		}
	}
	_, version, _, err := m.choosePlugin(pkg, &r.Options, packageRef)
	if err == nil && version != "" {
		r.Inputs, err = r.Inputs.Set(codec.Path{}.Key("version"), codec.String(version))
	}
	return err
}

// chooseProvider returns the provider that serves a resource or a call. It leaves o.Provider
// set only if that is not a default provider.
func (m *Monitor) chooseProvider(pkg string, o *monitor.Options, packageRef string) (resourceref.Ref, error) {
	name, version, url, err := m.choosePlugin(pkg, o, packageRef)
	if err != nil {
		return resourceref.Ref{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	provider := o.Provider
	if provider.URN == "" {
		if provider, err = m.defaultProvider(name, version, url); err != nil {
			return provider, err
		}
		m.defaultProviders[provider.URN] = true
	}
	switch explicit := m.byURN[provider.URN]; {
	case provider.URN.Type().Name() != name:
		return provider, fmt.Errorf("the provider %q is not of the package %s, so the engine would call the wrong plugin", provider.URN, name)
	case explicit == nil && m.defaultProviders[provider.URN]:
		o.Provider = resourceref.Ref{}
	case explicit == nil || explicit.ID != provider.ID:
		return provider, fmt.Errorf("it needs the provider %q, which is not registered with that ID", provider.URN)
	}
	return provider, nil
}

// defaultProvider returns a reference with the name that the engine gives, such as default_1_2_3.
func (m *Monitor) defaultProvider(pkg, version, url string) (provider resourceref.Ref, err error) {
	name := "default"
	if v, err := semver.Parse(version); err == nil {
		name += fmt.Sprintf("_%d_%d_%d", v.Major, v.Minor, v.Patch)
		for _, part := range v.Pre {
			name += "_" + part.String()
		}
		name = strings.Join(append([]string{name}, v.Build...), "_")
	}
	if url != "" {
		name += "_" + tokens.IntoQName(url).String()
	}
	if provider.IDUnknown = m.mocks.Preview; !provider.IDUnknown {
		provider.ID = "default-id"
	}
	provider.URN, err = resourceref.NewURN(m.mocks.Stack, m.mocks.Project, "", resourceref.Type("pulumi:providers:"+pkg), name)
	return provider, err
}

// providerText returns nothing for a reference that is not to a provider, such as the zero Ref.
func providerText(provider resourceref.Ref) string {
	text, _ := resourceref.FormatProvider(provider)
	return text
}

// providerTextFor returns nothing for a provider of another package.
func providerTextFor(pkg string, provider resourceref.Ref) string {
	if provider.URN.Type().Name() != pkg {
		return ""
	}
	return providerText(provider)
}
