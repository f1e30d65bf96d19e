package sdk_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

func bag(t *testing.T, short string) *structpb.Struct {
	t.Helper()
	return wiretest.Proto(t, short).GetStructValue()
}

func assertBag(t *testing.T, short string, got *structpb.Struct) {
	t.Helper()
	assert.Equal(t, bag(t, short).AsMap(), got.AsMap())
}

type rule struct {
	Port  uint16 `pulumi:"port"`
	Proto string `pulumi:"proto,optional" provider:"replaceOnChanges,output"`
}

type server struct {
	Name     string            `pulumi:"name"              provider:"replaceOnChanges"`
	Size     *int              `pulumi:"size"`
	Password string            `pulumi:"password,optional" provider:"secret"`
	Rules    []rule            `pulumi:"rules"`
	Main     *rule             `pulumi:"main"`
	Tags     map[string]string `pulumi:"tags"`
	Image    *asset.Asset      `pulumi:"image"             provider:"replaceOnChanges"`
	Started  *time.Time        `pulumi:"started"`
	Extra    any               `pulumi:"extra"`
}

func TestPlainStructsInAPreview(t *testing.T) {
	const inputs = `{"name":S(@unknown)S,"size":@unknown,"rules":[{"port":@typed,"proto":S("tcp")S}],"main":@unknown,
		"tags":{"a":@unknown,"b":{@output,"value":"x","dependencies":["u"]}},"started":@unknown,"extra":[@unknown,S(1)S]`
	args, marks, err := sdk.DecodePlain[server](bag(t, inputs+`,"unused":@unknown}`))
	require.NoError(t, err)
	assert.True(t, marks.HasUnknown())
	assert.Equal(t, server{Rules: []rule{{0, "tcp"}}, Tags: map[string]string{"a": "", "b": "x"}, Extra: []any{nil, 1.0}}, args)
	assert.NotContains(t, fmt.Sprintf("%+v", marks), "tcp")

	outputs, err := marks.Encode(struct {
		server
		Host string `pulumi:"host"`
	}{args, "h"}, everything)
	require.NoError(t, err)
	assertBag(t, strings.Replace(inputs, "@typed", "@unknown", 1)+`,"password":S("")S,"host":"h"}`, outputs)

	outputs, err = marks.Encode(map[string]any{"rules": []int{1, 2}, "tags": "joined"}, everything.Without(sdk.OutputValues))
	require.NoError(t, err)
	assertBag(t, `{"rules":S(@unknown)S,"tags":@unknown}`, outputs)

	_, err = marks.Encode(args, everything.Without(sdk.Unknowns))
	require.ErrorIs(t, err, codec.ErrUnknown)
	_, _, err = sdk.DecodePlain[server](bag(t, `{"name":"n","tags":S({"CANARY":1})S}`))
	wiretest.Fails(t, err, codec.ErrType, "tags")
}

// pair reads itself with Into, which knows nothing of previews.
type pair [2]int

func (p *pair) UnmarshalProperty(v codec.Value) error { return v.Into((*[2]int)(p)) }

func TestAnUnmarshalerThatMeetsAnUnknownIsUnknownAsAWhole(t *testing.T) {
	type args struct {
		Pair pair              `pulumi:"pair"`
		Kept codec.Output[int] `pulumi:"kept"`
	}
	got, marks, err := sdk.DecodePlain[args](bag(t, `{"pair":[1,@unknown],"kept":S(@unknown)S}`))
	require.NoError(t, err)
	assert.True(t, got.Kept.IsUnknown() && got.Kept.IsSecret())
	outputs, err := marks.Encode(got, everything)
	require.NoError(t, err)
	assertBag(t, `{"pair":@unknown,"kept":S(@unknown)S}`, outputs)
}

