package form_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/source"
)

func open(t *testing.T, text []byte) *form.File {
	t.Helper()
	file, err := (&source.Opener{Stdin: bytes.NewReader(text)}).Open("-")
	require.NoError(t, err)
	formed, err := form.Open(file)
	require.NoError(t, err)
	return formed
}

func records(t *testing.T, file *form.File) (all []*form.Record) {
	t.Helper()
	for r, err := range file.Records(nil) {
		require.NoError(t, err)
		all = append(all, r)
	}
	return all
}

func recordsOf(t *testing.T, short string) []*form.Record {
	t.Helper()
	return records(t, open(t, []byte(wiretest.JSON(short))))
}

func fields(r *form.Record) (all []string) {
	for _, f := range r.Fields {
		all = append(all, fmt.Sprintf("%s: %s", f.Path, f.Role))
	}
	return all
}

func TestEachRecordStandsWhereItSays(t *testing.T) {
	for name, want := range map[string]string{
		"state/every-kind.json": "a state file", "state/every-kind.checkpoint.json": "a state file",
		"logs/secret-config.grpc.jsonl": "a gRPC log", "logs/masked-consumer.events.jsonl": "an event log",
		"plans/encrypted.plan.json": "a saved plan", "plans/masked.preview.json": "a preview",
		"plans/Pulumi.dev.yaml": "a stack's settings", "outputs/masked.json": "plain JSON", "structs/resource.pb": "a protobuf Struct",
	} {
		text := wiretest.Sample(t, name)
		file := open(t, text)
		assert.Equal(t, want, file.Form.Name)
		root, err := file.Root(codec.Path{})
		require.NoError(t, err)
		all := records(t, file)
		require.NotEmpty(t, all, name)
		for _, r := range all {
			before, rest := text[:r.Piece.Offset], text[r.Piece.Offset:]
			require.True(t, bytes.HasPrefix(rest, r.Piece.Text), "%s: %v", name, r.Path)
			assert.Equal(t, bytes.Count(before, []byte("\n"))+1, r.Piece.Line)
			assert.Equal(t, len(before)-bytes.LastIndexByte(before, '\n'), r.Piece.Column)
			inRoot, err := root.Get(r.Path)
			require.NoError(t, err)
			assert.True(t, inRoot.Equal(r.Value), "%s: %v", name, r.Path)
		}
	}
}

func TestLines(t *testing.T) {
	pending := recordsOf(t, `{"version":3,"deployment":{"pending_operations":[
		{"type":"creating","resource":{"urn":"u",
			"inputs":{"a":[1,
				{"b":
					2}]}}}]}}`)[1]
	settings := recordsOf(t, "config:\n  p:a:\n    - 1\n    - b: 2\n")[0]
	for _, c := range []struct {
		record *form.Record
		path   string
		want   int
	}{
		{pending, "inputs", 3}, {pending, "inputs.a[1]", 4}, {pending, "inputs.a[1].b", 5}, {pending, "inputs.a[1].absent", 4},
		{pending, "outputs", 2}, {settings, `config["p:a"]`, 2}, {settings, `config["p:a"][1].b`, 4},
	} {
		assert.Equal(t, []int{c.want}, c.record.Lines([]codec.Path{wiretest.Path(t, c.path)}), c.path)
	}
	assert.Equal(t, []int{5, 3, 4}, pending.Lines([]codec.Path{wiretest.Path(t, "inputs.a[1].b"), wiretest.Path(t, "inputs.a[0]"), wiretest.Path(t, "inputs.a[1]")}))
}

func TestCallsArePairedAndHaveRoles(t *testing.T) {
	const register = `{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"name":"vm","protect":true,"object":{"a":1}},`
	all := recordsOf(t, register+`"progress":"request_started"}
		{"method":"/pulumirpc.ResourceProvider/Check","request":{"urn":"u","olds":{},"news":{}},"metadata":{"name":"demo"}}
		{"method":"/pulumirpc.ResourceProvider/Diff","request":{"urn":"u","olds":{}},"progress":"request_started"}
		`+register+`"response":{"urn":"u","object":{"a":2}},"progress":"response_completed"}
		{"method":"/pulumirpc.LanguageRuntime/RunPlugin","request":{"env":["A=b"]},"errors":["gone"]}`)

	assert.Equal(t, form.Call{Service: "ResourceMonitor", Method: "RegisterResource", Started: 0, Completed: 3}, *all[0].Call)
	assert.Equal(t, all[0].Call, all[3].Call)
	assert.True(t, all[0].IsRepeated())
	assert.Empty(t, all[0].Fields)
	assert.Equal(t, form.Call{Service: "ResourceProvider", Method: "Check", Plugin: "demo", Started: 1, Completed: 1}, *all[1].Call)
	assert.Equal(t, []string{"[1].request.news: inputs", "[1].request.olds: old inputs"}, fields(all[1]))
	assert.Equal(t, -1, all[2].Call.Completed)
	assert.Equal(t, []string{"[2].request.olds: old outputs"}, fields(all[2]))
	assert.EqualValues(t, "u", all[3].URN)
	options, _ := all[3].Options()
	assert.Equal(t, `{"protect": true}`, options.String())
	assert.Equal(t, []string{"[4].request.env: environment"}, fields(all[4]))
	assert.Equal(t, []string{"gone"}, all[4].Call.Errors)
}

func TestAResourceHasItsOptionsWithoutTimesOrPositions(t *testing.T) {
	resources, err := open(t, []byte(`{"version":3,"deployment":{"resources":[
		{"urn":"u","id":"1","protect":true,"dependencies":["d"],"created":"now","sourcePosition":"x","inputs":{"a":1}}]}}`)).HoldResources(nil)
	require.NoError(t, err)
	assert.Equal(t, `{"dependencies": ["d"], "protect": true}`, resources[0].Options.String())
	assert.Equal(t, `{"id": "1", "inputs": {"a": 1}, "outputs": {}}`, resources[0].Value().String())
	assert.Equal(t, 2, resources[0].Line)
}

func TestALogLacksOnlyWhatItsFormSays(t *testing.T) {
	export := open(t, wiretest.Sample(t, "state/nested-secret-consumer.json"))
	log := open(t, wiretest.Sample(t, "logs/nested-secret-consumer.grpc.jsonl"))
	var want, got []string
	left := 0
	for r, err := range export.Resources(nil) {
		require.NoError(t, err)
		if left++; log.Form.WouldList(r.URN) {
			want, left = append(want, string(r.URN)), left-1
		}
	}
	for r, err := range log.Resources(nil) {
		require.NoError(t, err)
		got = append(got, string(r.URN))
	}
	assert.ElementsMatch(t, want, got)
	assert.Positive(t, left)
}

func TestAValueLargerThanTheLimitIsRefused(t *testing.T) {
	_, err := open(t, []byte(`{"method":"/pulumirpc.A/B"}`+"\n["+strings.Repeat(" ", 129<<20)+"]")).Count()
	require.ErrorIs(t, err, codec.ErrTooLarge)
	assert.ErrorContains(t, err, "limit of 128 MiB; it starts at line 2")
}
