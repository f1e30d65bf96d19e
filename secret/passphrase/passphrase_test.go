package passphrase_test

import (
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/secret/passphrase"
)

const (
	salt       = "v1:/+p1BxXjXPU=:v1:PMGFWfIHGrgDGmTj:I7GeqNdXv1q+Fp4WblIYsVkdK/ivxw=="
	ciphertext = "v1:93Plu1har1SsQLQL:iow9hr9SsTyq/+AsQV4eEWjC2Kb9Ivi+Tw=="
)

func dataKey(t testing.TB) *passphrase.Key {
	t.Helper()
	raw, err := hex.DecodeString("96bd9cbcc6148649917aaa41fd552c4c31779dec4c2b8b5cbcc049f947621f34")
	require.NoError(t, err)
	key, err := passphrase.FromDataKey(raw)
	require.NoError(t, err)
	return key
}

func ExampleUnlock() {
	key, err := passphrase.Unlock("correct horse", "v1:/+p1BxXjXPU=:v1:PMGFWfIHGrgDGmTj:I7GeqNdXv1q+Fp4WblIYsVkdK/ivxw==")
	if err != nil {
		log.Fatal(err)
	}
	plaintext, err := key.Decrypt("v1:93Plu1har1SsQLQL:iow9hr9SsTyq/+AsQV4eEWjC2Kb9Ivi+Tw==")
	fmt.Println(string(plaintext), err)
	// Output: "hunter2" <nil>
}

func TestARawDataKey(t *testing.T) {
	plaintext, err := dataKey(t).Decrypt(ciphertext)
	require.NoError(t, err)
	assert.Equal(t, `"hunter2"`, string(plaintext))
	_, err = passphrase.FromDataKey(make([]byte, 16))
	require.Error(t, err)
	_, err = new(passphrase.Key).Decrypt(ciphertext)
	require.Error(t, err)
}

func TestANewKeyCanBeUnlocked(t *testing.T) {
	key, newSalt, err := passphrase.New("")
	require.NoError(t, err)
	first, err := key.Encrypt([]byte("x"))
	require.NoError(t, err)
	second, err := key.Encrypt([]byte("x"))
	require.NoError(t, err)
	assert.NotEqual(t, first, second)

	again, err := passphrase.Unlock("", newSalt)
	require.NoError(t, err)
	plaintext, err := again.Decrypt(first)
	require.NoError(t, err)
	assert.Equal(t, "x", string(plaintext))
}

func TestWrongAndCorruptAreDifferentErrors(t *testing.T) {
	_, err := passphrase.Unlock("wrong horse", salt)
	require.ErrorIs(t, err, passphrase.ErrWrongPassphrase)
	require.NotErrorIs(t, err, passphrase.ErrCorrupt)
	for _, bad := range []string{"x", salt[:20], ciphertext} {
		_, err = passphrase.Unlock("correct horse", bad)
		require.ErrorIs(t, err, passphrase.ErrCorrupt)
	}
	for _, bad := range []string{"", "[secret]", "v2" + ciphertext[2:], "v1:AAAA:AAAA", strings.Replace(ciphertext, "iow", "jow", 1)} {
		_, err = dataKey(t).Decrypt(bad)
		require.ErrorIs(t, err, passphrase.ErrCorrupt)
	}
}

func TestFromEnvironment(t *testing.T) {
	file := filepath.Join(t.TempDir(), "CANARY")
	t.Setenv("PULUMI_CONFIG_PASSPHRASE_FILE", file)
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "")
	got, err := passphrase.FromEnvironment()
	require.NoError(t, err)
	assert.Empty(t, got)

	require.NoError(t, os.Unsetenv("PULUMI_CONFIG_PASSPHRASE"))
	_, err = passphrase.FromEnvironment()
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.NotContains(t, err.Error(), "CANARY")
	require.NoError(t, os.WriteFile(file, []byte(" two words\r\n"), 0o600))
	got, err = passphrase.FromEnvironment()
	require.NoError(t, err)
	assert.Equal(t, "two words", got)

	t.Setenv("PULUMI_CONFIG_PASSPHRASE_FILE", "")
	_, err = passphrase.FromEnvironment()
	require.ErrorIs(t, err, passphrase.ErrNotSet)
}