func TestCheckFillsInDefaults(t *testing.T) {
	defaults := server{Size: new(0), Main: &rule{Port: 80, Proto: "tcp"}, Tags: map[string]string{"by": "us"}}
	for news, want := range map[string]string{
		`{"name":"n","__defaults":[]}`: `{"name":"n","__defaults":[],"size":0,"main":{"port":80,"proto":"tcp"},"tags":{"by":"us"}}`,
		`{"name":@unknown,"size":S(null)S,"main":S({"port":1})S,"tags":{},"password":"pw"}`: `{"name":@unknown,"size":S(0)S,
			"main":S({"port":1,"proto":"tcp"})S,"tags":{},"password":S("pw")S}`,
		`{"name":"n","size":@unknown,"main":@unknown,"tags":@unknown}`: `{"name":"n","size":@unknown,"main":@unknown,"tags":@unknown}`,
	} {
		checked, failures, err := sdk.Check(bag(t, news), defaults, codec.RefuseExtraKeys())
		require.NoError(t, err)
		assert.Empty(t, failures)
		assertBag(t, want, checked)
	}
}

func TestCheckWordsFailuresForUsers(t *testing.T) {
	_, failures, err := sdk.Check(bag(t, `{"size":"3","rules":[{"port":70000},{"port":1,"prot":""}],"main":[],
		"tags":S({"CANARY":1})S,"image":true,"started":S("CANARY")S}`), server{}, codec.RefuseExtraKeys())
	require.NoError(t, err)
	assert.Equal(t, []sdk.Failure{
		{"image", "expected an asset, found a bool"},
		{"main", "expected a map, found a list"},
		{"name", "a value is required"},
		{"rules[0].port", "expected a whole number from 0 to 65535"},
		{"rules[1].prot", "there is no such property; the properties are port, proto"},
		{"size", "expected a whole number, found a string"},
		{"started", "the value is not valid; the reason is withheld, because it could show a secret"},
		{"tags", "expected a string, found a number"},
	}, failures)

	type broken struct {
		Done chan int `pulumi:"done"`
	}
	_, _, err = sdk.Check(bag(t, `{"done":1}`), broken{})
	require.ErrorIs(t, err, codec.ErrUnsupported)
}

