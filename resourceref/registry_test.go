package resourceref_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/resourceref"
)

const tree = "urn:pulumi:test::orchard::farm:index:Tree::apple"

func returning(label string) resourceref.Constructor {
	return func(resourceref.Ref) (any, error) { return label, nil }
}

func TestVersionRule(t *testing.T) {
	for _, c := range []struct {
		registered   []string
		wanted, want string
	}{
		{[]string{"1.3.0"}, "1.2.5", "1.3.0"},
		{[]string{"1.3.0"}, "1.3.1", "fallback"},
		{[]string{"2.0.0"}, "1.0.0", "fallback"},
		{[]string{"1.2.0", "1.4.0", "1.3.0"}, "1.3.0", "1.3.0"},
		{[]string{"1.2.0", "1.4.0", "1.3.0"}, "v1.1", "1.4.0"},
		{[]string{"", "1.2.0", "2.0.0"}, "", "2.0.0"},
		{[]string{"", "1.2.0"}, "3.0.0", ""},
		{[]string{"1.2.0-alpha"}, "1.2.0", "fallback"},
		{[]string{"1.2.0"}, "nonsense", "fallback"},
		{[]string{"1.2.0", ""}, "nonsense", ""},
	} {
		var registry resourceref.Registry
		for _, version := range c.registered {
			require.NoError(t, registry.RegisterModule("farm", "index", version, returning(version)))
		}
		got, err := registry.Rebuild(resourceref.Ref{URN: tree, ID: "fallback", PackageVersion: c.wanted})
		require.NoError(t, err)
		assert.Equal(t, c.want, got, "%+v", c)
	}
}

func TestProvidersAreFoundByPackage(t *testing.T) {
	var registry resourceref.Registry
	require.NoError(t, registry.RegisterPackage("farm", "1.0.0", returning("provider")))
	got, err := registry.Rebuild(resourceref.Ref{URN: "urn:pulumi:test::orchard::pulumi:providers:farm::main", ID: "p"})
	require.NoError(t, err)
	assert.Equal(t, "provider", got)
	_, ok := registry.Package("farm", "")
	assert.True(t, ok)
	_, ok = registry.Module("farm", "", "")
	assert.False(t, ok)
}

func TestFallbacksAndBadRegistrations(t *testing.T) {
	var registry resourceref.Registry
	got, err := registry.Rebuild(resourceref.Ref{URN: tree})
	require.NoError(t, err)
	assert.Equal(t, tree, got)
	_, err = registry.Rebuild(resourceref.Ref{URN: tree, IDUnknown: true})
	require.ErrorIs(t, err, resourceref.ErrUnknownID)

	require.NoError(t, registry.RegisterPackage("farm", "1.2", returning("")))
	require.ErrorIs(t, registry.RegisterPackage("farm", "v1.2.0+build", returning("")), resourceref.ErrRegistered)
	require.ErrorIs(t, registry.RegisterPackage("farm", "one", returning("")), resourceref.ErrSyntax)
	require.Error(t, registry.RegisterPackage("farm", "3.0.0", nil))
}

func TestConcurrentUse(t *testing.T) {
	var registry resourceref.Registry
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			version := fmt.Sprintf("1.%d.0", i)
			registerErr := registry.RegisterModule("farm", "index", version, returning(version))
			got, err := registry.Rebuild(resourceref.Ref{URN: tree, PackageVersion: version})
			assert.Equal(t, []any{version, nil, nil}, []any{got, registerErr, err})
		})
	}
	group.Wait()
}

func ExampleRegistry() {
	type Tree struct{ Name, ID string }
	var registry resourceref.Registry
	_ = registry.RegisterModule("farm", "index", "1.4.0", func(ref resourceref.Ref) (any, error) {
		return Tree{ref.Name, ref.ID}, nil
	})
	ref := resourceref.Ref{URN: "urn:pulumi:test::orchard::farm:index:Tree::apple", ID: "t-1", PackageVersion: "1.2.0"}
	fmt.Println(registry.Rebuild(ref))
	ref.PackageVersion = "2.0.0"
	fmt.Println(registry.Rebuild(ref))
	// Output:
	// {apple t-1} <nil>
	// t-1 <nil>
}
