package resourceref_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func TestURNSplitsAtTheFirstThreeSeparators(t *testing.T) {
	urn, err := resourceref.ParseURN("urn:pulumi:dev::shop::a:b:Top$Mid$aws:s3/bucket:Bucket:::x::$y")
	require.NoError(t, err)
	assert.Equal(t, []string{"dev", "shop", ":x::$y"}, []string{urn.Stack(), urn.Project(), urn.Name()})
	assert.Equal(t, []resourceref.Type{"a:b:Top", "Mid"}, urn.ParentTypes())
	typ := urn.Type()
	assert.Equal(t, []string{"aws", "s3/bucket", "Bucket"}, []string{typ.Package(), typ.Module(), typ.Name()})
}

func TestInvalidURNsHaveNoParts(t *testing.T) {
	for _, text := range []string{"", "CANARY", "urn:pulumi:CANARY::b::c", "urn:pulumi::CANARY::b::c", "urn:other:a::b::c::CANARY"} {
		_, err := resourceref.ParseURN(text)
		require.ErrorIs(t, err, resourceref.ErrSyntax)
		assert.NotContains(t, err.Error(), "CANARY")
		urn := resourceref.URN(text)
		assert.Empty(t, urn.Stack()+urn.Project()+string(urn.Type())+urn.Name())
		assert.Empty(t, urn.ParentTypes())
	}
}

func TestNewURNRefusesPartsThatWouldNotReadBack(t *testing.T) {
	for _, typ := range []resourceref.Type{"a::C", "a:b:", "a$b"} {
		_, err := resourceref.NewURN("dev", "shop", "", typ, "n")
		require.ErrorIs(t, err, resourceref.ErrSyntax, typ)
	}
	_, err := resourceref.NewURN("dev", "shop", "nonsense", "a:b:C", "n")
	require.ErrorIs(t, err, resourceref.ErrSyntax)
	_, err = resourceref.ParseType("a:C")
	require.ErrorIs(t, err, resourceref.ErrSyntax)
}

func TestProviderReferences(t *testing.T) {
	const urn = "urn:pulumi:dev::shop::pulumi:providers:aws::odd::name"
	for text, want := range map[string]resourceref.Ref{
		urn + "::p-1":            {URN: urn, ID: "p-1"},
		urn + "::" + sig.Unknown: {URN: urn, IDUnknown: true},
	} {
		got, err := resourceref.ParseProvider(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		back, err := resourceref.FormatProvider(got)
		require.NoError(t, err)
		assert.Equal(t, text, back)
	}
	for _, text := range []string{"", "::", "urn:pulumi:dev::shop::a:b:C$pulumi:providers:", "urn:pulumi:dev::shop::a:b:C::n::id", "urn:pulumi:dev::shop::pulumi:providers:aws::n"} {
		_, err := resourceref.ParseProvider(text)
		require.ErrorIs(t, err, resourceref.ErrSyntax, text)
	}
	for _, ref := range []resourceref.Ref{{URN: urn}, {URN: urn, ID: "a::b"}, {URN: "x", ID: "a"}} {
		_, err := resourceref.FormatProvider(ref)
		require.ErrorIs(t, err, resourceref.ErrSyntax)
	}
}

func ExampleNewURN() {
	stack, _ := resourceref.NewURN("dev", "shop", "", resourceref.StackType, "shop-dev")
	vpc, _ := resourceref.NewURN("dev", "shop", stack, "acme:net:Vpc", "main")
	subnet, _ := resourceref.NewURN("dev", "shop", vpc, "aws:ec2/subnet:Subnet", "a")
	fmt.Println(subnet)
	// Output: urn:pulumi:dev::shop::acme:net:Vpc$aws:ec2/subnet:Subnet::a
}

func TestOnlyTheRootStackIsLeftOutOfAURN(t *testing.T) {
	urn, err := resourceref.NewURN("s", "p", "urn:pulumi:s::p::a:b:C$pulumi:pulumi:Stack::inner", "x:y:Z", "n")
	require.NoError(t, err)
	assert.EqualValues(t, "urn:pulumi:s::p::a:b:C$pulumi:pulumi:Stack$x:y:Z::n", urn)
}
