package schema_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func setOf(t require.TestingT, texts ...string) *schema.Set {
	var packages []*schema.Package
	for _, text := range texts {
		p, err := schema.Parse([]byte(text))
		require.NoError(t, err)
		packages = append(packages, p)
	}
	set, err := schema.NewSet(packages...)
	require.NoError(t, err)
	return set
}

func farmSchema(t require.TestingT) string {
	text, err := os.ReadFile("testdata/farm.json")
	require.NoError(t, err)
	return string(text)
}

// covered returns a shape that must exist.
func covered(shape schema.Shape, ok bool) schema.Shape {
	if !ok {
		panic("no schema covers the token")
	}
	return shape
}

func bagOf(t require.TestingT, short string) codec.Value {
	v, err := pvjson.Decode([]byte(wiretest.JSON(short)), pvjson.Either, codec.Lenient())
	require.NoError(t, err)
	return v
}

// faultsOf returns one line for each fault.
func faultsOf(t *testing.T, shape schema.Shape, short string, mode schema.Mode) string {
	t.Helper()
	report, err := shape.Check(bagOf(t, short), mode)
	require.NoError(t, err)
	var lines []string
	for _, f := range report.Faults {
		lines = append(lines, fmt.Sprintf("%v | %v", f.Kind, f))
	}
	return strings.Join(lines, "\n")
}

const pumpURN = `"urn:pulumi:s::p::farm:index:Pump::spare"`

// inputCases pairs more inputs of a pump with the faults of a strict check.
var inputCases = [][2]string{
	{`"pressure":2,"running":true,"fuel":"solar","gears":4,"tags":{"a":"b"},"limits":{"a":1.5},"extra":[{"a":{@asset,"text":""}}]`, ""},
	{`"running":null,"logging":@unknown,"logins":[null,@unknown,S({"user":{@output}})S],"tags":{@output,"value":{"a":S("b")S}}`, ""},
	{`"id":"p-1","urn":"u","__defaults":[],"logging":{"__meta":1},"tags":{"__defaults":[]},"absent":null`, ""},
	{`"manual":{@archive,"path":"a"},"firmware":{@archive,"path":"a"},"tags":{"a":{@bytes,"value":"/w=="}}`, ""},
	{`"spare":{@ref,"urn":` + pumpURN + `},"provider":{@ref,"urn":"urn:pulumi:s::p::pulumi:providers:farm::a"}`, ""},
	{`"spare":"pump-1","port":"http","source":{"name":"Nile"},"backup":{"kind":"well","depth":3}`, ""},
	{`"keys":{"a":S("x")S,"b":"","c":@unknown},"logins":[{"password":""},{"password":@unknown},{"password":null}]`, ""},
	{`"running":"true"`, "wrong type | running: expected a bool, found a string"},
	{`"logging":[{"level":"info"}]`, "wrong type | logging: expected an object (farm:index:Logging), found a list"},
	{`"logins":{}`, "wrong type | logins: expected a list, found a map"},
	{`"tags":{"a.b":1}`, `wrong type | tags["a.b"]: expected a string, found a number`},
	{`"tags":{"a":{@ref,"urn":` + pumpURN + `}}`, `wrong type | tags.a: expected a string, found a reference`},
	{`"firmware":{@asset,"text":""}`, "wrong type | firmware: expected an archive, found an asset"},
	{`"manual":"a.pdf"`, "wrong type | manual: expected an asset or an archive, found a string"},
	{`"port":1.5`, "wrong type | port: expected an integer, a string or a bool, found a number that is not whole"},
	{`"port":{@float,"value":"7ff0000000000000"}`, "wrong type | port: expected an integer, a string or a bool, found a number that is not whole"},
	{`"running":1.5`, "wrong type | running: expected a bool, found a number"},
	{`"pipes":{"branches":[{},{"branches":[{"length":"far"}]}]}`, "wrong type | pipes.branches[1].branches[0].length: expected a number, found a string"},
	{`"fuel":"CANARY"`, `wrong value | fuel: expected "diesel" or "solar", found another value`},
	{`"gears":3`, `wrong value | gears: expected 1, 2 or 4, found another value`},
	{`"gears":"1"`, `wrong type | gears: expected 1, 2 or 4, found a string`},
	{`"provider":{@ref,"urn":` + pumpURN + `}`, "wrong value | provider: expected a reference (pulumi:providers:farm), found a reference to a resource of another type"},
	{`"source":{"kind":"river","depth":3,"permit":S("x")S}`, `wrong value | source.kind: expected "well", found another value`},
	{`"backup":{"kind":S("river")S,"depth":3}`, "undeclared | backup.depth: expected no such property, found a number\nmissing | backup.name: expected a string, found nothing"},
	{`"colour":@unknown`, "undeclared | colour: expected no such property, found an unknown"},
	{`"logins":[{"password":"CANARY"}]`, "not secret | logins[0].password: expected a secret, found a plain value"},
	{`"logins":S([{"password":"CANARY"}])S,"source":{"name":"Nile","permit":"open"}`, ""},
	{`"tags":S({"CANARY":1,"CANARY2":2})S,"running":S(1)S`,
		"wrong type | running: expected a bool, found a number\nwrong type | tags: inside the secret, expected a string, found a number"},
	{`"keys":{"CANARY":1,"CANARY2":2}`,
		"not secret | keys: expected a secret, found a plain value\nwrong type | keys: inside the secret, expected a string, found a number"},
}

