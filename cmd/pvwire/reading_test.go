package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoWayOfReadingPrintsASecret(t *testing.T) {
	files := sampleFiles(t)
	for _, short := range awkward {
		files = append(files, saved(t, short))
	}
	for _, file := range files {
		lines := [][]string{{"get", file, "*", "--raw"}, {"get", file, "db", "--raw"}, {"check", file, "-o", "sarif"}}
		for _, line := range [][]string{
			{"ls", file, "--full"}, {"show", file, "--all"}, {"get", file, "*.*"}, {"get", file, "*.*.*"}, {"trace", file}, {"trace", file, "-r", "db"},
		} {
			lines = append(lines, line, append(line, "--output", "json"))
		}
		sweep(t, lines)
	}
}

// A provider that accepts no secrets gets them bare, and these are too short to be known by
// their text.
func TestBareSecretsInCallsStayHidden(t *testing.T) {
	log := func(pin string) string {
		return saved(t, strings.NewReplacer("PIN", pin, "URN", `"urn":"urn:pulumi:s::p::a:b:C::db"`).Replace(`
			{"method":"/pulumirpc.ResourceProvider/Check","request":{URN,"news":{"pin":"PIN","map":{"PIN":1}}},"response":{"inputs":{"pin":"PINx","map":{"PIN":2}}}}
			{"method":"/pulumirpc.ResourceProvider/Diff","request":{URN,"olds":{"pin":"CANARY0","map":{"CANARY0":1}},"news":{"pin":"PINx","map":{"PIN":2}}},
				"response":{"changes":"DIFF_SOME","diffs":["pin","map"]}}
			{"method":"/pulumirpc.ResourceMonitor/RegisterResource","request":{"type":"a:b:C","name":"db","object":{"pin":S("PIN")S,"map":S({"PIN":1})S}},"response":{URN}}`))
	}
	a, b := log("CANARY1"), log("CANARY2")
	for _, format := range []string{"text", "json"} {
		sweep(t, [][]string{{"trace", a, "-o", format}, {"trace", a, "-r", "db", "-o", format}, {"diff", a, b, "-o", format}})
	}
	assert.Contains(t, run(nil, "trace", a, "-r", "db").stdout, "unwrapped")
	assert.Contains(t, run(nil, "diff", a, b).stdout, "calls.Check[0].request.news.pin")
}

// An edit script of these sizes would take quadratic time if its search had no bound.
func TestLongListsAndTextsThatShareNothing(t *testing.T) {
	file := func(prefix string) string {
		var items, lines []string
		for i := range 30_000 {
			items, lines = append(items, fmt.Sprintf(`"%s%d"`, prefix, i)), append(lines, fmt.Sprint(prefix, i))
		}
		return saved(t, `{"list":[`+strings.Join(items, ",")+`],"text":"`+strings.Join(lines, `\n`)+`"}`)
	}
	got := run(nil, "diff", file("a"), file("b"))
	require.Equal(t, 1, got.status)
	assert.Contains(t, got.stdout, "… and 59980 more lines")
	assert.True(t, strings.HasSuffix(got.stdout, "\n30001 differences\n"))
}
