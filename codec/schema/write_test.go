package schema_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/codec/sdk"
	"github.com/pvwire/pvwire/fuzz"
	"github.com/pvwire/pvwire/internal/test/inputtypes"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

const thingToken = "p:index:Thing"

// thing is a provider whose one resource has x for its inputs and outputs.
func thing(x any) schema.Provider {
	return schema.Provider{Name: "p", Resources: map[string]schema.Resource{thingToken: {Inputs: x, Outputs: x}}}
}

// writtenPart returns a part of the provider's schema as compact JSON.
func writtenPart(t *testing.T, p schema.Provider, opts []codec.Option, keys ...string) string {
	t.Helper()
	text, err := schema.Write(p, opts...)
	require.NoError(t, err)
	pkg, err := schema.Parse(text)
	require.NoError(t, err)
	require.NoError(t, pkg.Validate())
	for _, key := range keys {
		var parts map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(text, &parts))
		if text = parts[key]; text == nil {
			return "null"
		}
	}
	return string(text)
}

// holder is a struct whose one field has the Go type T.
func holder[T any](tag string) any {
	return reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(tag)}})).Interface()
}

func field[T any]() any { return holder[T](`pulumi:"f"`) }

type (
	treeNode struct {
		Children []treeNode `pulumi:"children"`
	}
	boxed[T any] struct {
		Value T `pulumi:"value"`
	}
	// portRange has a marshaler, and says what it becomes.
	portRange struct{ from, to int }
	endless   []endless
)

func (r portRange) MarshalProperty() (any, error) { return []int{r.from, r.to}, nil }
func (portRange) SchemaType() schema.Type         { return schema.Type{Becomes: []any{0, []int{}}} }

func TestWhatEachGoTypeBecomes(t *testing.T) {
	for _, c := range []struct {
		inputs any
		want   string
	}{
		{field[bool](), `{"type":"boolean"}`},
		{field[*uint16](), `{"type":"integer"}`},
		{field[codec.Output[int]](), `{"type":"integer"}`},
		{field[int64](), `{"type":"number"}`},
		{field[uint32](), `{"type":"number"}`},
		{field[json.Number](), `{"type":"number"}`},
		{holder[[]int64](`pulumi:"f,string"`), `{"type":"array","items":{"type":"string"}}`},
		{field[[]byte](), `{"type":"string"}`},
		{field[map[int][2]time.Time](), `{"type":"object","additionalProperties":{"type":"array","items":{"type":"string"}}}`},
		{field[secret.Value[float64]](), `{"type":"number","secret":true}`},
		{field[[]secret.Value[string]](), `{"type":"array","items":{"type":"string"},"secret":true}`},
		{field[codec.Value](), `{"$ref":"pulumi.json#/Any"}`},
		{field[asset.Member](), `{"$ref":"pulumi.json#/Asset"}`},
		{field[*asset.Archive](), `{"$ref":"pulumi.json#/Archive"}`},
		{field[resourceref.Ref](), `{"$ref":"pulumi.json#/Any"}`},
		{holder[[]resourceref.Ref](`pulumi:"f" provider:"type=index:Thing"`), `{"type":"array","items":{"$ref":"#/resources/p:index:Thing"}}`},
		{holder[*resourceref.Ref](`pulumi:"f" provider:"type=aws@6.0.0:iam/role:Role"`), `{"$ref":"/aws/v6.0.0/schema.json#/resources/aws:iam/role:Role"}`},
		{holder[treeNode](`pulumi:"f" provider:"type=aws@6.0.0:s3:Tree"`), `{"$ref":"/aws/v6.0.0/schema.json#/types/aws:s3:Tree"}`},
		{holder[treeNode](`pulumi:"f" provider:"type=forest:Tree"`), `{"$ref":"#/types/p:forest:Tree"}`},
		{field[*treeNode](), `{"$ref":"#/types/p:index:TreeNode"}`},
		{field[boxed[[]inputtypes.Tier]](), `{"$ref":"#/types/p:index:BoxedTier"}`},
		{field[struct{}](), `{"$ref":"#/types/p:index:ThingF"}`},
		{field[portRange](), `{"oneOf":[{"type":"integer"},{"type":"array","items":{"type":"integer"}}]}`},
		{
			holder[string](`pulumi:"f" provider:"secret,replaceOnChanges" description:"A <b> & \"c\"." deprecated:"Use g."`),
			`{"type":"string","secret":true,"willReplaceOnChanges":true,"description":"A <b> & \"c\".","deprecationMessage":"Use g."}`,
		},
	} {
		assert.JSONEq(t, c.want, writtenPart(t, thing(c.inputs), nil, "resources", thingToken, "inputProperties", "f"), "%T", c.inputs)
	}
}

