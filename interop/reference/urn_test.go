package reference

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func TestURNAccessors(t *testing.T) {
	texts := rapid.OneOf(
		rapid.Map(fuzz.URN(), func(urn resourceref.URN) string { return string(urn) }),
		rapid.StringMatching(`urn:pulumi:([a$:]{0,3}::){2,4}[a$:]{0,3}`),
		rapid.StringMatching(`(urn:pulumi:)?(::|[a$:]){0,12}`),
	)
	checkMostly(t, func(t *rapid.T) bool {
		text := texts.Filter(func(text string) bool { return !separatorInPrefix(text) }).Draw(t, "text")
		theirs, theirErr := resource.ParseURN(text)
		ours, ourErr := resourceref.ParseURN(text)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		var qualified string
		for _, parent := range ours.ParentTypes() {
			qualified += string(parent) + "$"
		}
		require.Equal(t,
			[]string{string(theirs.Stack()), string(theirs.Project()), string(theirs.QualifiedType()), string(theirs.Type()), theirs.Name()},
			[]string{ours.Stack(), ours.Project(), qualified + string(ours.Type()), string(ours.Type()), ours.Name()})
		return true
	})
}

// separatorInPrefix is a URN that has its three separators only by counting the
// colon that ends the prefix.
func separatorInPrefix(urn string) bool {
	return strings.Count(urn, "::") >= 3 && strings.Count(strings.TrimPrefix(urn, "urn:pulumi:"), "::") < 3
}

func TestNewURN(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		parts := resource.URN(fuzz.URN().Draw(t, "parts"))
		parent := rapid.OneOf(fuzz.URN(), rapid.SampledFrom([]resourceref.URN{"", resourceref.URN(rootURN)})).Draw(t, "parent")
		var parentType tokens.Type
		if parent != "" {
			parentType = resource.URN(parent).QualifiedType()
		}
		ours, err := resourceref.NewURN(string(parts.Stack()), string(parts.Project()), parent, resourceref.Type(parts.Type()), parts.Name())
		require.NoError(t, err)
		require.Equal(t, string(resource.NewURN(parts.Stack(), parts.Project(), parentType, parts.Type(), parts.Name())), string(ours))
	})
}

func TestTypeTokens(t *testing.T) {
	checkMostly(t, func(t *rapid.T) bool {
		text := rapid.StringMatching(`(pulumi:providers|[a-c]{0,2}(:[a-c/]{0,3}){1,2}|a:b|a):[A-C]{0,2}`).Draw(t, "text")
		theirs, theirErr := tokens.ParseTypeToken(text)
		ours, ourErr := resourceref.ParseType(text)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		require.Equal(t,
			[]string{string(theirs.Package()), string(theirs.Module().Name()), string(theirs.Name())},
			[]string{ours.Package(), ours.Module(), ours.Name()})
		_, isProvider := ours.ProviderPackage()
		require.Equal(t, providers.IsProviderType(theirs), isProvider)
		return true
	})
}

func TestProviderReferences(t *testing.T) {
	checkMostly(t, func(t *rapid.T) bool {
		urn := rapid.StringMatching(`urn:pulumi:s::p::(pulumi:providers:aws|a:b:C\$pulumi:providers:aws|a:b:C)::[a:]{0,3}n`).Draw(t, "urn")
		text := urn + "::" + rapid.SampledFrom([]string{"i-1", sig.Unknown, "a:b"}).Draw(t, "id")
		theirs, theirErr := providers.ParseReference(text)
		ours, ourErr := resourceref.ParseProvider(text)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		want := resourceref.Ref{URN: resourceref.URN(theirs.URN()), IDUnknown: theirs.ID() == providers.UnknownID}
		if !want.IDUnknown {
			want.ID = string(theirs.ID())
		}
		require.Equal(t, want, ours)
		printed, err := resourceref.FormatProvider(ours)
		require.NoError(t, err)
		require.Equal(t, theirs.String(), printed)
		return true
	})
}
