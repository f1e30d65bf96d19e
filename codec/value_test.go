package codec_test

import (
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/leaktest"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func okOf[T any](_ T, ok bool) bool { return ok }

// answering lists the kinds whose accessor accepts v.
func answering(v codec.Value) (kinds []codec.Kind) {
	for kind, ok := range map[codec.Kind]bool{
		codec.KindBool: okOf(v.AsBool()), codec.KindNumber: okOf(v.AsNumber()), codec.KindString: okOf(v.AsString()),
		codec.KindAsset: okOf(v.AsAsset()), codec.KindArchive: okOf(v.AsArchive()), codec.KindRef: okOf(v.AsRef()),
		codec.KindList: len(maps.Collect(v.Items())) > 0, codec.KindMap: len(maps.Collect(v.Entries())) > 0,
	} {
		if ok {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func TestAccessorsLookThroughOutputsButNotSecrets(t *testing.T) {
	for data, kind := range map[string]codec.Kind{
		`true`: codec.KindBool, `1`: codec.KindNumber, `"s"`: codec.KindString, `{@bytes,"value":"/w=="}`: codec.KindString,
		`[1]`: codec.KindList, `{"a":1}`: codec.KindMap, `{@asset}`: codec.KindAsset, `{@archive}`: codec.KindArchive,
		`{@ref,"urn":"u"}`: codec.KindRef,
	} {
		assert.Equal(t, []codec.Kind{kind}, answering(wiretest.Value(t, data)))
		assert.Equal(t, []codec.Kind{kind}, answering(wiretest.Value(t, `{@output,"value":`+data+`}`)))

		hidden := wiretest.Value(t, `{@output,"secret":false,"value":S(`+data+`)S}`)
		assert.Equal(t, kind, hidden.Kind())
		assert.True(t, hidden.IsSecret())
		assert.Empty(t, answering(hidden))
		assert.False(t, okOf(hidden.Len()))
		assert.Equal(t, []codec.Kind{kind}, answering(hidden.Reveal()))
	}
	for _, data := range []string{`null`, `@unknown`, `{@output}`} {
		assert.Empty(t, answering(wiretest.Value(t, data)))
	}
}

func TestUnknownAndNullOutputsDiffer(t *testing.T) {
	pending := wiretest.Value(t, `{@output,"dependencies":["apple"]}`)
	nothing := wiretest.Value(t, `{@output,"value":null,"dependencies":["pear","apple"]}`)
	assert.Equal(t, codec.KindUnknown, pending.Kind())
	assert.Equal(t, codec.KindNull, nothing.Kind())
	assert.Equal(t, []resourceref.URN{"apple", "pear"}, nothing.Dependencies())

	var kinds []codec.Kind
	for _, item := range wiretest.Value(t, `["first",@unknown,null,"last"]`).Items() {
		kinds = append(kinds, item.Kind())
	}
	assert.Equal(t, []codec.Kind{codec.KindString, codec.KindUnknown, codec.KindNull, codec.KindString}, kinds)
}

func TestByteStrings(t *testing.T) {
	const wire = `{@bytes,"value":"/wDDKA=="}`
	got, _ := wiretest.Value(t, wire).AsString()
	assert.Equal(t, "\xff\x00\xc3\x28", got)
	wiretest.Encodes(t, wire, got)
}

func TestReferences(t *testing.T) {
	for wire, want := range map[string]resourceref.Ref{
		`{@ref,"urn":"u"}`:                                     {URN: "u"},
		`{@ref,"urn":"u","id":""}`:                             {URN: "u", IDUnknown: true},
		`{@ref,"urn":"u","id":@unknown}`:                       {URN: "u", IDUnknown: true},
		`{@ref,"urn":"u","id":"t-1","packageVersion":"1.2.3"}`: {URN: "u", ID: "t-1", PackageVersion: "1.2.3"},
		`{@ref,"urn":"u","id":"t-2","packageVersion":""}`:      {URN: "u", ID: "t-2"},
	} {
		v := wiretest.Value(t, wire)
		got, _ := v.AsRef()
		assert.Equal(t, want, got)
		assert.False(t, v.ContainsUnknown())
	}
	wiretest.Encodes(t, `{@ref,"urn":"u","id":@unknown}`, resourceref.Ref{URN: "u", IDUnknown: true})
	wiretest.Fails(t, errorOf(codec.ValueOf([]resourceref.Ref{{ID: "i", IDUnknown: true}})), codec.ErrMalformed, "[0]")
}

func TestAssets(t *testing.T) {
	const emptyHash = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	nested := asset.ArchiveOf(map[string]asset.Member{"sub": asset.ArchiveOf(map[string]asset.Member{"b": asset.FromText("two")})})
	const nestedWire = `{@archive,"assets":{"sub":{@archive,"assets":{"b":{@asset,"text":"two"}}}}}`
	for wire, want := range map[string]asset.Member{
		`{@asset}`:                                 asset.FromText(""),
		`{@asset,"text":"","path":"","uri":""}`:    asset.FromText(""),
		`{@asset,"hash":"` + emptyHash + `"}`:      asset.FromText("").WithHash(emptyHash),
		`{@asset,"hash":"29b3"}`:                   asset.FromHash("29b3"),
		`{@asset,"text":"t","uri":"u","path":"p"}`: asset.FromPath("p"),
		`{@asset,"text":"t","uri":"u"}`:            asset.FromURI("u"),
		`{@archive}`:                               asset.ArchiveOf(nil),
		`{@archive,"path":""}`:                     asset.ArchiveFromPath(""),
		`{@archive,"assets":{},"hash":"29b3"}`:     asset.ArchiveFromHash("29b3"),
		nestedWire:                                 nested,
	} {
		got, err := codec.DecodeValue[asset.Member](wiretest.Proto(t, wire))
		require.NoError(t, err)
		assert.Equal(t, want, got, wire)
	}
	wiretest.Encodes(t, nestedWire, nested)
	wiretest.Encodes(t, `[{@asset,"text":""},{@archive,"assets":{}}]`, []any{asset.Asset{}, &asset.Archive{}})
	for _, members := range []map[string]asset.Member{{"a": nil}, {"a": (*asset.Asset)(nil)}, {sig.Key: nested}} {
		wiretest.Fails(t, errorOf(codec.ValueOf(asset.ArchiveOf(members))), codec.ErrMalformed, "")
	}
}

func TestChildrenInheritMarks(t *testing.T) {
	v := wiretest.Value(t, `{@output,"dependencies":["a"],"value":S({"k":[S(1)S],"o":{@output,"dependencies":["b"]}})S}`)
	assert.Equal(t, []string{sig.Output, sig.Secret}, v.Envelopes())
	child, _ := v.Field("k")
	wiretest.Encodes(t, `{@output,"dependencies":["a"],"secret":true,"value":[1]}`, child)
	child, _ = v.Field("o")
	wiretest.Encodes(t, `{@output,"dependencies":["a","b"],"secret":true}`, child)
	assert.Equal(t, []resourceref.URN{"a"}, v.Dependencies())
	assert.Equal(t, []resourceref.URN{"a", "b"}, v.AllDependencies())
	assert.True(t, v.ContainsUnknown())
}

func TestASecretThatWeMakeHoldsNoOther(t *testing.T) {
	inner := wiretest.Value(t, `[S("x")S,{@output,"secret":true,"value":1,"dependencies":["a"]}]`)
	const flat = `S(["x",{@output,"value":1,"dependencies":["a"]}])S`
	wiretest.Encodes(t, flat, inner.WithSecret())
	wiretest.Encodes(t, flat, secret.New(secret.New(inner)))
	wiretest.Encodes(t, `{@output,"secret":true,"value":1,"dependencies":["a"]}`, codec.Number(1).WithDependencies("a").WithSecret())
}

func TestEqualComparesMeaning(t *testing.T) {
	groups := [][]string{
		{`S([S("x")S])S`, `S(["x"])S`, `{@output,"secret":true,"value":["x"]}`},
		{`[S("x")S]`},
		{`["x"]`, `{@output,"value":[{@bytes,"value":"eA=="}],"secret":false}`},
		{`@unknown`, `@typed`, `{@output}`},
		{`{@output,"value":[1],"dependencies":["a","b"]}`, `{@output,"value":[{@output,"value":1,"dependencies":["a"]}],"dependencies":["b","a"]}`},
		{`{@output,"value":[1],"dependencies":["a"]}`},
		{`{@ref,"urn":"urn:pulumi:s::p::t::n","id":""}`, `{@ref,"urn":"urn:pulumi:s::p::t::n","id":@unknown,"name":"n"}`},
		{`{@ref,"urn":"urn:pulumi:s::p::t::n"}`},
		{`{@asset}`, `{@asset,"text":"","__pulumiAsset":true}`},
		{`null`}, {`S(null)S`}, {`[]`}, {`{}`}, {`{"a":null}`}, {`false`}, {`0`}, {`""`},
	}
	for i, group := range groups {
		for j, other := range groups {
			for _, a := range group {
				for _, b := range other {
					x, y := wiretest.Value(t, a), wiretest.Value(t, b)
					assert.Equal(t, i == j, cmp.Equal(x, y), "%s and %s", a, b)
					assert.Equal(t, i == j, len(codec.Diff(x, y)) == 0, "%s and %s", a, b)
					assert.False(t, i != j && reflect.DeepEqual(x, y), "%s and %s", a, b)
				}
			}
		}
	}
	assert.True(t, codec.Number(math.NaN()).Equal(codec.Number(-math.NaN())))
	assert.False(t, reflect.DeepEqual(codec.String("ab"), codec.String("ac")))
	assert.False(t, reflect.TypeFor[codec.Value]().Comparable() || reflect.TypeFor[codec.Output[int]]().Comparable())
}

func TestNothingPrintsASecret(t *testing.T) {
	deep := wiretest.Value(t, `{"host":"db","users":[{"pw":S({"CANARY":"CANARY"})S}],"key":{@output,"value":"CANARY","secret":true}}`)
	assert.Equal(t, `{"host": "db", "key": [secret], "users": [{"pw": [secret]}]}`, deep.String())
	child, err := deep.Get(wiretest.Path(t, "users[0].pw.CANARY"))
	require.NoError(t, err)
	partlyUnknown, err := codec.DecodeValue[codec.Output[[]string]](wiretest.Proto(t, `[S("CANARY")S,@unknown]`))
	require.NoError(t, err)

	for _, printed := range []string{
		leaktest.Print(t, deep, child),
		leaktest.Print(t, child, codec.Value{}),
		leaktest.Print(t, codec.KnownOutput("CANARY-a").WithSecret(), codec.KnownOutput("CANARY-b").WithSecret()),
		leaktest.Print(t, codec.KnownOutput([]secret.Value[string]{secret.New("CANARY")}), codec.Output[[]secret.Value[string]]{}),
		leaktest.Print(t, partlyUnknown, codec.Output[[]string]{}),
	} {
		assert.False(t, leaktest.Leaked(printed, "CANARY"))
	}
}

func TestPlainJSON(t *testing.T) {
	v, err := codec.ValueOf([]any{31000001, int64(1 << 60), 2.5, 1e300, math.Inf(-1), "\xff", codec.Unknown(), secret.New(1), asset.FromPath("p")})
	require.NoError(t, err)
	got, err := json.Marshal(v)
	require.NoError(t, err)
	const want = `[31000001,1152921504606846976,2.5,1e+300,"-Inf","b\"/w==\"","[unknown]","[secret]",{"asset":{"path":"p"}}]`
	assert.Equal(t, want, string(got))
}

func TestIndex(t *testing.T) {
	list := wiretest.Value(t, `{@output,"secret":true,"dependencies":["u"],"value":["a","b"]}`)
	item, ok := list.Index(1)
	assert.True(t, ok)
	wiretest.Encodes(t, `{@output,"secret":true,"dependencies":["u"],"value":"b"}`, item)
	for _, i := range []int{-1, 2} {
		assert.False(t, okOf(list.Index(i)))
	}
	assert.False(t, okOf(wiretest.Value(t, `{"0":1}`).Index(0)))
}
