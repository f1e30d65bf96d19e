package resourceref

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"
)

var (
	// ErrRegistered is the cause when one version is registered twice.
	ErrRegistered = errors.New("already registered")
	// ErrUnknownID is returned by [Registry.Rebuild] when it would fall back
	// to an ID that is not known yet.
	ErrUnknownID = errors.New("the resource's ID is not known yet")
)

// Constructor builds the caller's own value for a reference. The reference's
// Name and Type are filled in.
type Constructor func(Ref) (any, error)

// Registry maps resource types and package versions to constructors. The zero
// Registry is empty and ready, and it is safe for concurrent use.
//
// A registration fits a reference when it has the same major version and is
// not older, by semver precedence. A missing version, on either side, fits
// everything. An exact match wins, then the highest version, then the
// registration without one.
type Registry struct {
	mu sync.RWMutex
	// Each list is sorted by falling version, so the unversioned entry is last.
	entries map[registryKey][]registration
}

type registryKey struct {
	pkg, module string
	provider    bool
}

type registration struct {
	version   string
	construct Constructor
}

// RegisterModule registers the constructor for the types pkg:module:*. The
// version may be empty, start with "v", or leave out its minor and patch.
func (r *Registry) RegisterModule(pkg, module, version string, construct Constructor) error {
	return r.register(registryKey{pkg: pkg, module: module}, version, construct)
}

// RegisterPackage registers the constructor for the provider of pkg, whose
// type is pulumi:providers:pkg.
func (r *Registry) RegisterPackage(pkg, version string, construct Constructor) error {
	return r.register(registryKey{pkg: pkg, provider: true}, version, construct)
}

// Module returns the best fit among the constructors for pkg:module. A version
// that is not semver fits only a registration without one.
func (r *Registry) Module(pkg, module, version string) (Constructor, bool) {
	return r.find(registryKey{pkg: pkg, module: module}, version)
}

// Package returns the best fit among the constructors for the provider of pkg.
func (r *Registry) Package(pkg, version string) (Constructor, bool) {
	return r.find(registryKey{pkg: pkg, provider: true}, version)
}

// Rebuild calls the constructor that fits ref. When none does it returns a
// string: the ID, or a component's URN. An unknown ID is then [ErrUnknownID].
func (r *Registry) Rebuild(ref Ref) (any, error) {
	if ref.Name == "" {
		ref.Name = ref.URN.Name()
	}
	if ref.Type == "" {
		ref.Type = ref.URN.Type()
	}
	key := registryKey{pkg: ref.Type.Package(), module: ref.Type.Module()}
	if pkg, ok := ref.Type.ProviderPackage(); ok {
		key = registryKey{pkg: pkg, provider: true}
	}
	switch construct, ok := r.find(key, ref.PackageVersion); {
	case ok:
		return construct(ref)
	case ref.IDUnknown:
		return nil, ErrUnknownID
	case ref.IsComponent():
		return string(ref.URN), nil
	}
	return ref.ID, nil
}

func (r *Registry) register(key registryKey, version string, construct Constructor) error {
	canonical, ok := canonicalVersion(version)
	if !ok {
		return fmt.Errorf("%w: the version of package %s is not semver", ErrSyntax, key.pkg)
	}
	if construct == nil {
		return fmt.Errorf("the constructor for package %s is nil", key.pkg)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	at, found := slices.BinarySearchFunc(r.entries[key], canonical, func(e registration, v string) int {
		return semver.Compare(v, e.version)
	})
	if found {
		return fmt.Errorf("package %s, module %q, version %q: %w", key.pkg, key.module, version, ErrRegistered)
	}
	if r.entries == nil {
		r.entries = map[registryKey][]registration{}
	}
	r.entries[key] = slices.Insert(r.entries[key], at, registration{canonical, construct})
	return nil
}

func (r *Registry) find(key registryKey, version string) (Constructor, bool) {
	wanted, valid := canonicalVersion(version)
	r.mu.RLock()
	defer r.mu.RUnlock()
	var best Constructor
	for _, e := range r.entries[key] {
		if wanted != "" && e.version == wanted {
			return e.construct, true
		}
		compatible := semver.Major(e.version) == semver.Major(wanted) && semver.Compare(e.version, wanted) > 0
		if best == nil && (version == "" || e.version == "" || valid && compatible) {
			best = e.construct
		}
	}
	return best, best != nil
}

func canonicalVersion(version string) (string, bool) {
	canonical := semver.Canonical("v" + strings.TrimPrefix(version, "v"))
	return canonical, canonical != "" || version == ""
}
