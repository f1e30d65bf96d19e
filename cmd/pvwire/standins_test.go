package main

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// A skeleton is a file in which TEXT and NUMBER stand for what must not survive redact --all.
var (
	placeholder = regexp.MustCompile(`TEXT|BYTES|NUMBER`)
	leafShapes  = []string{
		`"TEXT"`, `"a TEXT://b"`, `"urn:pulumi:s::p::a:b:C::TEXT"`, `"{\"TEXT\":NUMBER}"`, `NUMBER`, `true`, `null`, `@unknown`, `{@bytes,"value":"BYTES"}`,
		`{@asset,"text":"TEXT","hash":"TEXT"}`, `{@asset,"path":"TEXT","TEXT":"TEXT"}`, `{@archive,"assets":{"a":{@asset,"uri":"TEXT"}}}`,
		`{@ref,"urn":"urn:pulumi:s::p::a:b:C::n","id":"TEXT","packageVersion":"1.2.3-TEXT"}`, `{@ref,"urn":"TEXT"}`,
		`{@unfamiliar,"TEXT":"TEXT"}`, `S({"TEXT":["TEXT",NUMBER]})S`, `S({@ref,"urn":"urn:pulumi:s::p::a:b:C::TEXT"})S`,
		`{@secret,"plaintext":"{\"TEXT\":NUMBER}"}`, `{@output,"value":"TEXT","dependencies":["TEXT"]}`,
	}
	// These keys mean something in Pulumi's own messages, and nothing in a value.
	valueKeys  = []string{"a", "name", "type", "urn", "method", "version", "diffs", "secretOutputNames", "errors"}
	fileShapes = []string{
		`BAG`,
		`{"version":3,"checkpoint":{"stack":"TEXT","config":{"p:a":"TEXT","p:b":{"c":NUMBER}},"latest":{"manifest":{"time":"TEXT","magic":"TEXT"},
			"secrets_providers":{"type":"cloud","state":{"url":"TEXT","encryptedkey":"TEXT"}},"snippets":[{"code":"TEXT"}],"resources":[
			{"urn":"urn:pulumi:s::p::a:b:C::n","id":"TEXT","inputs":BAG,"outputs":BAG,"initErrors":["TEXT"],"importID":"TEXT","later":[NUMBER,"TEXT"],
			"provider":"urn:pulumi:s::p::pulumi:providers:a::default::TEXT","sourcePosition":"TEXT"}]}}}`,
		`{"method":"/pulumirpc.ResourceProvider/Update","request":{"id":"TEXT","news":BAG},"progress":"request_started"}
		{"method":"/pulumirpc.ResourceProvider/Check","request":{"news":BAG},"response":{"failures":[{"reason":"TEXT"}]},"errors":["rpc error: code = Unknown desc = TEXT"]}
		{"method":"/pulumirpc.LanguageRuntime/RunPlugin","request":{"env":["TEXT=TEXT"],"args":["TEXT"],"pwd":"TEXT"},"response":{"stdout":"BYTES"}}
		{"method":"/pulumirpc.ResourceProvider/Configure","request":{"variables":{"a:config:b":"TEXT"},"args":BAG}}
		{"method":"/pulumirpc.Engine/Log","request":{"message":"TEXT"}}`,
		`{"sequence":1,"timestamp":1,"diagnosticEvent":{"message":"TEXT","prefix":"TEXT"}}
		{"sequence":2,"timestamp":1,"resOutputsEvent":{"metadata":{"op":"create","new":{"id":"TEXT","outputs":BAG}}}}`,
		`{"resourcePlans":{"urn:pulumi:s::p::a:b:C::n":{"goal":{"inputDiff":{"adds":BAG}},"state":BAG,"seed":"TEXT"}},"config":{"p:a":"TEXT"}}`,
		`{"steps":[{"op":"same","urn":"urn:pulumi:s::p::a:b:C::n","newState":{"id":"TEXT","inputs":BAG}}],"diagnostics":[{"message":"TEXT"}]}`,
		`{"resources":[{"type":"a:b:C","name":"n","id":"TEXT","inputs":BAG}]}`,
		`{"p:a":{"value":"TEXT","secret":false},"p:b":{"value":"TEXT","objectValue":{"TEXT":NUMBER},"secret":true}}`,
		"# TEXT\nsecretsprovider: TEXT\nconfig:\n  p:a: TEXT # TEXT\n  p:b:\n    - NUMBER\n    - c: |\n        TEXT\n  p:c: &a !!str TEXT\n",
		"config:\n  p:a: {b: 'TEXT', c: NUMBER, d: \"urn:pulumi:s::p::a:b:C::TEXT\"}\nenvironment: [TEXT]\n# TEXT\n",
	}
)

