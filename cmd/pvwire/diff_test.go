package main

import (
	"path/filepath"
	"testing"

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
			sweep(t, [][]string{{"diff", before, after, "--all", "--full"}, {"diff", before, after, "--all", "--output", "json"}})
		}
	}
}
