package check_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// No secret here has a credential's name, so only the schema can tell.
const (
	properties = `{"size":{"type":"integer"},"pin":{"type":"string","secret":true},"part":{"$ref":"/other/v1.0.0/schema.json#/types/other:index:Part"},
		"doors":{"type":"array","items":{"$ref":"#/types/farm:index:Door"}}}`
	farm = `{"name":"farm","config":{"variables":` + properties + `},"provider":{"inputProperties":` + properties + `},
		"resources":{"farm:index:Barn":{"inputProperties":` + properties + `,"properties":` + properties + `},
			"farm:index:Broken":{"inputProperties":{"pin":{"type":"text"}}}},
		"functions":{"farm:index:get":{"inputs":{"properties":` + properties + `},"outputs":{"properties":` + properties + `}}},
		"types":{"farm:index:Door":{"type":"object","properties":{"code":{"type":"string","secret":true}}}}}`
	barn = `"urn":"urn:pulumi:s::p::farm:index:Barn::b"`
)

func withFarm(t *testing.T) pvfile.Option {
	t.Helper()
	schemas, err := pvfile.ReadSchemas([]string{"-"}, pvfile.Stdin(strings.NewReader(farm)))
	require.NoError(t, err)
	return pvfile.Schemas(schemas)
}

func TestStateOfAnOlderProvider(t *testing.T) {
	schemas, err := pvfile.ReadSchemas([]string{"testdata/farm.schema.json"})
	require.NoError(t, err)
	findings := findingsIn(t, open(t, sample(t, "state-of-an-older-provider.json"), pvfile.Schemas(schemas)))
	require.Equal(t, []string{"schema-type outputs.capacity", "schema-type outputs.logging"}, brief(findings))
	assert.Contains(t, findings[0].Message, "expected an integer, found a string")
	assert.Regexp(t, "expected an object.*found a list", findings[1].Message)
}

func TestSchemasApplyToEveryForm(t *testing.T) {
	const bad, masked = `{"pin":"CANARY","size":[]}`, `{"pin":"[secret]","size":1}`
	for text, paths := range map[string][2]string{
		stateOf(resource("farm:index:Barn::b", `{}`, bad)):                                                         {"outputs.pin", "outputs.size"},
		stateOf(resource("farm:index:Barn::b", `{"doors":[{},{"code":"CANARY"},1]}`, `{}`)):                        {"inputs.doors[1].code", "inputs.doors[2]"},
		stateOf(resource("pulumi:providers:farm::p", bad, `{}`)):                                                   {"inputs.pin", "inputs.size"},
		`{"resourcePlans":{"urn:pulumi:s::p::farm:index:Barn::b":{"state":` + bad + `}}}`:                          {`state.pin`, `state.size`},
		`{"steps":[{"op":"create",` + barn + `,"newState":{"inputs":` + bad + `}}]}`:                               {"newState.inputs.pin", "newState.inputs.size"},
		`{"resources":[{"type":"farm:index:Barn","name":"b","inputs":` + bad + `}]}`:                               {"resources[0].inputs.pin", "resources[0].inputs.size"},
		`[{` + barn + `,"outputs":` + bad + `}]`:                                                                   {"[0].outputs.pin", "[0].outputs.size"},
		"config:\n  farm:pin: CANARY\n  farm:size: big\n  app:size: big":                                           {`config["farm:pin"]`, `config["farm:size"]`},
		`{"farm:pin":{"value":"CANARY","secret":false},"farm:size":{"value":"big","secret":false}}`:                {`["farm:pin"]`, `["farm:size"]`},
		call("ResourceMonitor/Invoke", `"request":{"tok":"farm:index:get"},"response":{"return":`+bad+`}`):         {"return.pin", "return.size"},
		call("ResourceProvider/Create", `"request":{`+barn+`},"response":{"properties":`+bad+`}`):                  {"properties.pin", "properties.size"},
		`{"sequence":1,"timestamp":1,"resOutputsEvent":{"metadata":{` + barn + `,"new":{"outputs":` + bad + `}}}}`: {"new.outputs.pin", "new.outputs.size"},
	} {
		assert.Empty(t, findingsIn(t, open(t, text)), text)
		assert.Contains(t, redacted(t, open(t, text)), "CANARY")

		findings := findingsIn(t, open(t, text, withFarm(t)))
		require.Len(t, findings, 2, text)
		for i, want := range [...]string{"schema-secret", "schema-type"} {
			assert.EqualValues(t, want, findings[i].Rule, text)
			assert.True(t, strings.HasSuffix(findings[i].Path.String(), paths[i]), "%s in %s", findings[i].Path, text)
		}
		assert.NotContains(t, redacted(t, open(t, text, withFarm(t))), "CANARY")
	}
	for _, healthy := range []string{
		`{"steps":[{"op":"create",` + barn + `,"newState":{"inputs":{"pin":"[secret]","size":"[secret]","doors":@unknown}}}]}`,
		`{"farm:pin":{"secret":true},"farm:size":{"value":"3","secret":false}}`,
		`{"sequence":1,"timestamp":1,"preludeEvent":{"config":{"farm:pin":"[secret]","farm:size":"3"}}}`,
		`{"version":3,"checkpoint":{"config":{"farm:pin":{"secure":"v1:uIouRxfMn1vEbdvz:IGJdADq+n4WNxeNTYdguzAZWqQUpVuo="}}}}`,
		`[{` + barn + `,"outputs":` + masked + `}]`,
		// This provider accepts no secrets, so the engine unwraps them, and marks the result.
		call("ResourceProvider/Create", `"request":{`+barn+`,"properties":{"pin":"CANARY"}},"response":{"properties":{"pin":"CANARY"}}`) +
			call("ResourceMonitor/RegisterResource", `"request":{"type":"farm:index:Barn","name":"b","object":{"pin":S("CANARY")S}},
				"response":{`+barn+`,"object":{"pin":S("CANARY")S}}`),
	} {
		assert.Contains(t, reportOn(t, open(t, healthy, withFarm(t))).String(), "0 errors and 0 warnings", healthy)
	}
}

