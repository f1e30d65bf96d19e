package node

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

func TestTheMigrationPageNamesEveryMemberOfTheRuntimeModule(t *testing.T) {
	printed, err := exec.CommandContext(t.Context(), "node", "-p", `Object.keys(require("@pulumi/pulumi/runtime")).join(" ")`).Output()
	require.NoError(t, err)
	page, err := os.ReadFile(filepath.Join(wiretest.Root(t), "docs", "migration.md"))
	require.NoError(t, err)
	members := strings.Fields(string(printed))
	require.Greater(t, len(members), 50)
	for _, member := range members {
		// A leading underscore marks what only the SDK's own tests use.
		assert.True(t, member[0] == '_' || strings.Contains(string(page), "`"+member+"`"), member)
	}
}
