package stackref_test

import (
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
)

func reference(t *testing.T, short string) stackref.Reference {
	t.Helper()
	r, err := stackref.New(wiretest.Value(t, short))
	require.NoError(t, err)
	return r
}

func TestOutputs(t *testing.T) {
	r := reference(t, `{"name":"o/p/s","outputs":{"pool":{"name":"blue","token":S("t")S},"zone":"north","listed":1,"none":null},
		"secretOutputNames":["pool","listed"]}`)
	assert.Equal(t, "o/p/s", r.Name())
	for name, want := range map[string]struct{ output, details string }{
		"pool":    {`{"name":"blue","token":S("t")S}`, `[null,S({"name":"blue","token":"t"})S]`},
		"zone":    {`"north"`, `["north",null]`},
		"listed":  {`S(1)S`, `[null,S(1)S]`},
		"missing": {`null`, `[null,null]`},
	} {
		output, err := r.Output(name)
		require.NoError(t, err)
		wiretest.Encodes(t, want.output, output)
		details, err := r.Details(name)
		require.NoError(t, err)
		wiretest.Encodes(t, want.details, []codec.Value{details.Value, details.SecretValue})
	}

	_, err := r.Require("none")
	require.NoError(t, err)
	_, err = r.Require("zome")
	var typed struct {
		Zone string `pulumi:"zome"`
	}
	for _, err := range []error{err, r.Into(&typed)} {
		wiretest.Fails(t, err, codec.ErrMissing, "zome")
		require.ErrorContains(t, err, `it has "listed", "none", "pool", "zone"`)
	}
}

func TestUnknownSecretAndBadPayloads(t *testing.T) {
	output, err := reference(t, `{"name":@unknown}`).Require("any")
	require.NoError(t, err)
	assert.Equal(t, codec.KindUnknown, output.Kind())

	hidden := reference(t, `{"outputs":S({"CANARY":1})S,"secretOutputNames":[]}`)
	output, err = hidden.Require("CANARY")
	require.NoError(t, err)
	assert.True(t, output.IsSecret())
	_, err = hidden.Require("other")
	wiretest.Fails(t, err, codec.ErrMissing, "other")

	var typed struct {
		N codec.Output[int] `pulumi:"CANARY"`
	}
	require.NoError(t, hidden.Into(&typed))
	assert.True(t, typed.N.Equal(codec.KnownOutput(1).WithSecret()))
	require.NoError(t, reference(t, `{"name":"n"}`).Into(&typed))
	assert.True(t, typed.N.IsUnknown())

	for _, bad := range []string{`{}`, `[]`, `{"outputs":"CANARY"}`} {
		_, err = stackref.New(wiretest.Value(t, bad))
		wiretest.Fails(t, err, codec.ErrType, "")
	}
}

func TestAnElidedSecretIsExplained(t *testing.T) {
	payload, err := codec.DecodeBytes[codec.Value](wiretest.Sample(t, "structs/stackref-elided.pb"))
	require.NoError(t, err)
	r, err := stackref.New(payload)
	require.NoError(t, err)
	var typed struct {
		Password secret.Value[string] `pulumi:"dbPassword"`
	}
	require.ErrorContains(t, r.Into(&typed), "cannot decrypt")
}

func ExampleReference_Into() {
	wire, err := os.ReadFile("../../testdata/structs/stackref-nested-secret.pb")
	if err != nil {
		log.Fatal(err)
	}
	payload, err := codec.DecodeBytes[codec.Value](wire)
	if err != nil {
		log.Fatal(err)
	}
	network, err := stackref.New(payload)
	if err != nil {
		log.Fatal(err)
	}
	var outputs struct {
		Port int                    `pulumi:"port"`
		Keys secret.Value[[]string] `pulumi:"secretList"`
	}
	err = network.Into(&outputs)
	fmt.Println(network.Name(), outputs, len(outputs.Keys.Reveal()), err)
	// Output: organization/network/dev {5432 [secret]} 2 <nil>
}