func TestOutputsThatReferToEachOtherAreUntied(t *testing.T) {
	to := func(name string) schema.Resource {
		return schema.Resource{Outputs: holder[resourceref.Ref](`pulumi:"f" provider:"type=index:` + name + `"`)}
	}
	p := schema.Provider{Name: "p", Resources: map[string]schema.Resource{"p:index:A": to("B"), "p:index:B": to("A"), "p:index:C": to("A")}}
	for name, want := range map[string]string{"A": "pulumi.json#/Any", "B": "pulumi.json#/Any", "C": "#/resources/p:index:A"} {
		assert.Equal(t, `"`+want+`"`, writtenPart(t, p, nil, "resources", "p:index:"+name, "properties", "f", "$ref"))
	}
}

// color is an enum that is written as a name, and wrapped is a bag with a marshaler.
type (
	color   int
	wrapped struct{ color color }
)

func (color) EnumValues() []color               { return []color{0, 1, 0} }
func (c color) MarshalProperty() (any, error)   { return []string{"red", "blue"}[c], nil }
func (w wrapped) MarshalProperty() (any, error) { return boxed[color]{w.color}, nil }
func (wrapped) SchemaType() schema.Type         { return schema.Type{Becomes: []any{boxed[color]{}}} }

func TestAnEnumAndABagWithMarshalers(t *testing.T) {
	assert.JSONEq(t, `{"value":{"$ref":"#/types/p:index:Color"}}`, writtenPart(t, thing(wrapped{}), nil, "resources", thingToken, "inputProperties"))
	assert.JSONEq(t, `{"type":"string","enum":[{"value":"red"},{"value":"blue"}]}`, writtenPart(t, thing(wrapped{}), nil, "types", "p:index:Color"))
}

type weekday int

func (weekday) EnumValues() []weekday { return []weekday{1, 7} }

func (weekday) SchemaType() schema.Type {
	return schema.Type{Token: "p:time:Weekday", Description: "A day.", Values: map[any]schema.EnumValue{weekday(7): {Name: "Sunday", Deprecation: "Closed."}}}
}

type (
	vehicle interface{ wheels() int }
	car     struct {
		Kind string `pulumi:"kind"`
	}
	bike car
)

const wholeProvider = `{
	"name": "p", "version": "1.2.3-beta", "description": "Things.", "license": "MIT",
	"config": {"variables": {"value": {"type": "string"}}, "defaults": ["value"]},
	"provider": {"inputProperties": {"value": {"type": "string"}}, "requiredInputs": ["value"]},
	"resources": {
		"p:index:Group": {
			"isComponent": true, "deprecationMessage": "Gone.",
			"methods": {"count": "p:index:Group/count", "ping": "p:index:Group/ping"}
		},
		"p:index:Thing": {
			"description": "A thing.",
			"inputProperties": {
				"name": {"type": "string"},
				"day": {"$ref": "#/types/p:time:Weekday", "default": 7},
				"debug": {"type": "boolean", "default": false},
				"key": {"type": "string", "secret": true},
				"limits": {"$ref": "#/types/p:index:Limits"},
				"vehicle": {
					"oneOf": [{"$ref": "#/types/p:index:Car"}, {"$ref": "#/types/p:index:Bike"}],
					"discriminator": {"propertyName": "kind", "mapping": {"car": "#/types/p:index:Car", "bike": "#/types/p:index:Bike"}}
				}
			},
			"requiredInputs": ["name", "vehicle"],
			"properties": {"value": {"type": "integer"}}, "required": ["value"]
		}
	},
	"functions": {
		"p:index:Group/count": {
			"inputs": {"type": "object", "properties": {"__self__": {"$ref": "#/resources/p:index:Group"}, "value": {"type": "integer"}}, "required": ["__self__"]},
			"outputs": {"type": "object", "properties": {"value": {"type": "integer"}}, "required": ["value"]}
		},
		"p:index:Group/ping": {
			"inputs": {"type": "object", "properties": {"__self__": {"$ref": "#/resources/p:index:Group"}}, "required": ["__self__"]}
		},
		"p:index:echo": {
			"description": "Echoes.",
			"inputs": {"type": "object", "properties": {"value": {"type": "string", "default": "hi"}}},
			"outputs": {"type": "object", "properties": {"value": {"$ref": "pulumi.json#/Any"}}}
		}
	},
	"types": {
		"p:index:Bike": {"type": "object", "properties": {"kind": {"type": "string"}}, "required": ["kind"]},
		"p:index:Car": {"type": "object", "properties": {"kind": {"type": "string"}}, "required": ["kind"]},
		"p:index:Limits": {
			"type": "object",
			"properties": {
				"cpu": {"type": "integer"}, "disk": {"type": "integer"},
				"memory": {"type": "integer", "default": 512}, "swap": {"type": "boolean", "default": false}
			},
			"required": ["disk"]
		},
		"p:time:Weekday": {
			"type": "integer", "description": "A day.",
			"enum": [{"value": 1}, {"value": 7, "name": "Sunday", "deprecationMessage": "Closed."}]
		}
	}
}`

