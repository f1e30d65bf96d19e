package compare_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// outcome is all that a comparison says.
type outcome struct {
	compare.Summary
	alsoDiffer []string
	changes    []compare.Change
}

func compareTexts(before, after []byte, opts ...pvfile.Option) (o outcome, err error) {
	group := pvfile.NewGroup(opts...)
	a, err := group.OpenBytes("old", before)
	if err != nil {
		return o, err
	}
	b, err := group.OpenBytes("new", after)
	if err != nil {
		return o, err
	}
	c, err := compare.Files(a, b, compare.Incidental())
	if err != nil {
		return o, err
	}
	for change, err := range c.Changes() {
		if err != nil {
			return o, err
		}
		o.changes = append(o.changes, change)
	}
	o.alsoDiffer = c.AlsoDiffer()
	o.Summary, err = c.Summary()
	return o, err
}

// document is a file as plain Go values, which a test can edit and write again.
type document struct {
	entries []any
	encode  func(any) ([]byte, error)
}

func parse(t *testing.T, name string, text []byte) (d document) {
	t.Helper()
	var entry any
	switch {
	case strings.HasSuffix(name, ".yaml"):
		require.NoError(t, yaml.Unmarshal(text, &entry))
		return document{[]any{entry}, yaml.Marshal}
	case strings.HasSuffix(name, ".pb"):
		var message structpb.Struct
		require.NoError(t, proto.Unmarshal(text, &message))
		return document{[]any{message.AsMap()}, func(v any) ([]byte, error) {
			value, err := structpb.NewValue(v)
			if err != nil {
				return nil, err
			}
			return proto.Marshal(value.GetStructValue())
		}}
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); entry = nil {
		require.NoError(t, decoder.Decode(&entry))
		d.entries = append(d.entries, entry)
	}
	d.encode = json.Marshal
	return d
}

func (d document) text(t *testing.T) []byte {
	t.Helper()
	var lines [][]byte
	for _, entry := range d.entries {
		line, err := d.encode(entry)
		require.NoError(t, err)
		lines = append(lines, line)
	}
	return bytes.Join(lines, []byte("\n"))
}

// eachEdit changes each leaf, and adds a key to each map. It calls check while one edit is in place.
func eachEdit(v any, path string, set func(any), check func(path string)) {
	var edited any
	switch v := v.(type) {
	case map[string]any:
		if v["ciphertext"] == "[secret]" {
			return // A mask is reported as not comparable, whatever it is compared with.
		}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			eachEdit(v[key], path+"."+key, func(part any) { v[key] = part }, check)
		}
		v["unfamiliar"] = "new"
		check(path + ".unfamiliar")
		delete(v, "unfamiliar")
		return
	case []any:
		for i := range v {
			eachEdit(v[i], path+"[]", func(part any) { v[i] = part }, check)
		}
		return
	case string:
		if v == "<contents elided>" {
			return // It stands for whatever text has the asset's hash.
		}
		edited = v + "0"
	case float64:
		edited = v/2 + 3.25
	case bool:
		edited = !v
	default:
		edited = "edited"
	}
	set(edited)
	check(path)
	set(v)
}

// timeOrSeed is written apart from the table of exceptions, to judge it.
var timeOrSeed = regexp.MustCompile(`(\.time|\.timestamp|\.created|\.modified|\.duration|\.durationSeconds|\.seed|\.randomSeed)$`)

func TestEveryFieldOfEveryFormIsCompared(t *testing.T) {
	files := map[string][]byte{
		"import.json":     []byte(`{"nameTable":{"p":"urn:pulumi:s::p::a:b:C::p"},"resources":[{"type":"a:b:C","name":"db","id":"1","parent":"p"}]}`),
		"config.json":     []byte(`{"p:size":{"value":"3","secret":false},"p:pin":{"value":"made-up","secret":true}}`),
		"Pulumi.dev.json": []byte(`{"secretsprovider":"passphrase","environment":["base"],"config":{"p:size":"3","p:db":{"port":1}}}`),
		"imported.yaml":   []byte("environment:\n  imports: [base]\nsecretsprovider: passphrase\nconfig:\n  p:size: \"3\"\n"),
	}
	for _, name := range []string{
		"state/every-kind.shown.json", "state/every-kind.checkpoint.json", "plans/encrypted.plan.json",
		"plans/masked.preview.json", "plans/Pulumi.dev.yaml", "logs/masked-consumer.events.jsonl", "logs/perpetual-diff.grpc.jsonl",
		"logs/nested-secret-consumer.grpc.jsonl", "outputs/masked.json", "structs/every-kind.pb",
		"cli/preview-summary.json", "cli/stack-summary.json", "cli/state-get.json",
	} {
		files[name] = wiretest.Sample(t, name)
	}
	for line := range bytes.Lines(wiretest.Sample(t, "cli/verbose.jsonl")) {
		if line[0] == '{' && (files["verbose"] == nil || bytes.Contains(line, []byte("Planner decided"))) {
			files["verbose"] = append(files["verbose"], line...)
		}
	}
	// A long log goes one method at a time, which is quicker.
	hooks, err := os.ReadFile(filepath.Join(wiretest.Root(t), "cmd/pvwire/testdata/leaks/hooks-and-environment.preview.grpc.jsonl"))
	require.NoError(t, err)
	for line := range bytes.Lines(append(hooks, wiretest.Sample(t, "logs/secret-config.grpc.jsonl")...)) {
		if method := string(regexp.MustCompile(`pulumirpc[^"]*`).Find(line)); bytes.Count(files[method], []byte("\n")) < 4 {
			files[method] = append(files[method], line...)
		}
	}
	for name, text := range files {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := parse(t, name, text)
			before := d.text(t)
			unedited, err := compareTexts(before, before)
			require.NoError(t, err)
			require.Zero(t, unedited.Differences)
			require.Empty(t, unedited.alsoDiffer)
			isTried := map[string]bool{}
			for _, entry := range d.entries {
				top, _ := entry.(map[string]any)
				eachEdit(entry, fmt.Sprint(top["method"], top["progress"]), nil, func(path string) {
					if !isTried[path] {
						isTried[path] = true
						checkEdit(t, path, unedited, before, d.text(t))
					}
				})
			}
			assert.Greater(t, len(isTried), 5)
		})
	}
}

func checkEdit(t *testing.T, path string, unedited outcome, before, after []byte) {
	t.Helper()
	got, err := compareTexts(before, after)
	isSaid := err != nil || got.Differences > 0 || got.alsoDiffer != nil || got.Incomparable > unedited.Incomparable ||
		len(got.NotCompared) > len(unedited.NotCompared)
	switch {
	case strings.Contains(path, "request_started.request.randomSeed"), strings.Contains(path, "response_completed.request.randomSeed"):
		// The two entries of a call are matched by their requests, so this edit splits the call in two.
	case timeOrSeed.MatchString(path):
		assert.False(t, isSaid, "%s is exempt: %v %+v", path, err, got)
	default:
		assert.True(t, isSaid, "nothing is said of %s", path)
	}
	if got.alsoDiffer != nil && got.Differences == 0 {
		assert.True(t, slices.ContainsFunc(got.changes, func(c compare.Change) bool { return c.Incidental }), "%s is named, and not shown", path)
	}
}
