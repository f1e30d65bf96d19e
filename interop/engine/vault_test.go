package engine

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// vaultCommand is the one that the docs give.
const vaultCommand = `vault write -field=plaintext "transit/decrypt/${PVWIRE_KEY_URL#hashivault://}" ciphertext=-`

// startVault runs Vault in dev mode on loopback, and returns a sandbox that is logged in to it.
func startVault(t *testing.T, s scripted) scripted {
	t.Helper()
	program := filepath.Join(wiretest.Root(t), ".tools", "vault", "bin", "vault")
	require.FileExists(t, program, "Vault is missing: run interop/setup")
	require.NoError(t, os.Symlink(program, s.path("bin", "vault")))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := free.Addr().String()
	require.NoError(t, free.Close())

	const token = "token-CANARY"
	s = s.with("VAULT_ADDR=http://"+address, "VAULT_TOKEN="+token, "VAULT_SERVER_URL=http://"+address, "VAULT_SERVER_TOKEN="+token)
	vault := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Env = s.env
		return cmd
	}
	server := vault("server", "-dev", "-dev-no-store-token", "-dev-listen-address="+address, "-dev-root-token-id="+token)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test kills it.
	require.Eventually(t, func() bool { return vault("secrets", "enable", "transit").Run() == nil }, 2*time.Minute, 200*time.Millisecond)
	for _, key := range []string{"first", "second"} {
		succeed(t, vault("write", "-f", "transit/keys/"+key))
	}
	return s
}

func TestStacksUnderVault(t *testing.T) {
	t.Parallel()
	s := startVault(t, newScripted(t))
	assert.Contains(t, string(readFile(t, filepath.Join(wiretest.Root(t), "docs", "stack-references.md"))), vaultCommand)
	s.create(t, "db/dev", "--secrets-provider", "hashivault://first")
	s.create(t, "app/dev", "--secrets-provider", "hashivault://second")
	s.pulumi(t, "db", "config", "set", "--secret", "token", "config-CANARY")
	s.up(t, "db/dev", `{"host":"h","password":S("first-CANARY")S}`)
	s.up(t, "app/dev", `{}`, "organization/db/dev")
	backend := s.path("backend")
	const reference = "app/dev < organization/db/dev"

	assert.Equal(t, map[string]string{reference: "found, password not comparable"}, s.references(t, 0, backend))
	_, diagnostics := s.exits(t, 2, "get", s.checkpoint("db"), "password", "--show-secrets")
	assert.Contains(t, diagnostics, "--key-command")

	printed, _ := s.exits(t, 0, "get", s.checkpoint("db"), "password", "--show-secrets", "--key-command", vaultCommand)
	assert.JSONEq(t, `"first-CANARY"`, printed)
	printed, _ = s.exits(t, 0, "show", s.path("db", "Pulumi.dev.yaml"), "--show-secrets", "--key-command", vaultCommand)
	assert.Contains(t, printed, "config-CANARY")

	counted := s.with(`PVWIRE_KEY_COMMAND=echo "$PVWIRE_KEY_URL" >>"$HOME/runs"; ` + vaultCommand)
	assert.Equal(t, map[string]string{reference: "found"}, counted.references(t, 0, backend))
	assert.Contains(t, []string{"hashivault://first\nhashivault://second\n", "hashivault://second\nhashivault://first\n"}, string(readFile(t, s.path("runs"))))
	s.up(t, "db/dev", `{"host":"h","password":S("second-CANARY")S}`)
	assert.Equal(t, map[string]string{reference: "found, password stale"}, counted.references(t, 1, backend))

	// Vault refuses a token that it did not issue. The plain outputs are still compared.
	printed, diagnostics = counted.with("VAULT_TOKEN=expired").exits(t, 2, "stackref", backend)
	assert.Contains(t, printed, "1 not compared in full")
	assert.Contains(t, diagnostics, "the key command failed (exit status 2)")
	assert.NotContains(t, diagnostics, "permission denied")
}