func TestAWholeProvider(t *testing.T) {
	type limits struct {
		CPU    int  `pulumi:"cpu"`
		Memory int  `pulumi:"memory"`
		Swap   bool `pulumi:"swap"`
		Disk   int  `pulumi:"disk"`
	}
	type args struct {
		Name    string               `pulumi:"name"`
		Day     weekday              `pulumi:"day"`
		Debug   bool                 `pulumi:"debug"`
		Key     secret.Value[string] `pulumi:"key"`
		Limits  *limits              `pulumi:"limits"`
		Vehicle vehicle              `pulumi:"vehicle,required"`
	}
	p := schema.Provider{
		Name: "p", Version: "1.2.3-beta", Description: "Things.", Metadata: map[string]any{"license": "MIT"},
		Settings: boxed[string]{},
		Types:    map[reflect.Type]schema.Type{reflect.TypeFor[vehicle](): {Becomes: []any{car{"car"}, bike{"bike"}}, Discriminator: "kind"}},
		Resources: map[string]schema.Resource{
			thingToken: {Description: "A thing.", Inputs: args{Day: 7, Key: secret.New("CANARY"), Limits: &limits{CPU: 2}}, Outputs: boxed[int]{1}},
			"p:index:Group": {Component: true, Deprecation: "Gone.", Methods: map[string]schema.Function{
				"count": {Arguments: boxed[*int]{}, Result: boxed[int]{}}, "ping": {},
			}},
		},
		Functions: map[string]schema.Function{"p:index:echo": {Description: "Echoes.", Arguments: boxed[string]{"hi"}, Result: boxed[codec.Value]{}}},
	}
	opts := []codec.Option{sdk.Defaults(args{}, "debug"), sdk.Defaults(limits{CPU: 1, Memory: 512}, "swap")}
	written := writtenPart(t, p, opts)
	assert.JSONEq(t, wholeProvider, written)
	for range 10 {
		require.Equal(t, written, writtenPart(t, p, opts))
	}
}

func TestWhatCannotBeDescribed(t *testing.T) {
	type thingWithExtras struct {
		Rest map[string]int `pulumi:",extra"`
	}
	type Thing struct{}
	type TreeNode struct {
		Other treeNode `pulumi:"other"`
	}
	withType := func(declared schema.Type) schema.Provider {
		p := thing(field[*inputtypes.Tier]())
		if p.Types = map[reflect.Type]schema.Type{reflect.TypeFor[inputtypes.Tier](): declared}; declared.Becomes != nil {
			p = thing(field[vehicle]())
			p.Types = map[reflect.Type]schema.Type{reflect.TypeFor[vehicle](): declared}
		}
		return p
	}
	const f = "the field F of the inputs of p:index:Thing: "
	for want, p := range map[string]schema.Provider{
		"the field Value of schema_test.boxed[chan int]: the Go type chan int has no property value": thing(field[[]boxed[chan int]]()),
		f + "the Go type inputtypes.Source has a marshaler; a schema.Type can say what it becomes":   thing(field[inputtypes.Source]()),
		f + "the Go type schema_test.vehicle is an interface":                                        thing(field[vehicle]()),
		f + "the Go type schema_test.endless contains itself":                                        thing(field[endless]()),
		f + "the Go type schema_test.thingWithExtras collects extra keys":                            thing(field[thingWithExtras]()),
		f + "the Go type schema_test.Thing and a resource would both be p:index:Thing":               thing(field[Thing]()),
		"schema_test.treeNode and schema_test.TreeNode would both be p:index:TreeNode":               thing(field[TreeNode]()),
		f + "it is optional, and its zero value is written though an enum lacks it":                  thing(holder[weekday](`pulumi:"f,optional"`)),
		f + "its tag names p:index:Other, which is not among the Resources":                          thing(holder[resourceref.Ref](`pulumi:"f" provider:"type=index:Other"`)),
		f + "its tag has type=Other, which is not of the form":                                       thing(holder[resourceref.Ref](`pulumi:"f" provider:"type=Other"`)),
		f + `the key "0" has no ASCII letter`:                                                        thing(holder[int](`pulumi:"0"`)),
		`the field F of the outputs of p:index:Thing: Pulumi keeps the key "id"`:                     thing(holder[int](`pulumi:"id"`)),
		`F: its provider tag has the unknown option "secrets"`:                                       thing(holder[int](`pulumi:"f" provider:"secrets"`)),
		"the inputs of p:index:Thing: the Go type []int is not a struct":                             thing([]int{}),
		"the defaults cannot be encoded: value: a double cannot hold":                                thing(boxed[int64]{1<<60 + 1}),
		f + `"q:index:Tier" is not a token of the form p:module:Name`:                                withType(schema.Type{Token: "q:index:Tier"}),
		f + "the Values of inputtypes.Tier have a key that is not one of its EnumValues":             withType(schema.Type{Values: map[any]schema.EnumValue{"free": {}}}),
		f + "the schema_test.bike in Becomes must be a struct with a string of its own":              withType(schema.Type{Becomes: []any{car{"a"}, bike{"a"}}, Discriminator: "kind"}),
		`the field F of Settings: Pulumi keeps the key "version"`:                                    {Name: "p", Settings: holder[int](`pulumi:"version"`)},
		`Version: "1.2" is not a version`:                                                            {Name: "p", Version: "1.2"},
		`Name: "" is not a package's name`:                                                           {},
		`Metadata: the key "types" is written from`:                                                  {Name: "p", Metadata: map[string]any{"types": nil}},
	} {
		_, err := schema.Write(p)
		require.ErrorIs(t, err, codec.ErrUnsupported, want)
		require.ErrorContains(t, err, want)
	}
}

