package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

func TestOutputHoldsEachState(t *testing.T) {
	type field = one[codec.Output[int]]
	states := map[string]codec.Output[int]{
		`{}`:                 {},
		`{"v":null}`:         codec.NullOutput[int](),
		`{"v":S(null)S}`:     codec.NullOutput[int]().WithSecret(),
		`{"v":0}`:            codec.KnownOutput(0),
		`{"v":1}`:            codec.KnownOutput(1),
		`{"v":S(0)S}`:        codec.KnownOutput(0).WithSecret(),
		`{"v":@unknown}`:     codec.UnknownOutput[int](),
		`{"v":S(@unknown)S}`: codec.UnknownOutput[int]().WithSecret(),

		`{"v":{@output,"dependencies":["a"]}}`:                             codec.UnknownOutput[int]().WithDependencies("a"),
		`{"v":{@output,"value":7,"secret":true,"dependencies":["a","b"]}}`: codec.KnownOutput(7).WithSecret().WithDependencies("b", "a"),
	}
	for wire, output := range states {
		bothWays(t, wire, field{output})
		for otherWire, other := range states {
			assert.Equal(t, wire == otherWire, output.Equal(other))
		}
	}
	wiretest.Encodes(t, `[null]`, []codec.Output[int]{{}})
}

func TestOutputGivesASecretOnlyToReveal(t *testing.T) {
	hidden := decode[codec.Output[[]string]](t, `["a",S("b")S]`)
	got, ok := hidden.Get()
	assert.False(t, ok)
	assert.Nil(t, got)
	got, ok = hidden.Reveal()
	assert.True(t, ok)
	assert.Equal(t, []string{"a", "b"}, got)
	wiretest.Encodes(t, `S(["a","b"])S`, hidden)

	got, _ = decode[codec.Output[[]string]](t, `["a"]`).Get()
	assert.Equal(t, []string{"a"}, got)
}

func TestAPartlyUnknownOutputEncodesAsItCame(t *testing.T) {
	const wire = `["a",@typed,S("b")S,{@output,"value":"c","dependencies":["z","y"]}]`
	o := decode[codec.Output[[]string]](t, wire)
	assert.True(t, o.IsUnknown() && o.IsSecret())
	assert.False(t, okOf(o.Reveal()))
	assert.Equal(t, []resourceref.URN{"y", "z"}, o.Dependencies())
	wiretest.Encodes(t, wire, o)
	wiretest.Encodes(t, `{@output,"secret":true,"dependencies":["z","y"]}`, codec.Apply(o, func(s []string) int { return len(s) }))

	assert.True(t, decode[codec.Output[map[string]any]](t, `{"a":[@unknown]}`).IsUnknown())
	refuses[codec.Output[[]string]](t, `[@unknown,1]`, codec.ErrType, "[1]")
}

func TestAnInnerOutputHoldsItsOwnUnknown(t *testing.T) {
	outer := decode[codec.Output[[]codec.Output[int]]](t, `[@unknown,S(1)S]`)
	items, known := outer.Reveal()
	assert.True(t, known)
	assert.True(t, outer.IsUnknown() && codec.KnownOutput(items).IsUnknown())
	assert.False(t, codec.KnownOutput(items[1:]).IsUnknown())
	assert.True(t, items[0].IsUnknown() && items[0].IsSecret())
	wiretest.Encodes(t, `S([@unknown,1])S`, outer)
	wiretest.Encodes(t, `S({"v":1})S`, codec.KnownOutput(one[secret.Value[int]]{secret.New(1)}))
}

func TestAnOutputBuiltInGoHasTheMarksOfItsParts(t *testing.T) {
	type login struct {
		Password string `pulumi:"password,secret"`
	}
	o := codec.KnownOutput([]login{{"CANARY"}})
	assert.Equal(t, "[secret]", o.String())
	wiretest.Encodes(t, `S(1)S`, codec.Apply(o, func(logins []login) int { return len(logins) }))
	assert.Equal(t, []resourceref.URN{"a"}, codec.KnownOutput[any](codec.Bool(true).WithDependencies("a")).Dependencies())
}

func TestApplyKeepsTheMarksOfBoth(t *testing.T) {
	user := codec.KnownOutput("admin").WithDependencies("a")
	for password, want := range map[string]string{
		`{}`:                 `{}`,
		`{"v":S("pw")S}`:     `{"v":{@output,"dependencies":["a"],"secret":true,"value":"admin:pw"}}`,
		`{"v":S(@unknown)S}`: `{"v":{@output,"dependencies":["a"],"secret":true}}`,
		`{"v":null}`:         `{"v":{@output,"dependencies":["a"],"value":null}}`,
	} {
		login := codec.Apply2(user, decode[one[codec.Output[string]]](t, password).V, func(a, b string) string { return a + ":" + b })
		wiretest.Encodes(t, want, one[codec.Output[string]]{login})
	}
}

func TestOneTypeForPlainAndSecret(t *testing.T) {
	type service struct {
		URL   codec.Output[string] `pulumi:"url"`
		Token codec.Output[string] `pulumi:"token"`
	}
	got := decode[map[string]service](t, `{"one":{"url":"a","token":S("t")S},"two":{"url":S("b")S,"token":"open"}}`)
	assert.Equal(t, []string{"a", "[secret]", "[secret]", "open"}, []string{
		got["one"].URL.String(), got["one"].Token.String(), got["two"].URL.String(), got["two"].Token.String(),
	})
}
