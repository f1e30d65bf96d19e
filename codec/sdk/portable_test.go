package sdk_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestPortableRefusesAReferenceThatOneSDKCannotRead(t *testing.T) {
	for reference, want := range map[string]string{
		`{@ref,"urn":"urn:pulumi:s::p::my:Component::c"}`:                    "Go fails on a reference whose type has only two parts",
		`{@ref,"urn":"urn:pulumi:s::p::a:b:C::c","packageVersion":"v1.2.3"}`: "Python fails on a reference with an invalid package version",
	} {
		_, err := sdk.Portable(wiretest.Value(t, `{"r":`+reference+`}`))
		wiretest.Fails(t, err, codec.ErrMalformed, "r")
		require.ErrorContains(t, err, want)
	}
}
