package engine

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func readWithCommand(t *testing.T, s *sandbox) {
	s.build(t, "pvwire", filepath.Join(wiretest.Root(t), "cmd", "pvwire"))
	producer, consumer := s.checkpoint("producer"), s.checkpoint("consumer")

	for want, args := range map[string][]string{
		`"db-primary.example"`:                   {producer, "host"},
		`{"password":"[secret]","user":"admin"}`: {producer, "login"},
		`"` + secondPassword + `"`:               {"--show-secrets", producer, "login.password"},
		`"t0ken"`:                                {"--show-secrets", "--resource", "replica", producer, "inputs.settings.token"},
		`["key-one","key-two"]`:                  {"--show-secrets", consumer, "upstream.keys"},
	} {
		assert.JSONEq(t, want, string(succeed(t, s.pvwire(t, append([]string{"get"}, args...)...))))
	}

	// The producer exports three values that a Node consumer would misread or fail on.
	printed, err := s.pvwire(t, "check", "--output", "json", producer).Output()
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	require.Equal(t, 1, exit.ExitCode(), "%s", exit.Stderr)
	assert.NotContains(t, string(printed), "CANARY")
	var report struct {
		Findings []struct{ Rule, Severity, Resource, Path string }
	}
	require.NoError(t, json.Unmarshal(printed, &report))
	rules := map[string]string{}
	for _, finding := range report.Findings {
		if finding.Severity == "error" {
			assert.Equal(t, stackURN, finding.Resource)
			rules[finding.Path] = finding.Rule
		}
	}
	assert.Equal(t, map[string]string{
		"outputs.blank": "empty-asset", "outputs.magic": "byte-string", "outputs.nested": "nested-secret",
	}, rules)
}

func (s *sandbox) pvwire(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), s.path("bin", "pvwire"), args...)
	cmd.Env = s.env
	return cmd
}