func TestDiff(t *testing.T) {
	type kinds = map[string]sdk.ChangeKind
	const hashed, ref = `{@asset,"hash":"h"`, `{@ref,"urn":"u","id":`
	for _, c := range []struct {
		olds, news string
		want       kinds
		ignore     []string
	}{
		{olds: `"name":"a","size":1`, news: `"name":"b","size":2`, want: kinds{"name": sdk.UpdateReplace, "size": sdk.Update}},
		{olds: `"name":null,"main":{"port":1,"proto":S(null)S}`, news: `"size":null,"main":{"port":1}`},
		{olds: `"name":"a","host":"h"`, news: `"name":{@output,"value":"a","dependencies":["u"]},"__defaults":[]`},
		{olds: `"name":"a"`, news: `"name":S("a")S`, want: kinds{"name": sdk.Update}},
		{olds: `"main":S({"proto":"a"})S`, news: `"main":{"proto":S("a")S}`, want: kinds{"main": sdk.Update}},
		{olds: `"main":S({"proto":S("a")S})S`, news: `"main":S({"proto":"a"})S`},
		{olds: `"main":S({"port":1,"proto":"a"})S`, news: `"main":S({"port":2,"proto":"a"})S`, want: kinds{"main": sdk.Update}},
		{olds: `"rules":[{"proto":"a"}]`, news: `"rules":S([{"proto":"b"}])S`, want: kinds{"rules": sdk.UpdateReplace}},
		{olds: `"tags":S({"CANARY":"a"})S`, news: `"tags":S({})S`, want: kinds{"tags": sdk.Update}},
		{olds: `"rules":[{"port":1}]`, news: `"rules":[{"port":2},{"port":3},{"proto":"a"}]`,
			want: kinds{"rules[0].port": sdk.Update, "rules[1]": sdk.Add, "rules[2]": sdk.AddReplace}},
		{olds: `"main":{"proto":"a"},"tags":{}`, news: ``, want: kinds{"main": sdk.DeleteReplace, "tags": sdk.Delete}},
		{olds: `"main":{"port":1},"size":1`, news: `"main":@unknown,"size":@unknown`, want: kinds{"main": sdk.UpdateReplace, "size": sdk.Update}},
		{olds: `"extra":[1,null]`, news: `"extra":[1]`, want: kinds{"extra[1]": sdk.Delete}},
		{olds: `"image":` + hashed + `},"extra":[` + hashed + `,"path":"a"}]`, news: `"image":` + hashed + `,"text":"x"},"extra":[` + hashed + `,"path":"b"}]`},
		{olds: `"image":` + hashed + `}`, news: `"image":{@asset,"hash":"other","text":"x"}`, want: kinds{"image": sdk.UpdateReplace}},
		{olds: `"extra":` + ref + `"i","packageVersion":"1.0.0"}`, news: `"extra":` + ref + `"i","packageVersion":"2.0.0"}`},
		{olds: `"extra":` + ref + `"i"}`, news: `"extra":` + ref + `""}`, want: kinds{"extra": sdk.Update}},
		{olds: `"name":"a","rules":S([{"proto":"a"}])S`, news: `"name":"b","rules":S([{"proto":"b"}])S`, ignore: []string{"name", "rules[*].proto"}},
		{olds: ``, news: `"tags":{"a.b":"1"}`, ignore: []string{`tags["a.b"]`}},
		{olds: `"tags":{}`, news: `"tags":{"a.b":"1","c":"2"}`, ignore: []string{"tags.c"}, want: kinds{`tags["a.b"]`: sdk.Add}},
	} {
		got, err := sdk.Diff[server](bag(t, "{"+c.olds+"}"), bag(t, "{"+c.news+"}"), c.ignore)
		require.NoError(t, err)
		assert.Equal(t, fmt.Sprint(c.want), fmt.Sprint(got.Detailed), "%s to %s", c.olds, c.news)
	}

	got, err := sdk.Diff[server](bag(t, `{"size":1,"rules":[{},{}]}`), bag(t, `{"name":"b","rules":[{"port":1},{"proto":"a"}]}`), nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"name", "rules", "size"}, got.Diffs)
	assert.Equal(t, []string{"name", "rules"}, got.Replaces)

	_, err = sdk.Diff[struct{ Untagged int }](nil, nil, nil)
	require.ErrorIs(t, err, codec.ErrUnsupported)
}

type urnList []string

func (l urnList) GetUrns() []string { return l }

func TestDependenciesOfAConstructOrCall(t *testing.T) {
	const self, covered = `"__self__":{@ref,"urn":"me"}`, `[{@output,"dependencies":["a"],"value":1},2]`
	lists := map[string]urnList{"__self__": {"me", "x"}, "id": {"a"}, "urn": {}, "covered": {"a"}, "short": {"a", "b"}, "ref": {"r"}, "gone": {"a"}}
	merged, err := sdk.MergeDependencies(wiretest.Value(t, `{`+self+`,"id":S("i")S,"urn":"u","covered":`+covered+`,"short":`+covered+`,"ref":{@ref,"urn":"r"}}`), lists)
	require.NoError(t, err)
	wiretest.Encodes(t, `{`+self+`,"id":{@output,"dependencies":["a"],"secret":true,"value":"i"},"urn":"u","covered":`+covered+`,
		"short":{@output,"dependencies":["a","b"],"value":`+covered+`},"ref":{@ref,"urn":"r"},"gone":{@output,"dependencies":["a"],"value":null}}`, merged)

	split, back, err := sdk.SplitDependencies(merged, everything.Without(sdk.OutputValues))
	require.NoError(t, err)
	wiretest.Encodes(t, `{`+self+`,"id":S("i")S,"urn":"u","covered":[1,2],"short":[1,2],"ref":{@ref,"urn":"r"},"gone":null}`, split)
	assert.Equal(t, map[string][]string{"__self__": {"me"}, "id": {"a"}, "urn": {}, "covered": {"a"}, "short": {"a", "b"}, "ref": {"r"}, "gone": {"a"}}, back)

	me := codec.KnownOutput(resourceref.Ref{URN: "me"})
	split, back, err = sdk.SplitDependencies(map[string]any{"__self__": me.WithDependencies("x")}, everything)
	require.NoError(t, err)
	wiretest.Encodes(t, `{`+self+`}`, split)
	assert.Equal(t, []string{"me", "x"}, back["__self__"])
	_, _, err = sdk.SplitDependencies(map[string]any{"__self__": me.WithSecret()}, everything)
	wiretest.Fails(t, err, codec.ErrSecret, "__self__")
}