func TestInputs(t *testing.T) {
	inputs := covered(setOf(t, farmSchema(t)).Inputs("farm:index:Pump"))
	for _, c := range inputCases {
		assert.Equal(t, c[1], faultsOf(t, inputs, `{"capacity":3,`+c[0]+`}`, schema.Strict), c[0])
		want := c[1]
		if !strings.HasPrefix(want, "wrong type") && !strings.HasPrefix(want, "not secret") {
			want = ""
		}
		assert.Equal(t, want, faultsOf(t, inputs, `{"capacity":3,`+c[0]+`}`, schema.Stored), c[0])
	}
}

func TestADefaultStandsInForAnInputButNotForAnOutput(t *testing.T) {
	set := setOf(t, farmSchema(t))
	for _, bag := range []string{`{}`, `null`, `{"capacity":S(null)S}`} {
		assert.Equal(t, "missing | capacity: expected an integer, found nothing", faultsOf(t, covered(set.Inputs("farm:index:Pump")), bag, schema.Strict))
		assert.Equal(t, "missing | pressure: expected a number, found nothing", faultsOf(t, covered(set.Outputs("farm:index:Pump")), bag, schema.Strict))
	}
}

func TestFunctions(t *testing.T) {
	set := setOf(t, farmSchema(t))
	arguments := func(name, bag string) string {
		return faultsOf(t, covered(set.Arguments("farm:index:"+name)), bag, schema.Strict)
	}
	assert.Equal(t, "missing | name: expected a string, found nothing", arguments("getPump", `{}`))
	assert.Empty(t, arguments("Pump/flush", `{"__self__":{@ref,"urn":`+pumpURN+`}}`))
	assert.Equal(t, "wrong type | __self__: expected a reference (farm:index:Pump), found a map", arguments("Pump/flush", `{"__self__":{}}`))
	assert.Equal(t, "wrong type | expected an object, found a list", arguments("getPump", `[]`))
	for _, c := range [][3]string{
		{"getPump", `{"token":"x"}`, "not secret | token: expected a secret, found a plain value"},
		{"getLogin", `{"user":1}`, "wrong type | user: expected a string, found a number"},
		{"countPumps", `{"res":3}`, ""},
		{"countPumps", `{"result":"3"}`, "wrong type | result: expected an integer, found a string"},
		{"getFuel", `{"res":"coal"}`, `wrong value | res: expected "diesel" or "solar", found another value`},
		{"getLimits", `{"a":1}`, ""},
		{"getLimits", `{"res":{"a":1}}`, ""},
		{"getLimits", `{"res":{"a":"1"}}`, "wrong type | res.a: expected a number, found a string"},
		{"Pump/flush", `{"a":1}`, "undeclared | a: expected no such property, found a number"},
	} {
		assert.Equal(t, c[2], faultsOf(t, covered(set.Result("farm:index:"+c[0])), c[1], schema.Strict), c[0])
	}
}

