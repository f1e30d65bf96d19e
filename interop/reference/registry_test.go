package reference

import (
	"testing"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/resourceref"
)

const registeredVersion = "1.2.0"

// rebuilt is what the registered module makes of a reference.
type rebuilt struct{ pulumi.CustomResourceState }

// module counts the references that it has rebuilt.
type module struct{ rebuilt int }

var registered module

func (*module) Version() semver.Version { return semver.MustParse(registeredVersion) }

func (m *module) Construct(*pulumi.Context, string, string, string) (pulumi.Resource, error) {
	m.rebuilt++
	return &rebuilt{}, nil
}

// The Go SDK's registry is global, and panics on a second registration.
func init() { pulumi.RegisterResourceModule("a", "b", &registered) }

// referenceEngine answers every invoke with a reference that wants its version.
type referenceEngine struct{ version string }

func (e referenceEngine) Call(pulumi.MockCallArgs) (resource.PropertyMap, error) {
	return resource.PropertyMap{"p": resource.MakeCustomResourceReference("urn:pulumi:s::p::a:b:C::n", "i-1", e.version)}, nil
}

func (referenceEngine) NewResource(pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	return "", nil, nil
}

func goSDKRebuilds(t *testing.T, version string) bool {
	var result field[pulumi.Resource]
	before := registered.rebuilt
	require.NoError(t, pulumi.RunErr(func(ctx *pulumi.Context) error {
		return ctx.Invoke("a:b:get", nil, &result)
	}, pulumi.WithMocks("p", "s", referenceEngine{version})))
	return registered.rebuilt > before
}

func TestRegistryDifferences(t *testing.T) {
	var registry resourceref.Registry
	require.NoError(t, registry.RegisterModule("a", "b", registeredVersion, func(resourceref.Ref) (any, error) { return &rebuilt{}, nil }))
	for _, c := range []struct {
		name, wanted   string
		pulumi, pvwire bool
	}{
		{"same_version", registeredVersion, true, true},
		{"no_version", "", true, true},
		{"newer_module", "1.1.5", true, true},
		{"other_major", "2.0.0", false, false},
		{"older_module", "1.3.0", true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.pulumi, goSDKRebuilds(t, c.wanted))
			_, fits := registry.Module("a", "b", c.wanted)
			assert.Equal(t, c.pvwire, fits)
		})
	}
}