func TestPlainJSON(t *testing.T) {
	v := wiretest.Value(t, `{"a":S({"b":S("pw")S})S,"c":{@output,"dependencies":["u"],"value":[{@ref,"urn":"u","id":"i"},@unknown]},"d":@unknown}`)
	text, err := sdk.PlainJSON(v, codec.RevealSecrets(), sdk.DropUnknowns())
	require.NoError(t, err)
	assert.Equal(t, `{"a":{"b":"pw"},"c":["i",null]}`, string(text))
	text, err = sdk.PlainJSON([]string{sig.Unknown, secret.Mask})
	require.NoError(t, err)
	assert.Equal(t, `["`+sig.Unknown+`","[secret]"]`, string(text))

	_, err = sdk.PlainJSON(v, sdk.DropUnknowns())
	wiretest.Fails(t, err, codec.ErrSecret, "a")
	for cause, x := range map[error]any{
		codec.ErrUnknown: resourceref.Ref{URN: "u", IDUnknown: true}, codec.ErrType: asset.FromText("x"), codec.ErrNumber: math.NaN(), codec.ErrMalformed: "\xff",
	} {
		_, err = sdk.PlainJSON([]any{secret.New(map[string]any{"CANARY": x})}, codec.RevealSecrets())
		wiretest.Fails(t, err, cause, "[0]")
	}
}

func TestPlainJSONWritesAnAPIsStructAsEncodingJSONDoes(t *testing.T) {
	type request struct {
		Count  int             `json:"count,omitempty"`
		Kept   string          `json:"kept"`
		Labels []string        `json:"labels,omitempty"`
		Name   string          `json:"name,omitempty"`
		Policy json.RawMessage `json:"policy,omitempty"`
		Zero   *int            `json:"zero,omitempty"`
	}
	for _, r := range []request{{Labels: []string{}}, {1, "k", []string{""}, "n", json.RawMessage(`{"a": [1.5, null]}`), new(0)}} {
		want, err := json.Marshal(r)
		require.NoError(t, err)
		got, err := sdk.PlainJSON(r)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	}
	_, err := sdk.PlainJSON(request{Policy: json.RawMessage(`{CANARY`)})
	wiretest.Fails(t, err, codec.ErrMalformed, "policy")
}

func TestEnumsPrintTheirNames(t *testing.T) {
	assert.Equal(t, "map[a:add b:update-replace c:7]", fmt.Sprint(map[string]sdk.ChangeKind{"a": sdk.Add, "b": sdk.UpdateReplace, "c": 7}))
	assert.Equal(t, "[Secrets 5 Unknowns]", sdk.Features{}.With(sdk.Unknowns, 5, sdk.Secrets).String())
	assert.True(t, sdk.AllFeatures().OutputValuesIf(sdk.InvokeOutputValues).Has(sdk.OutputValues))
}