var settingCases = [][2]string{
	{`"retries":"3","verbose":"true","zones":"[1,\"2\"]","login":"{\"days\":7}","version":"2.0.0","__internal":{}`, ""},
	{`"retries":3,"farm:verbose":true,"farm:config:login":{"days":S("7")S},"apiKey":S("12345")S`, ""},
	{`"retries":"9007199254740993"`, ""},
	{`"retries":"three"`, "wrong type | retries: expected an integer, found a string"},
	{`"retries":"\"3\""`, "wrong type | retries: expected an integer, found a string"},
	{`"farm:config:zones":"[true]"`, `wrong type | ["farm:config:zones"][0]: expected an integer, found a bool`},
	{`"login":"[]"`, "wrong type | login: expected an object (farm:index:Login), found a list"},
	{`"apiKey":"CANARY"`, "not secret | apiKey: expected a secret, found a plain value"},
	{`"login":"{\"password\":\"CANARY\"}"`, "not secret | login: inside the secret, expected a secret, found a plain value"},
	{`"login":S("{\"password\":\"CANARY\",\"CANARY\":1}")S`, "undeclared | login: inside the secret, expected no such property, found a number"},
	{fmt.Sprintf(`"login":%q`, wiretest.JSON(`S({"password":"x","CANARY":1})S`)), "undeclared | login: inside the secret, expected no such property, found a number"},
	{`"aws:region":"x"`, `undeclared | ["aws:region"]: expected no such property, found a string`},
}

func TestSettings(t *testing.T) {
	set := setOf(t, farmSchema(t))
	const provider = "pulumi:providers:farm"
	for _, shape := range []schema.Shape{covered(set.Settings("farm")), covered(set.Inputs(provider)), covered(set.Outputs(provider))} {
		for _, c := range settingCases {
			assert.Equal(t, c[1], faultsOf(t, shape, `{"farm:region":"1",`+c[0]+`}`, schema.Strict), c[0])
		}
	}
	assert.Equal(t, "missing | region: expected a string, found nothing", faultsOf(t, covered(set.Settings("farm")), `{}`, schema.Strict))
	assert.Empty(t, faultsOf(t, covered(set.Inputs(provider)), `{}`, schema.Strict))
}

const weatherSchema = `{"name":"weather","types":{"weather:index:Forecast":{"type":"object","properties":{
	"rain":{"type":"number"},"login":{"$ref":"/farm/v1.0.0/schema.json#/types/farm:index:Login"}}}}}`

func TestWhatIsNotCheckedIsCounted(t *testing.T) {
	bag := bagOf(t, `{"forecast":{"rain":"much","login":{"days":"7"}},"history":1,"serial":{},
		"running":{@secret,"ciphertext":"x"},"logins":[{@unfamiliar}],"extra":{@secret,"ciphertext":"x"}}`)
	report, err := covered(setOf(t, farmSchema(t)).Inputs("farm:index:Pump")).Check(bag, schema.Stored)
	require.NoError(t, err)
	assert.Equal(t, schema.Report{Foreign: []string{"farm:index:Opaque", "weather:index:Forecast", "weather:index:History"}, Sealed: 2}, report)

	report, err = covered(setOf(t, weatherSchema, farmSchema(t)).Inputs("farm:index:Pump")).Check(bag, schema.Stored)
	require.NoError(t, err)
	assert.Equal(t, []string{"farm:index:Opaque", "weather:index:History"}, report.Foreign)
	assert.Equal(t, "[forecast.login.days: expected an integer, found a string forecast.rain: expected a number, found a string]", fmt.Sprint(report.Faults))
}

