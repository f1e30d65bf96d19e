package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/payloads"
)

type reportedFinding struct{ Rule, Severity, Path string }

// errorsOf lists the errors, with paths that start at the outputs.
func errorsOf(findings []reportedFinding) (all []string) {
	for _, f := range findings {
		if f.Severity == "error" {
			all = append(all, f.Rule+" "+strings.TrimPrefix(strings.TrimPrefix(f.Path, "outputs"), "."))
		}
	}
	return all
}

// requireAgreement returns whether the payload is broken for some language.
func requireAgreement(t require.TestingT, payload string) (broken bool) {
	checked := run([]byte(payload), "check", "-", "--output", "json")
	explained := run([]byte(payload), "stackref", "-", "--output", "json", "--show-secrets")
	var check struct{ Findings []reportedFinding }
	var stackref struct {
		References []struct {
			Findings []reportedFinding
			Outputs  []struct{ Node, Python, Go struct{ Status string } }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(checked.stdout), &check), checked.stderr)
	require.NoError(t, json.Unmarshal([]byte(explained.stdout), &stackref), explained.stderr)
	require.Len(t, stackref.References, 1)
	require.Equal(t, errorsOf(check.Findings), errorsOf(stackref.References[0].Findings), payload)
	require.Equal(t, checked.status, explained.status, payload)

	// The statuses come from the predictions, and the errors from the rules.
	for _, output := range stackref.References[0].Outputs {
		broken = broken || output.Node.Status != "ok" || output.Python.Status != "ok" || output.Go.Status != "ok"
	}
	require.Equal(t, broken, checked.status == 1, "%s\n%s", payload, explained.stdout)
	return broken
}

func TestCheckAndStackrefAgree(t *testing.T) {
	seen := map[bool]int{}
	for _, payload := range payloads.EachLeaf() {
		requireAgreement(t, payload)
	}
	rapid.Check(t, func(t *rapid.T) { seen[requireAgreement(t, payloads.Generated().Draw(t, "payload"))]++ })
	assert.Greater(t, seen[true], 10)
	assert.Greater(t, seen[false], 10)
}