func TestApply(t *testing.T) {
	errEmpty := errors.New("CANARY is empty")
	join := func(parts []codec.Output[string]) (joined string, err error) {
		for _, part := range parts {
			text, _ := part.Reveal()
			if joined += text; text == "" {
				return "", errEmpty
			}
		}
		return joined, nil
	}
	apply := func(short string) (codec.Output[string], error) {
		var parts []codec.Output[string]
		require.NoError(t, wiretest.Value(t, short).Into(&parts))
		return sdk.Apply(parts, join)
	}
	for parts, want := range map[string]string{
		`["a","b","c"]`: `"abc"`,
		`["a",S("b")S,{@output,"dependencies":["u"],"value":"c"}]`: `{@output,"dependencies":["u"],"secret":true,"value":"abc"}`,
		`["",S("b")S,@unknown]`: `S(@unknown)S`,
	} {
		got, err := apply(parts)
		require.NoError(t, err)
		wiretest.Encodes(t, want, got)
	}
	_, err := apply(`["a",""]`)
	require.ErrorIs(t, err, errEmpty)
	_, err = apply(`[S("a")S,""]`)
	wiretest.Fails(t, err, codec.ErrWithheld, "")
}

// message stands in for one of Pulumi's, with these bool fields set.
func message(t *testing.T, name string, flags ...string) proto.Message {
	t.Helper()
	typ := &descriptorpb.DescriptorProto{Name: &name}
	for i, flag := range flags {
		typ.Field = append(typ.Field, &descriptorpb.FieldDescriptorProto{Name: &flag, Number: new(int32(i + 1)), Type: descriptorpb.FieldDescriptorProto_TYPE_BOOL.Enum()})
	}
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{Name: new("t.proto"), Package: new("pulumirpc"), MessageType: []*descriptorpb.DescriptorProto{typ}}, nil)
	require.NoError(t, err)
	m := dynamicpb.NewMessage(file.Messages().Get(0))
	for i := range flags {
		m.Set(m.Descriptor().Fields().Get(i), protoreflect.ValueOfBool(true))
	}
	return m
}

func TestFromMessages(t *testing.T) {
	plain := sdk.Features{}.With(sdk.Unknowns)
	assert.Equal(t, plain, sdk.FromMessages(nil, (*structpb.Struct)(nil), message(t, "ConfigureRequest")))
	assert.Equal(t, plain.With(sdk.Secrets, sdk.ByteStrings), sdk.FromMessages(message(t, "ResourceInvokeRequest", "accepts_byte_string")))
	assert.Equal(t, plain.With(sdk.Secrets, sdk.References, sdk.OutputValues), sdk.FromMessages(message(t, "CallRequest", "accepts_output_values")))
}

func TestRegistrationInto(t *testing.T) {
	var outputs struct {
		Host codec.Output[string] `pulumi:"host"`
		Port codec.Output[int]    `pulumi:"port"`
	}
	r := sdk.Registration{URN: "u", Outputs: wiretest.Value(t, `{"port":1,"other":2}`), Preview: true}
	require.NoError(t, r.Into(&outputs))
	wiretest.Encodes(t, `{"host":{@output,"dependencies":["u"]},"port":{@output,"dependencies":["u"],"value":1}}`, outputs)

	var all map[string]int
	require.NoError(t, r.Into(&all, codec.DropDependencies()))
	assert.Equal(t, map[string]int{"port": 1, "other": 2}, all)
	require.ErrorIs(t, r.Into(nil), codec.ErrUnsupported)
}

func TestSettingsInJSONText(t *testing.T) {
	type auth struct {
		User   string `pulumi:"user"`
		Region string `pulumi:"region"        provider:"replaceOnChanges"`
		Pass   string `pulumi:"pass,optional" provider:"secret"`
	}
	type settings struct {
		Auth    auth `pulumi:"auth"`
		Retries int  `pulumi:"retries,optional" provider:"replaceOnChanges"`
	}
	asText := func(short string) string { return strconv.Quote(wiretest.JSON(short)) }
	checked, failures, err := sdk.Check(bag(t, `{"auth":`+asText(`{"user":"u","pass":"pw"}`)+`,"retries":"3"}`), settings{Auth: auth{Region: "r"}}, codec.JSONStrings())
	require.NoError(t, err)
	assert.Empty(t, failures)
	assertBag(t, `{"auth":{"user":"u","region":"r","pass":S("pw")S},"retries":3}`, checked)

	changes, err := sdk.Diff[settings](bag(t, `{"auth":`+asText(`{"user":"a","region":"r"}`)+`,"retries":"3"}`),
		bag(t, `{"auth":`+asText(`{"region":"r","user":"b"}`)+`,"retries":3}`), nil, codec.JSONStrings())
	require.NoError(t, err)
	assert.Equal(t, map[string]sdk.ChangeKind{"auth.user": sdk.Update}, changes.Detailed)

	plain, marks, err := sdk.DecodePlain[settings](bag(t, `{"auth":`+asText(`{"user":S("u")S,"region":@unknown}`)+`}`), codec.JSONStrings())
	require.NoError(t, err)
	outputs, err := marks.Encode(plain, everything)
	require.NoError(t, err)
	assertBag(t, `{"auth":{"user":S("u")S,"region":@unknown,"pass":S("")S},"retries":0}`, outputs)
}

