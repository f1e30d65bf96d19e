package codec_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

func TestFieldNames(t *testing.T) {
	type named struct {
		Both     int `json:"ignored" pulumi:"p"`
		JSON     int `json:"j"`
		Unnamed  int `json:",omitempty"`
		Dash     int `json:"d"       pulumi:"-"`
		Skipped  int `pulumi:"s,skip"`
		Untagged int
	}
	wiretest.Encodes(t, `{"p":1,"j":2,"Unnamed":0}`, named{1, 2, 0, 4, 5, 6})
	assert.Equal(t, named{Both: 1, JSON: 2}, decode[named](t, `{"p":1,"j":2,"d":4,"s":5,"Untagged":6}`))
	bothWays(t, `{}`, struct{}{})
	wiretest.Fails(t, errorOf(codec.Encode(struct{ A int }{})), codec.ErrUnsupported, "")
}

func TestBadTags(t *testing.T) {
	for _, tag := range []reflect.StructTag{
		`pulumi:"a,optinal"`, `pulumi:",optional"`, `pulumi:"a,optional,required"`, `pulumi:"a,string"`, `pulumi:",extra"`,
		`pulumi:a`, `pulumi: "a"`, `pulumi:"a" provider:secret`, `provider:"secret"`,
		`pulumi:"b"`, `json:"a,nonsense"`,
	} {
		typ := reflect.StructOf([]reflect.StructField{
			{Name: "A", Type: reflect.TypeFor[string](), Tag: tag}, {Name: "B", Type: reflect.TypeFor[int](), Tag: `pulumi:"b"`},
		})
		require.ErrorIs(t, errorOf(codec.Encode(reflect.Zero(typ).Interface())), codec.ErrUnsupported, tag)
		require.ErrorIs(t, wiretest.Value(t, `{}`).Into(reflect.New(typ).Interface()), codec.ErrUnsupported, tag)
	}
	type unexported struct {
		a int `pulumi:"a"`
	}
	require.ErrorIs(t, errorOf(codec.Encode(unexported{a: 1})), codec.ErrUnsupported)
}

type Common struct {
	Name string `pulumi:"name"`
	Note string `pulumi:"note,optional"`
}

type limits struct {
	Max int `pulumi:"max"`
}

func TestEmbeddedStructs(t *testing.T) {
	type flat struct {
		Common
		limits
		Note int `pulumi:"note"`
	}
	bothWays(t, `{"name":"n","max":2,"note":3}`, flat{Common{Name: "n"}, limits{2}, 3})

	type tagged struct {
		Common `pulumi:"common"`
	}
	bothWays(t, `{"common":{"name":"n","note":""}}`, tagged{Common{Name: "n"}})

	type pointed struct{ *Common }
	bothWays(t, `{}`, pointed{})
	bothWays(t, `{"name":"n","note":""}`, pointed{&Common{Name: "n"}})
	refuses[pointed](t, `{"note":"x"}`, codec.ErrMissing, "name")
}

func TestStructsWrittenForPulumi(t *testing.T) {
	type args struct {
		Size     int               `provider:"replaceOnChanges"              pulumi:"size"`
		Token    *string           `provider:"secret"                        pulumi:"token,optional"`
		Owner    string            `provider:"type=aws@6.0.0:iam/role:Role" pulumi:"owner,omitempty"`
		Tags     map[string]string `pulumi:"tags"`
		Leftover map[string]any    `pulumi:""`
	}
	bothWays(t, `{"size":0,"owner":""}`, args{})
	bothWays(t, `{"size":1,"owner":"","token":S("t")S,"tags":{},"more":true}`,
		args{Size: 1, Token: new("t"), Tags: map[string]string{}, Leftover: map[string]any{"more": true}})
	assert.Equal(t, "open", *decode[args](t, `{"size":1,"token":"open"}`).Token)
	wiretest.Fails(t, errorOf(codec.Encode(args{Leftover: map[string]any{"tags": 1}})), codec.ErrMalformed, "tags")
}

func TestAbsentAndNullKeys(t *testing.T) {
	type fields struct {
		Optional int                   `pulumi:"optional,optional"`
		Pointer  *int                  `pulumi:"pointer"`
		Output   codec.Output[int]     `pulumi:"output"`
		Secret   secret.Value[string]  `pulumi:"secret,optional"`
		Boxed    *secret.Value[string] `pulumi:"boxed"`
		Ref      resourceref.Ref       `pulumi:"ref,optional"`
		Zero     float64               `pulumi:"zero,omitzero"`
	}
	bothWays(t, `{"optional":0}`, fields{})
	assert.Zero(t, decode[fields](t, `{"optional":null,"pointer":null,"secret":S(null)S,"boxed":S(null)S,"ref":null}`))
	wiretest.Encodes(t, `{"optional":0,"zero":-0}`, fields{Zero: math.Copysign(0, -1)})
	wiretest.Encodes(t, `{}`, one[*[]int]{new([]int)})

	refuses[one[int]](t, `{}`, codec.ErrMissing, "v")
	refuses[one[int]](t, `{"v":null}`, codec.ErrType, "v")
	refuses[one[*int]](t, `{"v":S(null)S}`, codec.ErrSecret, "v")
	assert.Zero(t, decode[one[int]](t, `{}`, codec.AllowMissing()))

	type required struct {
		List []int `pulumi:"list,required"`
	}
	refuses[required](t, `{}`, codec.ErrMissing, "list", codec.AllowMissing())
	refuses[required](t, `{"list":null}`, codec.ErrMissing, "list")
	wiretest.Fails(t, errorOf(codec.Encode(required{})), codec.ErrMissing, "list")

	type requiredOutput struct {
		Name codec.Output[string] `pulumi:"name,required"`
	}
	refuses[requiredOutput](t, `{"name":S(null)S}`, codec.ErrMissing, "name")
	wiretest.Fails(t, errorOf(codec.Encode(requiredOutput{codec.NullOutput[string]()})), codec.ErrMissing, "name")
}