func TestWhatNoSchemaCovers(t *testing.T) {
	bag := bagOf(t, `{"token":"x"}`)
	for _, set := range []*schema.Set{nil, {}, setOf(t), setOf(t, farmSchema(t))} {
		notCovered := func(shape schema.Shape, ok bool) {
			assert.False(t, ok)
			assert.Empty(t, faultsOf(t, shape, `{"token":"x"}`, schema.Strict))
			marked, err := shape.MarkSecrets(bag)
			require.NoError(t, err)
			assert.True(t, marked.Equal(bag))
		}
		notCovered(set.Inputs("farm:index:Tractor"))
		notCovered(set.Outputs("pulumi:providers:aws"))
		notCovered(set.Arguments("farm:index:Pump"))
		notCovered(set.Result("farm:index:Pump"))
		notCovered(set.Settings("aws"))
	}
}

func TestMarkSecrets(t *testing.T) {
	set := setOf(t, farmSchema(t))
	inputs, settings := covered(set.Inputs("farm:index:Pump")), covered(set.Settings("farm"))
	for _, c := range []struct {
		shape              schema.Shape
		given, want, paths string
	}{
		{inputs, `{"keys":{"a":S("x")S},"tags":{"password":"x"}}`, `{"keys":S({"a":"x"})S,"tags":{"password":"x"}}`, "[keys]"},
		{inputs, `{"logins":[{"password":null},{"password":@unknown},{"password":S("x")S},S({"password":"x"})S]}`,
			`{"logins":[{"password":null},{"password":S(@unknown)S},{"password":S("x")S},S({"password":"x"})S]}`, "[logins[1].password logins[2].password]"},
		{inputs, `{"keys":{@output,"value":{},"dependencies":["u"]}}`, `{"keys":{@output,"value":{},"dependencies":["u"],"secret":true}}`, "[keys]"},
		{inputs, `{"source":{"name":"Nile","permit":"x"},"backup":{"kind":"river","permit":"x"}}`,
			`{"source":{"name":"Nile","permit":S("x")S},"backup":{"kind":"river","permit":"x"}}`, "[source.permit]"},
		{inputs, `{"logins":{"password":"x"},"source":[{"permit":"x"}]}`,
			`{"logins":{"password":S("x")S},"source":[{"permit":S("x")S}]}`, "[logins.password source[0].permit]"},
		{settings, `{"login":"{\"password\":\"x\"}","farm:login":"{\"user\":\"x\"}","farm:config:apiKey":"x"}`,
			`{"login":S("{\"password\":\"x\"}")S,"farm:login":"{\"user\":\"x\"}","farm:config:apiKey":S("x")S}`, `[["farm:config:apiKey"] login]`},
	} {
		marked, err := c.shape.MarkSecrets(bagOf(t, c.given))
		require.NoError(t, err)
		wiretest.Encodes(t, c.want, marked)
		paths, err := c.shape.SecretPaths(bagOf(t, c.given))
		require.NoError(t, err)
		assert.Equal(t, c.paths, fmt.Sprint(paths))
	}
}

// Trying each alternative afresh at each level would take 2^400 steps.
func TestNestedUnionsAreCheckedOnce(t *testing.T) {
	const object = `{"type":"object","properties":{"pin":{"type":"string","secret":true},
		"next":{"type":"array","items":{"oneOf":[{"$ref":"#/types/a:b:A"},{"$ref":"#/types/a:b:B"}]}}}}`
	set := setOf(t, `{"name":"a","resources":{"a:b:R":`+object+`},"types":{"a:b:A":`+object+`,"a:b:B":`+object+`}}`)
	bag := strings.Repeat(`{"next":[`, 400) + `{"pin":1}` + strings.Repeat(`]}`, 400)
	report, err := covered(set.Outputs("a:b:R")).Check(bagOf(t, bag), schema.Strict)
	require.NoError(t, err)
	require.Len(t, report.Faults, 2)
	assert.Equal(t, 801, report.Faults[1].Path.Len())
}

func TestASetIsSafeForConcurrentUse(t *testing.T) {
	inputs := covered(setOf(t, farmSchema(t)).Inputs("farm:index:Pump"))
	var all sync.WaitGroup
	for _, c := range inputCases {
		bag := bagOf(t, `{"capacity":3,`+c[0]+`}`)
		all.Go(func() {
			report, err := inputs.Check(bag, schema.Strict)
			if assert.NoError(t, err) {
				assert.Equal(t, c[1] == "", len(report.Faults) == 0)
			}
		})
	}
	all.Wait()
}
