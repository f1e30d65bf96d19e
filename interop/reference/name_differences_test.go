package reference

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
)

func TestPathDifferences(t *testing.T) {
	t.Run("either_dialect", func(t *testing.T) {
		_, err := resource.ParsePropertyPath(".a")
		require.Error(t, err)
		ours, err := codec.ParseLegacyPath(".a")
		require.NoError(t, err)
		assert.Equal(t, []codec.Step{{Key: "a"}}, ours.Steps())

		for _, text := range []string{"", "a-b", "a[-1]", `["\q"]`} {
			require.Error(t, new(property.Glob).UnmarshalText([]byte(text)), text)
			legacy, err := resource.ParsePropertyPath(text)
			require.NoError(t, err)
			assert.Equal(t, legacySteps(legacy), wiretest.Path(t, text).Steps())
		}
	})
	t.Run("unprintable_key", func(t *testing.T) {
		for _, key := range []string{"", `b\`} {
			_, err := resource.ParsePropertyPath(resource.PropertyPath{"a", key}.String())
			require.Error(t, err)
			ours := codec.Path{}.Key("a").Key(key)
			assert.Equal(t, ours.Steps(), wiretest.Path(t, ours.String()).Steps())
		}
	})
}

func TestURNDifferences(t *testing.T) {
	t.Run("invalid", func(t *testing.T) {
		assert.Panics(t, func() { resource.URN("text").Name() })
		assert.Empty(t, resourceref.URN("text").Name())
		assert.Equal(t, "s::p", resource.URN("urn:pulumi:s::p").Name())
		assert.Empty(t, resourceref.URN("urn:pulumi:s::p").Name())
	})
	t.Run("separator_in_prefix", func(t *testing.T) {
		const text = "urn:pulumi::a::b::c"
		assert.True(t, resource.URN(text).IsValid())
		_, err := resourceref.ParseURN(text)
		assert.ErrorIs(t, err, resourceref.ErrSyntax)
	})
	t.Run("ambiguous_parts", func(t *testing.T) {
		assert.Equal(t, tokens.Type("a"), resource.NewURN("s", "p", "", "a::C", "n").Type())
		_, err := resourceref.NewURN("s", "p", "", "a::C", "n")
		assert.ErrorIs(t, err, resourceref.ErrSyntax)
	})
	t.Run("empty_provider_id", func(t *testing.T) {
		const text = "urn:pulumi:s::p::pulumi:providers:a::n::"
		theirs, err := providers.ParseReference(text)
		require.NoError(t, err)
		assert.Empty(t, theirs.ID())
		ours, err := resourceref.ParseProvider(text)
		require.NoError(t, err)
		assert.True(t, ours.IDUnknown)
	})
}