func TestExtraKeys(t *testing.T) {
	assert.Equal(t, one[int]{1}, decode[one[int]](t, `{"a":S(1)S,"v":1,"z":@unknown}`))
	refuses[one[int]](t, `{"v":1,"z":2}`, codec.ErrExtraKey, "z", codec.RefuseExtraKeys())
}

func TestMarksCannotEnterPlainFields(t *testing.T) {
	const hidden, dependent = `{"v":S("CANARY")S}`, `{"v":{@output,"value":"x","dependencies":["a"]}}`
	refuses[one[string]](t, hidden, codec.ErrSecret, "v")
	refuses[one[string]](t, `{"v":S({"CANARY-key":"CANARY"})S}`, codec.ErrSecret, "v")
	refuses[one[string]](t, `{"v":S({"CANARY-key":"CANARY"})S}`, codec.ErrType, "v", codec.RevealSecrets())
	refuses[one[string]](t, `{"v":@unknown}`, codec.ErrUnknown, "v", codec.RevealSecrets())
	refuses[one[string]](t, dependent, codec.ErrDependencies, "v")
	refuses[one[secret.Value[string]]](t, dependent, codec.ErrDependencies, "v")

	assert.Equal(t, "CANARY", decode[one[string]](t, hidden, codec.RevealSecrets()).V)
	assert.Equal(t, "x", decode[one[string]](t, dependent, codec.DropDependencies()).V)
	assert.True(t, decode[one[codec.Output[int]]](t, `S({"v":1})S`, codec.RevealSecrets()).V.IsSecret())
}

func TestSecretFields(t *testing.T) {
	for _, wire := range []string{`["x"]`, `S(["x"])S`, `[S("x")S]`, `S([S("x")S])S`, `{@output,"secret":true,"value":["x"]}`} {
		got := decode[secret.Value[[]string]](t, wire)
		assert.Equal(t, []string{"x"}, got.Reveal())
		wiretest.Encodes(t, `S(["x"])S`, got)
	}
	err := errorOf(codec.DecodeValue[secret.Value[string]](wiretest.Proto(t, `S(@unknown)S`)))
	wiretest.Fails(t, err, codec.ErrUnknown, "")
	require.ErrorContains(t, err, "Output[T]")

	refuses[one[secret.Value[map[string]int]]](t, `{"v":S({"CANARY-a":"x","CANARY-b":"y"})S}`, codec.ErrType, "v")
	refuses[one[codec.Output[map[string]int]]](t, `{"v":S({"CANARY":"x"})S}`, codec.ErrType, "v")
	rounded := map[string]int64{"CANARY": 1<<53 + 1}
	wiretest.Fails(t, errorOf(codec.Encode(one[any]{secret.New(rounded)})), codec.ErrNumber, "v")
	wiretest.Fails(t, errorOf(codec.Encode(one[any]{codec.KnownOutput(rounded).WithSecret()})), codec.ErrNumber, "v")
}

func paths(err error) (all []string) {
	for _, e := range codec.Errors(err) {
		all = append(all, e.Path.String())
	}
	return all
}

func TestAllBadFieldsAreReportedInPathOrder(t *testing.T) {
	type inputs struct {
		Z    int            `pulumi:"z"`
		M    []int8         `pulumi:"m"`
		A    string         `pulumi:"a"`
		Rest map[string]int `pulumi:",extra"`
	}
	err := wiretest.Value(t, `{"m":[1,300,"x"],"a":S("x")S,"b.c":true}`).Into(&inputs{})
	assert.Equal(t, []string{"a", `["b.c"]`, "m[1]", "m[2]", "z"}, paths(fmt.Errorf("check: %w", err)))
	require.ErrorIs(t, err, codec.ErrNumber)

	err = wiretest.Value(t, `[`+strings.Repeat(`"x",`, 150)+`1]`).Into(new([]int))
	assert.Len(t, paths(err), 100)
	assert.Equal(t, []string{"a", "b", "c"}, paths(errorOf(codec.Encode(map[string]any{"c": 1i, "a": 1i, "b": 1i}))))
}

func TestIntoKeepsDefaultsAndFailsWhole(t *testing.T) {
	type config struct {
		Common *Common        `pulumi:"common"`
		Ports  []int          `pulumi:"ports"`
		Tags   map[string]int `pulumi:"tags"`
		Zone   string         `pulumi:"zone,optional"`
	}
	defaults := func() config {
		return config{&Common{"old", "note"}, []int{1}, map[string]int{"old": 1}, "north"}
	}
	got := defaults()
	require.Error(t, wiretest.Value(t, `{"common":{"name":"new"},"ports":[2],"tags":{"new":2},"zone":7}`).Into(&got))
	assert.Equal(t, defaults(), got)
	require.NoError(t, wiretest.Value(t, `{"common":{"name":"new"},"tags":{"new":2}}`).Into(&got))
	assert.Equal(t, config{&Common{"new", "note"}, []int{1}, map[string]int{"new": 2}, "north"}, got)
}
