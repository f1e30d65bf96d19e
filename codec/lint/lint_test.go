package lint_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/codec/state"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret/passphrase"
)

func brief(t *testing.T, findings []lint.Finding) (lines []string) {
	t.Helper()
	for _, f := range findings {
		assert.NotEmpty(t, f.Message)
		assert.NotEmpty(t, f.Fix)
		assert.NotRegexp(t, "CANARY|fake", fmt.Sprintf("%+v", f))
		lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Path))
	}
	return lines
}

func TestRules(t *testing.T) {
	deep := func(levels int) string { return strings.Repeat(`{"p":`, levels) + "1" + strings.Repeat("}", levels) }
	for value, want := range map[string][]string{
		`{"a":S([1])S,"b":[S(2)S],"c":S([{@output,"secret":true}])S,"d":1e300,"e":@unknown,"f":{@archive,"assets":{}}}`: nil,

		`{"a":S({"CANARY":[S(1)S,S(S(2)S)S]})S}`:                    {"error nested-secret a"},
		`{"a":{@output,"value":[S(1)S]}}`:                           {"error nested-secret a"},
		`{"outputs":{"a":{"b":S({})S}},"secretOutputNames":["a"]}`:  {"error elided-secret outputs.a.b"},
		`{"outputs":{"a":S({})S,"b":S(1)S},"secretOutputNames":[]}`: {"warning elided-secret outputs.a"},
		`{"a":S({})S}`:                                           nil,
		`{"a":S(null)S,"b":S(null)S}`:                            {"warning null-secrets a"},
		`{"a":S(null)S}`:                                         nil,
		`{"a":S(null)S,"b":S(null)S,"c":S(1)S}`:                  nil,
		`{"pass":S("CANARY-8")S,"__inputs":{"pass":"CANARY-8"}}`: {"warning secret-copy __inputs.pass"},
		`{"a":S("CANARY7")S,"b":"CANARY7","c":S(["CANARY-8"])S,"d":"CANARY-8"}`: nil,
		`{"a":S(@unknown)S,"b":@unknown}`:                                       nil,
		fmt.Sprintf(`{"a":%q}`, wiretest.JSON(`S("CANARY")S`)):                  {"warning embedded-envelope a"},
		`{"a":{@bytes,"value":"/w=="},"b":{@archive,"assets":{"x":{@asset}}}}`:  {"warning byte-string a", "warning empty-asset b"},
		`{"a":{@asset,"hash":"29b3"}}`:                                          nil,
		`{"outputs":{"a":S({@bytes,"value":"/w=="})S,"b":{@asset,"hash":"29b3"}},"secretOutputNames":["a"]}`: {
			"error byte-string outputs.a", "error empty-asset outputs.b",
		},
		`{"a":[@typed],"b":9007199254740991,"c":-9007199254740992}`: {"warning typed-unknown a[0]", "warning unsafe-integer c"},
		`{"a":{@asset,"path":"C:\\a"},"b":{@archive,"assets":{"x":{@asset,"uri":"file:///x"}}},"c":{@asset,"path":"./a"},"d":"/a"}`: {
			"info absolute-path a", "info absolute-path b",
		},
		`{"a":{@unfamiliar,"value":"CANARY"}}`:  {"error malformed a"},
		deep(33):                                nil,
		deep(40):                                {"warning too-deep p" + strings.Repeat(".p", 32)},
		`{"s":S({"CANARY":` + deep(40) + `})S}`: {"warning too-deep s"},
	} {
		assert.Equal(t, want, brief(t, lint.Check(wiretest.Value(t, value, codec.Lenient()))), value)
	}
}

func TestTooLargeNamesTheLargestPaths(t *testing.T) {
	text := func(mebibytes int) string { return strings.Repeat("x", mebibytes<<20) }
	v, err := codec.ValueOf(map[string]any{"small": 1, "spec": map[string]any{
		"a": []string{text(3)}, "b": codec.Value{}, "c": wiretest.Value(t, `S({"CANARY":"`+text(2)+`"})S`),
	}})
	require.NoError(t, err)
	findings := lint.Check(v)
	require.Equal(t, []string{"warning too-large "}, brief(t, findings))
	assert.Contains(t, findings[0].Message, "spec.a[0] (3.0 MiB), spec.c (2.0 MiB)")
}

func TestCopiesAreFoundAcrossBags(t *testing.T) {
	findings := lint.CheckAll(slices.Values([]lint.Bag{
		{Resource: "copier", Path: wiretest.Path(t, "id"), Value: codec.String("CANARY-long")},
		{Resource: "owner", Path: wiretest.Path(t, "inputs"), Value: wiretest.Value(t, `{"a":S(S("CANARY-long")S)S}`), Role: lint.Inputs},
	}))
	require.Equal(t, []string{"warning nested-secret inputs.a", "warning secret-copy id"}, brief(t, findings))
	assert.Contains(t, findings[1].Message, "inputs.a of owner")
}

func checkSample(t *testing.T, name, phrase string) []string {
	t.Helper()
	var bags []lint.Bag
	reader := state.NewReader(bytes.NewReader(wiretest.Sample(t, "state/"+name)))
	for r, err := range reader.Resources(nil) {
		require.NoError(t, err)
		bags = append(bags, lint.Bag{Resource: r.URN, Value: r.Outputs})
	}
	if phrase != "" {
		key, err := passphrase.Unlock(phrase, reader.Header().SecretsProvider.Salt)
		require.NoError(t, err)
		for i := range bags {
			bags[i].Value, err = pvjson.Unseal(bags[i].Value, key)
			require.NoError(t, err)
		}
	}
	return brief(t, lint.CheckAll(slices.Values(bags)))
}

func TestRealStacks(t *testing.T) {
	assert.Equal(t, []string{"error nested-secret secretList"}, checkSample(t, "nested-secret-producer.json", wiretest.Passphrase))
	assert.Equal(t, []string{"warning embedded-envelope secretListAsText", "error nested-secret outputs.secretList"},
		checkSample(t, "nested-secret-consumer.shown.json", ""))
	assert.Equal(t, []string{"info sealed fixedList"}, checkSample(t, "nested-secret-producer.json", ""))
	assert.Empty(t, checkSample(t, "nan-and-infinity.json", wiretest.Passphrase))
	assert.Contains(t, checkSample(t, "elided-consumer.json", wiretest.OtherPassphrase), "error elided-secret outputs.dbPassword")
	assert.NotContains(t, strings.Join(checkSample(t, "every-kind-consumer.json", wiretest.Passphrase), "\n"), "elided-secret")
}

func ExampleCheck() {
	v, _ := codec.ValueOf(map[string]any{"serial": int64(1 << 60)})
	for _, finding := range lint.Check(v) {
		fmt.Println(finding.Severity, finding.Rule, finding.Path, "-", finding.Fix)
	}
	// Output: warning unsafe-integer serial - carry it as a string
}

func TestFindingsLeavesOutTheRulesThatItIsToldTo(t *testing.T) {
	bags := slices.Values([]lint.Bag{{Value: wiretest.Value(t, `{"a":S("CANARY-long")S,"b":"CANARY-long","c":@typed}`)}})
	for except, want := range map[lint.Rule]lint.Rule{lint.SecretCopy: lint.TypedUnknown, lint.TypedUnknown: lint.SecretCopy} {
		findings := slices.Collect(lint.Findings(bags, except))
		require.Len(t, findings, 1)
		assert.Equal(t, want, findings[0].Rule)
	}
}