func drawBag(t *rapid.T, depth int) string {
	var entries []string
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(valueKeys), 1, 3, rapid.ID).Draw(t, "keys") {
		value := rapid.SampledFrom(leafShapes).Draw(t, "leaf")
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			value = drawBag(t, depth-1)
		}
		entries = append(entries, fmt.Sprintf(`%q:`+rapid.SampledFrom([]string{"%s", "%s", "[%s]", "S(%s)S"}).Draw(t, "around"), key, value))
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// filled gives each placeholder a value of its own. Their order is that of the file.
func filled(skeleton, word string, number int) []byte {
	i := 1000
	return []byte(wiretest.JSON(placeholder.ReplaceAllStringFunc(skeleton, func(kind string) string {
		i++
		return map[string]string{
			"TEXT": fmt.Sprint(word, i), "NUMBER": fmt.Sprint(number + i), "BYTES": base64.StdEncoding.EncodeToString(fmt.Append([]byte{0xff}, word, i)),
		}[kind]
	})))
}

// If the copy is the same whatever the values were, it holds nothing of them, not even a length.
func TestACopyWithStandInsDoesNotDependOnTheValues(t *testing.T) {
	for _, shape := range fileShapes {
		rapid.Check(t, func(t *rapid.T) {
			skeleton := regexp.MustCompile(`BAG`).ReplaceAllStringFunc(shape, func(string) string { return drawBag(t, 2) })
			one := run(filled(skeleton, "zq", 770_000), "redact", "--all", "-")
			other := run(filled(skeleton, rapid.StringMatching(`z[g-y]{1,12}`).Draw(t, "word"), 31_000_000), "redact", "--all", "-")
			require.Equal(t, 0, one.status, one.stderr)
			assert.Equal(t, one.stdout, other.stdout)
			assert.NotRegexp(t, `zq1|771\d\d\d`, one.stdout)
		})
	}
}

func TestEqualValuesGetEqualStandIns(t *testing.T) {
	got := run([]byte(wiretest.JSON(`{"a":"x","b":["y","x",5,6,5],"c":S({"x":true})S,"d":"","e":true}`)), "redact", "--all", "-")
	assert.Equal(t, wiretest.JSON(`{"a":"text-1","b":["text-2","text-1",1,2,1],"c":S({"text-1":false})S,"d":"text-3","e":true}`), got.stdout)
}

func TestTraceFindsTheSameChangesAmongStandIns(t *testing.T) {
	values := regexp.MustCompile(`(?m)^\s*"(old|new|oldInput|newInput|stored|value)": [^{[\n]*$`)
	for _, log := range []string{leakSample("hooks-and-environment.up.grpc.jsonl"), leakSample("hooks-and-environment.preview.grpc.jsonl")} {
		redacted := []byte(run(nil, "redact", "--all", log).stdout)
		assert.Equal(t, run(nil, "trace", log).stdout, run(redacted, "trace", "-").stdout)
		for _, name := range []string{"a", "b", "c", "gen", "old", "vm"} {
			before, after := run(nil, "trace", log, "-r", name, "-o", "json"), run(redacted, "trace", "-", "-r", name, "-o", "json")
			require.Contains(t, before.stdout, `"hops"`)
			assert.Equal(t, values.ReplaceAllString(before.stdout, "$1"), values.ReplaceAllString(after.stdout, "$1"), name)
		}
	}
}

func TestAnOutputThatBecameTextIsStillFound(t *testing.T) {
	file := []byte(wiretest.JSON(`{"a":"CANARY Calling [toJSON] on an [Output<T>]","b":S("CANARY <pulumi.output.Output object at 0x7f>")S,
		"c":S({"CANARY Pulumi.Output` + "`" + `1[String]":1})S,"d":S("CANARY {OutputState:0xc000}")S}`))
	before := run(file, "check", "-").stdout
	require.Contains(t, before, "4 errors")
	assert.Equal(t, before, run([]byte(run(file, "redact", "-").stdout), "check", "-").stdout)
	redacted := run(file, "redact", "--all", "-").stdout
	assert.NotContains(t, redacted, "CANARY")
	assert.Equal(t, before, run([]byte(redacted), "check", "-").stdout)
}
