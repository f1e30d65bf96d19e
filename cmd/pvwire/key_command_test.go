//go:build unix

package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/secret/passphrase"
)

var (
	dataKey        = bytes.Repeat([]byte{0xfb}, 32)
	printedDataKey = base64.StdEncoding.EncodeToString(dataKey)
)

// underKMS saves an export that has one secret output.
func underKMS(t *testing.T, url, wrapped string) string {
	t.Helper()
	key, err := passphrase.FromDataKey(dataKey)
	require.NoError(t, err)
	ciphertext, err := key.Encrypt([]byte(`"CANARY-password"`))
	require.NoError(t, err)
	return saved(t, fmt.Sprintf(`{"version":3,"deployment":{"secrets_providers":{"type":"cloud","state":{"url":%q,"encryptedkey":%q}},"resources":[
		{"urn":"urn:pulumi:dev::db::pulumi:pulumi:Stack::db-dev","type":"pulumi:pulumi:Stack","outputs":{"password":{@secret,"ciphertext":%q}}}]}}`,
		url, base64.StdEncoding.EncodeToString([]byte(wrapped)), ciphertext))
}

func TestTheKeyCommandRunsOnceForAKeyAndTakesTheFileAsData(t *testing.T) {
	t.Chdir(t.TempDir())
	const url, wrapped = `awskms://alias/$(touch url); touch url`, "\x00\xff`touch key`"
	t.Setenv("PVWIRE_KEY_COMMAND", `cat >>seen; printf %s "$PVWIRE_KEY_URL $#" >>seen; echo `+printedDataKey)
	got := run(nil, "diff", underKMS(t, url, wrapped), underKMS(t, url, wrapped))
	assert.Equal(t, result{stdout: "0 differences\n"}, got)
	seen, err := os.ReadFile("seen")
	require.NoError(t, err)
	assert.Equal(t, wrapped+url+" 0", string(seen))
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"seen"}, files)
}

func TestAzuresSecondLayerIsTakenOff(t *testing.T) {
	t.Setenv("PVWIRE_KEY_COMMAND", "false") // The flag goes first.
	for _, wrapped := range []string{base64.RawURLEncoding.EncodeToString(dataKey), string(dataKey)} {
		got := run(nil, "get", underKMS(t, "azurekeyvault://vault/keys/k", wrapped), "password", "--show-secrets", "--key-command", "base64")
		assert.Equal(t, result{stdout: "\"CANARY-password\"\n"}, got)
	}
}

func TestAKeyCommandsFailureIsReportedWithoutItsOutput(t *testing.T) {
	file := underKMS(t, "gcpkms://key", "wrapped")
	for command, want := range map[string]string{
		"echo CANARY; echo CANARY >&2; exit 3": "the key command failed (exit status 3)",
		"echo " + printedDataKey + "; exit 1":  "the key command failed (exit status 1)",
		"echo CANARY!":                         "must print a key of 32 bytes",
		"echo CANARY00":                        "must print a key of 32 bytes",
		"yes CANARY":                           "must print a key of 32 bytes",
		"true":                                 "must print a key of 32 bytes",
		"echo A" + printedDataKey[1:]:          "made with another key",
		"":                                     "--key-command",
	} {
		got := run(nil, "get", file, "password", "--show-secrets", "--key-command", command)
		assert.Equal(t, 2, got.status, command)
		assert.Contains(t, got.stderr, want, command)
		assert.NotContains(t, got.stdout+got.stderr, "CANARY", command)
		assert.NotContains(t, got.stderr, printedDataKey[1:], command)
	}
}