func TestALogSaysWhoSentTheWrongValue(t *testing.T) {
	const good, bad, plain = `{"size":1}`, `{"size":"1"}`, `{"pin":"CANARY"}`
	for _, c := range []struct{ stored, sent, checked, returned, path, cause string }{
		{good, bad, bad, good, "[0].request.news.size", "the program sent"},
		{good, good, bad, good, "[0].response.inputs.size", "the provider returned"},
		{good, good, good, bad, "[1].response.properties.size", "the provider returned"},
		{bad, good, good, good, "[1].request.olds.size", "the stored value"},
		{good, plain, plain, good, "[2].request.object.pin", "the program sent"},
		{good, good, good, plain, "[2].response.object.pin", "the provider returned"},
	} {
		log := call("ResourceProvider/Check", `"request":{`+barn+`,"news":`+c.sent+`},"response":{"inputs":`+c.checked+`}`) +
			call("ResourceProvider/Update", `"request":{`+barn+`,"olds":`+c.stored+`,"news":`+c.checked+`},"response":{"properties":`+c.returned+`}`) +
			call("ResourceMonitor/RegisterResource", `"request":{"type":"farm:index:Barn","name":"b","object":`+c.sent+`},"response":{`+barn+`,"object":`+c.returned+`}`)
		findings := findingsIn(t, open(t, log, withFarm(t)))
		require.Len(t, findings, 1, log)
		assert.Equal(t, c.path, findings[0].Path.String())
		assert.Contains(t, findings[0].Message, c.cause)
	}
}

func TestWhatNoSchemaCoversIsCounted(t *testing.T) {
	report := reportOn(t, open(t, stateOf(resource("pulumi:pulumi:Stack::s", `{}`, `{}`), resource("farm:index:Barn::b", `{"part":1}`, `{}`),
		resource("a:b:C::one", `{}`, `{}`), resource("a:b:C::two", `{}`, `{}`)), withFarm(t)))
	assert.Equal(t, 2, report.WithoutSchema)
	assert.Contains(t, report.String(), "2 resources without a schema")
	assert.Regexp(t, "a:b:C.*other:index:Part", strings.Join(report.Notes, " "))
}

func TestWhatASchemaCallsSecretIsHiddenWhereverItIsCopied(t *testing.T) {
	file := open(t, call("Engine/Log", `"request":{"message":"the pin is CANARY-long"}`)+
		call("ResourceProvider/Configure", `"request":{"variables":{"farm:config:pin":"CANARY"},"args":{"pin":"CANARY"}}`)+
		call("ResourceProvider/Diff", `"request":{`+barn+`,"news":{"pin":{"CANARY":"CANARY-long"}}},"response":{"diffs":["pin.CANARY"]}`), withFarm(t))
	assert.NotContains(t, redacted(t, file), "CANARY")

	// Files of different groups are joined in a new one.
	set, err := leak.Learn(open(t, `{}`), file)
	require.NoError(t, err)
	assert.Equal(t, "a [secret]", set.Mask("a CANARY-long"))
}

func TestABrokenSchemaGivesNoAllClear(t *testing.T) {
	state := stateOf(resource("farm:index:Broken::b", `{"pin":"CANARY"}`, `{}`))
	report, err := check.Files([]*pvfile.File{open(t, state, withFarm(t))})
	require.NoError(t, err)
	require.Len(t, report.Unread, 1)
	require.ErrorIs(t, report.Unread[0], schema.ErrInvalid)

	file := open(t, state, withFarm(t))
	assert.NotContains(t, redacted(t, file), "CANARY")
	assert.Contains(t, file.Group().Gaps()[0].Reason, "its schema cannot be read")
}