func TestAListThatComesBackInAnotherOrderIsSecretAsAWhole(t *testing.T) {
	_, marks, err := sdk.DecodePlain[map[string]any](bag(t, `{"a":[{"k":S("x")S},{"k":"y"}]}`))
	require.NoError(t, err)
	for returned, want := range map[string]string{
		`[{"k":"x","id":1},{"k":"z"}]`: `[{"k":S("x")S,"id":1},{"k":"z"}]`,
		`[{"k":"y"},{"k":"x"}]`:        `S([{"k":"y"},{"k":"x"}])S`,
		`[{},{"k":"x"}]`:               `S([{},{"k":"x"}])S`,
	} {
		outputs, err := marks.Encode(wiretest.Value(t, `{"a":`+returned+`}`), everything)
		require.NoError(t, err)
		assertBag(t, `{"a":`+want+`}`, outputs)
	}
}

func TestRequiredFieldsAndWholeDefaults(t *testing.T) {
	type gate struct {
		Port int  `pulumi:"port"`
		Deny bool `pulumi:"deny"`
	}
	type args struct {
		Zones []string       `pulumi:"zones,required"`
		Gates []gate         `pulumi:"gates"`
		Keys  map[string]int `pulumi:"keys" provider:"secret"`
	}
	checked, failures, err := sdk.Check(bag(t, `{"zones":@unknown}`), args{Gates: []gate{{Port: 80}}})
	require.NoError(t, err)
	assert.Empty(t, failures)
	const want = `{"zones":@unknown,"gates":[{"port":80,"deny":false}]}`
	assertBag(t, want, checked)

	plain, marks, err := sdk.DecodePlain[args](checked)
	require.NoError(t, err)
	outputs, err := marks.Encode(plain, everything)
	require.NoError(t, err)
	assertBag(t, want, outputs)

	changes, err := sdk.Diff[args](bag(t, `{"keys":{"CANARY":1}}`), bag(t, `{"keys":{}}`), nil)
	require.NoError(t, err)
	assert.Equal(t, map[string]sdk.ChangeKind{"keys": sdk.Update}, changes.Detailed)
}

func TestAnUnmarshalersFaultsAreWordedForUsersToo(t *testing.T) {
	_, failures, err := sdk.Check(bag(t, `{"a":[1,"x"]}`), map[string]pair(nil))
	require.NoError(t, err)
	assert.Equal(t, []sdk.Failure{{"a[1]", "expected a whole number, found a string"}}, failures)
}

func TestApplyCountsEveryInput(t *testing.T) {
	type untagged struct{ N []int }
	type inputs struct {
		A codec.Output[untagged] `pulumi:"a"`
		B codec.Output[string]
	}
	_, err := sdk.Apply(inputs{B: codec.KnownOutput("CANARY").WithSecret()}, func(inputs) (int, error) { return 1, nil })
	wiretest.Fails(t, err, codec.ErrUnsupported, "")

	// An Output may hold any type at all.
	got, err := sdk.Apply([]any{codec.KnownOutput(untagged{}).WithSecret()}, func([]any) (int, error) { return 1, nil })
	require.NoError(t, err)
	wiretest.Encodes(t, `S(1)S`, got)
}
