package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// Only two files of one form are compared in all their fields, such as a plugin's environment.
func TestDiffPrintsNoSecretFromAnyField(t *testing.T) {
	logs, err := filepath.Glob("testdata/leaks/*.grpc.jsonl")
	require.NoError(t, err)
	require.Greater(t, len(logs), 3)
	logs = append(logs, filepath.Join(wiretest.Root(t), "testdata", "logs", "secret-config.grpc.jsonl"))
	for _, before := range logs {
		for _, after := range logs {
			for _, flag := range []string{"--full", "--output=json"} {
				got := run(nil, "diff", before, after, "--all", flag)
				// The samples' language plugin is called "fake".
				printed := strings.ReplaceAll(got.stdout+got.stderr, `"fake"`, "")
				assert.Empty(t, knownSecret.FindString(printed), "%s %s %s", before, after, flag)
				assert.Less(t, got.status, 2, got.stderr)
			}
		}
	}
}
