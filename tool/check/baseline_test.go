package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/pvfile"
)

func fingerprintsOf(t *testing.T, file *pvfile.File) (all []string) {
	t.Helper()
	for f := range reportOn(t, file, check.WithFingerprints()).Findings() {
		all = append(all, f.Fingerprint)
	}
	return all
}

func TestAFindingStaysTheSameWhenItMoves(t *testing.T) {
	const bag = `{"token":"CANARY","id":9007199254740992}`
	registration := func(name string) string {
		return call("ResourceMonitor/RegisterResource", `"request":{"type":"a:b:C","name":"`+name+`","object":`+bag+`},"response":{"urn":"urn:pulumi:s::p::a:b:C::`+name+`"}`)
	}
	step := func(name, inputs string) string {
		return `{"op":"create","urn":"urn:pulumi:s::p::a:b:C::` + name + `","newState":{"inputs":` + inputs + `}}`
	}
	preview := func(steps ...string) string { return `{"steps":[` + strings.Join(steps, ",\n") + `]}` }
	noise, old := call("Engine/Log", `"request":{"message":"hello"}`), resource("a:b:C::old", bag, `{}`)
	for form, c := range map[string]struct{ before, moved, more string }{
		"state":    {stateOf(old), stateOf(resource("a:b:C::fine", "{\n}", `{}`), old), stateOf(resource("a:b:C::new", bag, `{}`), old)},
		"log":      {registration("old"), noise + noise + registration("old"), registration("new") + registration("old")},
		"preview":  {preview(step("old", bag)), preview(step("fine", `{}`), step("old", bag)), preview(step("new", bag), step("old", bag))},
		"settings": {"config:\n  a: 01\n  token: CANARY", "\nconfig:\n  token: CANARY\n  b: 1\n  a: 01", "config:\n  b: 01\n  a: 01\n  token: CANARY\n  apiKey: CANARY"},
	} {
		earlier, prints := findingsIn(t, open(t, c.before)), fingerprintsOf(t, open(t, c.before))
		require.Len(t, earlier, 2, form)
		assert.NotEqual(t, prints[0], prints[1], form)
		assert.Equal(t, prints, fingerprintsOf(t, open(t, c.moved)), form)

		report := reportOn(t, open(t, c.moved), check.Baseline(earlier))
		assert.False(t, report.Fails(lint.Info), form)
		assert.Equal(t, 2, report.Accepted, form)

		fresh := findingsIn(t, open(t, c.more), check.Baseline(earlier), check.WithFingerprints())
		require.Len(t, fresh, 2, form)
		for _, f := range fresh {
			assert.NotContains(t, f.Resource, "old", form)
			assert.NotContains(t, prints, f.Fingerprint, form)
		}
	}
}

func TestABaselineAcceptsNoMoreThanItHas(t *testing.T) {
	invoke := call("ResourceMonitor/Invoke", `"request":{"tok":"a:b:f","args":{"id":9007199254740992}}`)
	earlier := findingsIn(t, open(t, invoke))
	require.Len(t, earlier, 1)
	assert.Len(t, findingsIn(t, open(t, invoke+invoke), check.Baseline(earlier)), 1)
	assert.Len(t, slices.Compact(fingerprintsOf(t, open(t, invoke+invoke))), 2)

	for _, change := range []func(*check.Finding){
		func(f *check.Finding) { f.File = "other" },
		func(f *check.Finding) { f.Severity = lint.Info },
		func(f *check.Finding) { f.Rule = lint.TooDeep },
	} {
		other := slices.Clone(earlier)
		change(&other[0])
		report := reportOn(t, open(t, invoke), check.Baseline(other))
		assert.True(t, report.Fails(lint.Warning))
		assert.Contains(t, report.Notes[0], "the baseline has 1 finding that this check does not")
	}
}

func TestAFingerprintDependsOnNoSecret(t *testing.T) {
	leaky := func(secret string) string {
		return stateOf(resource("a:b:C::user-"+secret, `{"a":`+shown(`"`+secret+`"`)+`,"b":"`+secret+`","c":{"`+secret+`":9007199254740992}}`, `{}`))
	}
	want := fingerprintsOf(t, open(t, leaky("CANARY-one")))
	require.Len(t, want, 4)
	assert.Equal(t, want, fingerprintsOf(t, open(t, leaky("CANARY-two"))))
	assert.Equal(t, want, fingerprintsOf(t, open(t, leaky("CANARY-two"), pvfile.ShowSecrets())))

	withSecrets := slices.Collect(reportOn(t, open(t, leaky("CANARY-one"), pvfile.ShowSecrets())).Findings())
	assert.Empty(t, findingsIn(t, open(t, leaky("CANARY-one")), check.Baseline(withSecrets)))
}