func TestNoDefaultInsideASecretIsWritten(t *testing.T) {
	type login struct {
		Password string `pulumi:"password"`
	}
	type both struct {
		Plain  login `pulumi:"a"`
		Secret login `pulumi:"b" provider:"secret"`
	}
	publishes := func(inputs any) bool {
		p := thing(inputs)
		p.Functions = map[string]schema.Function{"p:index:logIn": {Arguments: login{}}}
		p.Types = map[reflect.Type]schema.Type{reflect.TypeFor[vehicle](): {Becomes: []any{"", login{}}}}
		return strings.Contains(writtenPart(t, p, []codec.Option{sdk.Defaults(login{"CANARY"})}), "CANARY")
	}
	const tag = `pulumi:"f" provider:"secret"`
	for _, inputs := range []any{
		holder[login](tag), holder[map[string][]boxed[*login]](tag), holder[vehicle](tag), field[[]secret.Value[login]](), both{}, secret.New(boxed[login]{}),
	} {
		assert.False(t, publishes(inputs), "%T", inputs)
	}
	assert.True(t, publishes(field[login]()))
}

// outputsOf writes the schema of a struct type, and returns the shape of the outputs.
func outputsOf(t *rapid.T, typ reflect.Type) (outputs schema.Shape, described bool) {
	p := schema.Provider{Name: "p", Resources: map[string]schema.Resource{thingToken: {Outputs: reflect.Zero(typ).Interface()}}}
	p.Types = map[reflect.Type]schema.Type{reflect.TypeFor[inputtypes.Source](): {Becomes: []any{inputtypes.OneOf{}}}}
	text, err := schema.Write(p)
	if err != nil {
		for _, e := range codec.Errors(err) {
			require.Regexp(t, "collects extra keys|an enum lacks it", e.Detail)
		}
		return outputs, false
	}
	return covered(setOf(t, string(text)).Outputs(thingToken)), true
}

func requireConforms(t *rapid.T, x any, shape schema.Shape) {
	v, err := codec.ValueOf(x)
	require.NoError(t, err)
	report, err := shape.Check(v, schema.Strict)
	require.NoError(t, err)
	require.Empty(t, report.Faults, "%T\n%v", x, v.Reveal())
	require.Empty(t, report.Foreign)
}

func TestWhatAProviderReturnsConformsToItsSchema(t *testing.T) {
	all, judged := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			all++
			typ := inputtypes.Struct(t, "", "secret", "replaceOnChanges", "set")
			outputs, described := outputsOf(t, typ.Go)
			given, err := codec.ValueOf(typ.Input(t, true))
			require.NoError(t, err)
			if x := reflect.New(typ.Go).Interface(); described && given.Into(x, codec.RevealSecrets()) == nil {
				requireConforms(t, x, outputs)
				judged++
			}
		}
	})
	assert.Greater(t, judged, all/2)
}

func TestWhatEncodeWritesConformsToTheSchema(t *testing.T) {
	all, judged := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			all++
			typ := reflect.StructOf([]reflect.StructField{{Name: "F", Type: fuzz.GoType().Draw(t, "type"), Tag: `pulumi:"f"`}})
			outputs, described := outputsOf(t, typ)
			require.True(t, described)
			x := fuzz.GoValueOf(typ).Draw(t, "value")
			if _, err := codec.ValueOf(x); err == nil {
				requireConforms(t, x, outputs)
				judged++
			}
		}
	})
	assert.Greater(t, judged, all/2)
}
