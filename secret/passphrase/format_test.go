package passphrase_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/secret/passphrase"
)

func TestWhatACiphertextTellsWithoutTheKey(t *testing.T) {
	key, err := passphrase.FromDataKey(make([]byte, 32))
	require.NoError(t, err)
	ciphertext, err := key.Encrypt([]byte("seven b"))
	require.NoError(t, err)
	assert.True(t, passphrase.LooksEncrypted(ciphertext))
	for text, want := range map[string]int{ciphertext: 7, passphrase.BlankCiphertext: 0, "v1:AAAAAAAAAAAAAAAA:AAAA": -1, "[secret]": -1} {
		size, ok := passphrase.PlaintextSize(text)
		assert.Equal(t, want >= 0, ok, text)
		assert.Equal(t, max(want, 0), size, text)
	}
	_, err = passphrase.Unlock("", passphrase.BlankSalt)
	require.ErrorIs(t, err, passphrase.ErrWrongPassphrase)
}
