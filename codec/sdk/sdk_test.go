package sdk_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

var everything = sdk.FromDeploymentInfo([]int32{0, 1, 2, 13})

type urns = []resourceref.URN

func TestFeatures(t *testing.T) {
	f := sdk.FromDeploymentInfo([]int32{-1, 0, 3, 17, 62, 900})
	assert.Equal(t, sdk.Features{}.With(sdk.Secrets, 3, sdk.InvokeOutputValues, sdk.Unknowns), f)
	assert.True(t, f.OutputValuesIf(sdk.InvokeOutputValues).Has(sdk.OutputValues))
	assert.False(t, everything.OutputValuesIf(sdk.CallOutputValues).Has(sdk.OutputValues))

	f, err := sdk.FromSupportsFeature(func(id string) (bool, error) {
		return id == "resourceReferences" || id == "registerResourceOutputValues", nil
	})
	require.NoError(t, err)
	assert.Equal(t, sdk.Features{}.With(sdk.References, sdk.RegisterOutputValues, sdk.Unknowns), f)

	down := errors.New("down")
	_, err = sdk.FromSupportsFeature(func(string) (bool, error) { return false, down })
	require.ErrorIs(t, err, down)
}

func TestDowngrade(t *testing.T) {
	for _, c := range []struct {
		lacks         sdk.Feature
		before, after string
	}{
		{sdk.CallOutputValues, `[S(S(@typed)S)S,{@output}]`, `[S(S(@typed)S)S,{@output}]`},
		{sdk.OutputValues, `[{@output,"dependencies":["a"]},{@output,"value":null},{@output,"secret":true,"value":[S(1)S]}]`, `[@unknown,null,S([1])S]`},
		{sdk.OutputValues, `{@output,"secret":false,"value":S(1)S}`, `S(1)S`},
		{
			sdk.References, `[{@ref,"urn":"u"},{@ref,"urn":"u","id":""},{@ref,"urn":"u","id":@unknown},S({@ref,"urn":"u","id":"t-1"})S]`,
			`["u",@unknown,@unknown,S("t-1")S]`,
		},
		{sdk.Secrets, `[S(S(1)S)S,{@output,"secret":true,"dependencies":["a"]}]`, `[1,{@output,"dependencies":["a"]}]`},
		{sdk.Unknowns, `{"ids":["first",@unknown,null,"last"],"s":S(@unknown)S,"o":{@output}}`, `{"ids":["first",null,null,"last"]}`},
		{sdk.Unknowns, `{@ref,"urn":"u","id":@unknown}`, `{@ref,"urn":"u","id":""}`},
		{sdk.ByteStrings, `[{@bytes,"value":"aGk="},{@asset,"text":{@bytes,"value":"aGk="}}]`, `["hi",{@asset,"text":"hi"}]`},
	} {
		got, err := sdk.Downgrade(wiretest.Value(t, c.before), everything.Without(c.lacks), codec.RevealSecrets(), sdk.DropUnknowns())
		require.NoError(t, err)
		wiretest.Encodes(t, c.after, got)
	}
}

func TestDowngradeLosesNothingUnasked(t *testing.T) {
	for _, c := range []struct {
		lacks       sdk.Feature
		value, path string
		cause       error
	}{
		{sdk.Secrets, `{"a":[S({"CANARY":S(1)S})S]}`, "a[0]", codec.ErrSecret},
		{sdk.Secrets, `{"a":{@output,"secret":true}}`, "a", codec.ErrSecret},
		{sdk.Unknowns, `{"ids":["first",@unknown]}`, "ids[1]", codec.ErrUnknown},
		{sdk.Unknowns, `{"a":{@output}}`, "a", codec.ErrUnknown},
		{sdk.Unknowns, `{"a":{@ref,"urn":"u","id":""}}`, "a", codec.ErrUnknown},
		{sdk.ByteStrings, `{"blob":{@bytes,"value":"/wDDKA=="}}`, "blob", codec.ErrMalformed},
		{sdk.ByteStrings, `{"a":S({"CANARY":{@asset,"text":{@bytes,"value":"/w=="}}})S}`, "a", codec.ErrMalformed},
	} {
		_, err := sdk.Downgrade(wiretest.Value(t, c.value), everything.Without(c.lacks))
		wiretest.Fails(t, err, c.cause, c.path)
	}
}

func TestSkipNullsKeepsMarkedNulls(t *testing.T) {
	v := wiretest.Value(t, `{"n":null,"l":[null],"empty":S(null)S,"o":{@output,"value":null},"s":S({"n":null})S}`)
	wiretest.Encodes(t, `{"l":[null],"empty":S(null)S,"o":{@output,"value":null},"s":S({})S}`, sdk.SkipNulls(v))
}

func TestUpgradeToOutputs(t *testing.T) {
	v := wiretest.Value(t, `[1,@typed,S([S(2)S])S,S(@unknown)S]`)
	wiretest.Encodes(t, `[1,{@output},{@output,"secret":true,"value":[2]},{@output,"secret":true}]`, sdk.UpgradeToOutputs(v))
}

