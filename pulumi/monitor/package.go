package monitor

import (
	"context"
	"fmt"
	"sync"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// Package names a provider's plugin, and the parameter from which the plugin makes a package. A
// client registers a Package with the engine at its first use, so do not change it after that.
type Package struct {
	// These describe the plugin, such as terraform-provider. Only Name is required.
	Name, Version, DownloadURL string
	// Checksums holds the SHA-256 of the plugin's download by platform, such as "linux-amd64".
	Checksums map[string][]byte

	// Parameterization turns the plugin into another package, which has providers of its own.
	Parameterization *Parameter
	// Extension adds a package whose resources the plugin's own providers manage.
	Extension *Parameter
}

// Parameter is a package that a plugin serves once it has been given Value.
type Parameter struct {
	// Name is the first part of the package's type tokens.
	Name, Version string
	// Value means something only to the plugin. The engine saves it in the clear.
	Value []byte
}

func (p *Parameter) message() *pulumirpc.Parameterization {
	if p == nil {
		return nil
	}
	return &pulumirpc.Parameterization{Name: p.Name, Version: p.Version, Value: p.Value}
}

// tokenPackage returns the first part of the type tokens that p serves.
func (p *Package) tokenPackage() string {
	switch {
	case p.Extension != nil:
		return p.Extension.Name
	case p.Parameterization != nil:
		return p.Parameterization.Name
	}
	return p.Name
}

// providerPackage returns the package whose providers serve the tokens of pkg. p may be nil.
func (p *Package) providerPackage(pkg string) string {
	switch {
	case p == nil || p.Extension == nil:
		return pkg
	case p.Parameterization != nil:
		return p.Parameterization.Name
	}
	return p.Name
}

// packageRefs holds the packages that a client has registered.
type packageRefs struct {
	mu        sync.Mutex
	byPackage map[*Package]string
	byToken   map[string]*Package
}

// serving returns the registered package whose tokens start with pkg, or nil.
func (p *packageRefs) serving(pkg string) *Package {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.byToken[pkg]
}

var errVersionWithPackage = fmt.Errorf("%w: Version and PluginDownloadURL do not apply with a Package, which has its own", ErrOption)

// packageRef returns the engine's name for o.Package, and nothing if that is nil. pkg is the package of
// the resource, provider or function.
func (c *Client) packageRef(ctx context.Context, o Options, pkg string) (string, error) {
	p, known := o.Package, &c.packages
	switch {
	case p == nil:
		return "", nil
	case !c.supports(parameterization):
		return "", tooOld("Package")
	case o.Version != "" || o.PluginDownloadURL != "":
		return "", errVersionWithPackage
	case pkg != p.tokenPackage() && pkg != p.providerPackage(p.tokenPackage()):
		return "", fmt.Errorf("%w: the Package serves %s, not %s", ErrOption, p.tokenPackage(), pkg)
	}
	known.mu.Lock()
	ref, found := known.byPackage[p]
	known.mu.Unlock()
	if found {
		return ref, nil
	}
	// Two goroutines may both get here. The engine gives them the same name.
	response, err := pulumirpc.NewResourceMonitorClient(c.conn).RegisterPackage(ctx, &pulumirpc.RegisterPackageRequest{
		Name: p.Name, Version: p.Version, DownloadUrl: p.DownloadURL, Checksums: p.Checksums,
		Parameterization: p.Parameterization.message(), Extension: p.Extension.message(),
	})
	if err != nil {
		return "", failed(ctx, fmt.Sprintf("registering the package %q", p.tokenPackage()), err)
	}
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.byPackage == nil {
		known.byPackage, known.byToken = map[*Package]string{}, map[string]*Package{}
	}
	known.byPackage[p], known.byToken[p.tokenPackage()] = response.GetRef(), p
	return response.GetRef(), nil
}

// plugin returns the two fields by which a read, an invoke or a call chooses its provider.
func (c *Client) plugin(ctx context.Context, o Options, pkg string) (provider, packageRef string, err error) {
	if provider, err = providerText(o.Provider); err == nil {
		packageRef, err = c.packageRef(ctx, o, pkg)
	}
	return provider, packageRef, err
}
