package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// writeKeyScript puts the script from the docs into a folder, with the programs that it needs
// besides a KMS's own. That folder is all of the script's PATH, so it can reach no real cloud.
func writeKeyScript(t *testing.T, bin string) string {
	t.Helper()
	page := readFile(t, filepath.Join(wiretest.Root(t), "docs", "stack-references.md"))
	block := regexp.MustCompile("(?s)```bash\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, block)
	for _, name := range []string{"bash", "tr", "sed", "paste", "base64"} {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(bin, name)))
	}
	script := filepath.Join(bin, "unwrap-key")
	require.NoError(t, os.WriteFile(script, block[1], 0o600))
	return script
}

func TestTheKeyScriptFollowsVaultsEngine(t *testing.T) {
	t.Parallel()
	s := startVault(t, newScripted(t))
	for _, args := range [][]string{{"secrets", "enable", "-path=team/keys", "transit"}, {"write", "-f", "team/keys/keys/first"}} {
		cmd := exec.CommandContext(t.Context(), s.path("bin", "vault"), args...)
		cmd.Env = s.env
		succeed(t, cmd)
	}
	command := "bash " + writeKeyScript(t, s.path("bin"))
	for project, url := range map[string]string{"usual": "hashivault://first", "other": "hashivault://first?engine=team%2Fkeys"} {
		s.create(t, project+"/dev", "--secrets-provider", url)
		s.up(t, project+"/dev", `{"password":S("CANARY")S}`)
		printed, _ := s.exits(t, 0, "get", s.checkpoint(project), "password", "--show-secrets", "--key-command", command)
		assert.JSONEq(t, `"CANARY"`, printed)
	}
}

// The clouds' programs are stand-ins that print their arguments.
func TestTheKeyScriptPassesOnTheSettingsInTheURL(t *testing.T) {
	bin := t.TempDir()
	script := writeKeyScript(t, bin)
	standIns := `aws() { printf '<%s>' "$@"; }; az() { aws "$@"; }; source "$0"`
	for url, want := range map[string]string{
		"awskms://alias/app": "<kms><decrypt><--ciphertext-blob>",
		"awskms:///arn:aws:kms:eu-west-1:1:key/k?context_team=d+b&region=eu-west-1&profile=p&context_url=a%2Fb&awssdk=v2": "<--region=eu-west-1><--profile=p>" +
			"<--encryption-context=team=d b,url=a/b><--ciphertext-blob>",
		"azurekeyvault://v.vault.azure.net/keys/k":                       "<--id><https://v.vault.azure.net/keys/k><--algorithm><RSA-OAEP-256><--value><d3JhcHBlZA==>",
		"azurekeyvault://v.vault.azure.net/keys/k/01ab?algorithm=RSA1_5": "<--id><https://v.vault.azure.net/keys/k/01ab><--algorithm><RSA1_5>",
	} {
		cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "bash"), "-c", standIns, script)
		cmd.Env, cmd.Stdin = []string{"PATH=" + bin, "PVWIRE_KEY_URL=" + url}, strings.NewReader("wrapped")
		assert.Contains(t, string(succeed(t, cmd)), want)
	}
}