func TestPortable(t *testing.T) {
	const urn = `"urn":"urn:pulumi:s::p::a:b:C::n"`
	for before, after := range map[string]string{
		`[@typed,S(@typed)S,S([@typed])S]`:                                      `[@unknown,{@output,"secret":true},S([@unknown])S]`,
		`S({"a":[S(S(1)S)S]})S`:                                                 `S({"a":[1]})S`,
		`{@output,"secret":false,"value":S(1)S}`:                                `S(1)S`,
		`{@output,"dependencies":["a"],"value":[S(1)S]}`:                        `{@output,"dependencies":["a"],"secret":true,"value":[1]}`,
		`{@output,"dependencies":["b"],"value":{@output,"dependencies":["a"]}}`: `{@output,"dependencies":["a","b"]}`,
		`[{@archive},{@asset,"text":"t","uri":"u"}]`:                            `[{@archive,"assets":{}},{@asset,"uri":"u"}]`,
		`{@ref,` + urn + `,"id":""}`:                                            `{@ref,` + urn + `,"id":@unknown}`,
		`{@bytes,"value":"aGk="}`:                                               `"hi"`,
	} {
		got, err := sdk.Portable(wiretest.Value(t, before))
		require.NoError(t, err)
		wiretest.Encodes(t, after, got)
	}
	for _, hopeless := range []string{
		`{@bytes,"value":"/w=="}`, `{@asset,"text":""}`, `{@archive,"hash":"29b3"}`, `{@archive,"assets":{"a":{@asset}}}`, `{@ref,"urn":"u"}`,
	} {
		_, err := sdk.Portable(wiretest.Value(t, `{"a":S({"CANARY":`+hopeless+`})S}`))
		wiretest.Fails(t, err, codec.ErrMalformed, "a")
	}
}

func TestLiftSecrets(t *testing.T) {
	got, err := sdk.LiftSecrets(wiretest.Value(t, `{"p":{"a":[S(1)S]},"q":S([S("x")S])S,"plain":1}`))
	require.NoError(t, err)
	wiretest.Encodes(t, `{"p":S({"a":[1]})S,"q":S(["x"])S,"plain":1}`, got)
	_, err = sdk.LiftSecrets(wiretest.Value(t, `S({})S`))
	wiretest.Fails(t, err, codec.ErrType, "")
}

func TestRepair(t *testing.T) {
	leaked := func(short string) any { return wiretest.Proto(t, short).AsInterface() }
	got, err := sdk.Repair(map[string]any{"keys": leaked(`S(S(["x"])S)S`), "n": 1, "later": leaked(`@typed`)})
	require.NoError(t, err)
	wiretest.Encodes(t, `{"keys":S(["x"])S,"n":1,"later":@typed}`, got)
	_, err = sdk.Repair(leaked(`{"a":S({"CANARY":{@secret}})S}`))
	wiretest.Fails(t, err, codec.ErrMalformed, "a")
	_, err = sdk.Repair(map[string]any{"a": map[string]any{sig.Key: sig.Secret, "value": time.Time{}.AddDate(-5, 0, 0)}})
	wiretest.Fails(t, err, codec.ErrWithheld, "a")
}

func TestResourceInputs(t *testing.T) {
	v := wiretest.Value(t, `{"id":"x","urn":{@output,"dependencies":["no"]},"plain":{"id":1},
		"mixed":[{@output,"dependencies":["b"]},S({@ref,"urn":"c"})S,{@ref,"urn":"a"}]}`)
	got, err := sdk.ResourceInputs(v, everything.Without(sdk.OutputValues))
	require.NoError(t, err)
	wiretest.Encodes(t, `{"plain":{"id":1},"mixed":[@unknown,S({@ref,"urn":"c"})S,{@ref,"urn":"a"}]}`, got.Properties)
	assert.Equal(t, map[string]urns{"plain": nil, "mixed": {"a", "b", "c"}}, got.PropertyDependencies)

	for peer, want := range map[sdk.Features]urns{everything: {"b", "c"}, everything.Without(sdk.References): {"a", "b", "c"}} {
		got, err = sdk.ResourceInputs(v, peer, sdk.ExcludeReferences())
		require.NoError(t, err)
		assert.Equal(t, want, got.Dependencies)
	}
}

func TestResolve(t *testing.T) {
	r := sdk.Registration{
		Inputs:  wiretest.Value(t, `{"echoed":1,"input":S(2)S}`),
		Outputs: wiretest.Value(t, `{"echoed":3,"null":null,"list":S([S(4)S])S,"partly":[S(5)S,@unknown],"undeclared":6,"id":7}`),
	}
	const returned = `"echoed":3,"null":null,"list":S([4])S,"partly":S(@unknown)S,`
	for _, c := range []struct {
		preview, keepUnknowns bool
		rest                  string
	}{
		{false, false, `"input":S(2)S,"missing":null`},
		{false, true, `"input":S(2)S,"missing":@unknown`},
		{true, false, `"input":@unknown,"missing":@unknown`},
	} {
		r.Preview, r.KeepUnknowns = c.preview, c.keepUnknowns
		got, err := r.Resolve("echoed", "null", "list", "partly", "input", "missing", "id")
		require.NoError(t, err)
		wiretest.Encodes(t, `{`+returned+c.rest+`}`, got)
	}

	pending, err := sdk.Registration{URN: "self", Preview: true, PropertyDependencies: map[string]urns{"a": {"child"}}}.Resolve("a")
	require.NoError(t, err)
	wiretest.Encodes(t, `{"a":{@output,"dependencies":["child","self"]}}`, pending)
}
