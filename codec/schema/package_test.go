package schema_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/schema"
)

func TestTextThatIsNoSchema(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "the input is empty",
		"{\n\"name\": \"a\",\n\"types\": {": "breaks off at line 3",
		"name: a":                           "invalid JSON at line 1",
		"\ufeff{}":                          "byte order mark",
		"\xff\xfe{\x00}\x00":                "UTF-16",
		`[]`:                                "the schema is not an object",
		`{"version":3,"deployment":{}}`:     `"version" is not a string`,
		`{"resources":{}}`:                  `it has no "name"`,
		`{"name":"a","resources":[]}`:       `"resources" is not an object at line 1, column 25`,
		`{"name":"a"} {}`:                   "more text follows",
		`{"types":{"a":{},"a":{}}}`:         "a key is repeated",
	} {
		_, err := schema.Parse([]byte(text))
		require.ErrorIs(t, err, schema.ErrInvalid, text)
		assert.ErrorContains(t, err, want)
	}
}

// brokenTypes pairs the definition of a:b/c:T with the end of its error.
var brokenTypes = [][2]string{
	{`3`, `: this number cannot stand here`},
	{`{"type":"string"}`, `: a type is either "type": "object", or a boolean, integer, number or string with an "enum"`},
	{`{"type":"integer","enum":[{"value":1},{"value":1.5}]}`, `/enum/1/value: the value is not an integer`},
	{`{"type":"string","enum":[{"value":[]}]}`, `/enum/0/value: the value is not a string`},
	{`{"type":"object","properties":[]}`, `/properties: a list cannot stand here`},
	{`{"type":"object","required":["x"]}`, `/required/0: "x" is required, but is not a property`},
	{`{"type":"object","properties":{"x":{},"x":{}}}`, `/properties/x: duplicate object member name`},
	{withProperty(`{"type":"string","secret":"yes"}`), `/properties/x/secret: a string cannot stand here`},
	{withProperty(`{"type":"string","const":{}}`), `/properties/x/const: the value is not a string`},
	{withProperty(`null`), `/properties/x: a type needs "type", "$ref" or "oneOf"`},
	{withProperty(`{"type":"array"}`), `/properties/x: an array has no "items"`},
	{withProperty(`{"oneOf":[]}`), `/properties/x/oneOf: the list is empty`},
	{withProperty(`{"oneOf":[{"type":"string"},{"type":"array","items":{"type":"int"}}]}`),
		`/properties/x/oneOf/1/items/type: "int" is not boolean, integer, number, string, array or object`},
	{withProperty(`{"$ref":"#/types/a:b:Gone"}`), `/properties/x/$ref: the schema has no type "a:b:Gone"`},
	{withProperty(`{"$ref":"#/definitions/T"}`), `/properties/x/$ref: "#/definitions/T" is not a reference to a type, a resource or a provider`},
	{withProperty(`{"$ref":"#/types/%zz"}`), `/properties/x/$ref: "#/types/%zz" is not a reference to a type, a resource or a provider`},
}

func withProperty(spec string) string { return `{"type":"object","properties":{"x":` + spec + `}}` }

func withType(definition string) string {
	return `{"name":"a","resources":{"a:b:R":{"properties":{"t":{"$ref":"#/types/a:b/c:T"}}}},"types":{"a:b/c:T":` + definition + `}}`
}

func TestABrokenTypeIsReportedOnlyWhenItIsReached(t *testing.T) {
	for _, c := range brokenTypes {
		want := `invalid schema of package "a": #/types/a:b~1c:T` + c[1]
		outputs := covered(setOf(t, withType(c[0])).Outputs("a:b:R"))
		assert.Empty(t, faultsOf(t, outputs, `{"t":null}`, schema.Strict))

		_, err := outputs.Check(bagOf(t, `{"t":{}}`), schema.Stored)
		require.ErrorIs(t, err, schema.ErrInvalid)
		require.EqualError(t, err, want)
		_, err = outputs.MarkSecrets(bagOf(t, `{"t":{}}`))
		require.EqualError(t, err, want)

		p, err := schema.Parse([]byte(withType(c[0])))
		require.NoError(t, err)
		require.EqualError(t, p.Validate(), want)
	}
}

func TestValidateLooksAtEverySection(t *testing.T) {
	p, err := schema.Parse([]byte(farmSchema(t)))
	require.NoError(t, err)
	require.NoError(t, p.Validate())
	assert.Equal(t, "farm 2.0.0", p.Name()+" "+p.Version())

	p, err = schema.Parse([]byte(`{"name":"a","config":{"defaults":["x"]},
		"resources":{"a:b:R":{"inputProperties":{"x":{}}}},"functions":{"a:b:f":{"outputs":{"type":"array"}}}}`))
	require.NoError(t, err)
	for _, where := range []string{"#/config/defaults/0:", "#/resources/a:b:R/inputProperties/x:", "#/functions/a:b:f/outputs:"} {
		require.ErrorContains(t, p.Validate(), where)
	}
}

func TestTwoSchemasOfOnePackage(t *testing.T) {
	p, err := schema.Parse([]byte(`{"name":"a"}`))
	require.NoError(t, err)
	_, err = schema.NewSet(p, p)
	require.ErrorContains(t, err, `two schemas of the package "a"`)
}

func TestALongChoiceIsCutShort(t *testing.T) {
	const depth = 3000
	union := strings.Repeat(`{"oneOf":[{"type":"string"},`, depth) + `{"type":"boolean"}` + strings.Repeat(`]}`, depth)
	outputs := covered(setOf(t, withType(withProperty(union))).Outputs("a:b:R"))
	assert.Empty(t, faultsOf(t, outputs, `{"t":{"x":true}}`, schema.Strict))
	assert.Contains(t, faultsOf(t, outputs, `{"t":{"x":1}}`, schema.Strict), "a string or 2993 more, found a number")
}
