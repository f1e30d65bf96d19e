package reference

import (
	"sync"
	"testing"

	"github.com/pulumi/pulumi/pkg/v3/secrets"
	pulumipassphrase "github.com/pulumi/pulumi/pkg/v3/secrets/passphrase"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/secret/passphrase"
)

// phrase would not survive trimming or Unicode normalisation.
const phrase = " pa\u0301ss phrase\n"

// stackKeys is one stack's key, as each side holds it.
type stackKeys struct {
	salt    string
	manager secrets.Manager
	key     *passphrase.Key
}

// Deriving a key is slow on purpose, so the tests share this one.
var deriveTheirStack = sync.OnceValues(func() (keys stackKeys, err error) {
	if keys.salt, keys.manager, err = pulumipassphrase.NewPassphraseSecretsManager(phrase); err == nil {
		keys.key, err = passphrase.Unlock(phrase, keys.salt)
	}
	return keys, err
})

func theirStack(t *testing.T) stackKeys {
	keys, err := deriveTheirStack()
	require.NoError(t, err)
	return keys
}

func TestPassphraseOfTheirStack(t *testing.T) { checkCipher(t, theirStack(t)) }

func TestPassphraseOfOurStack(t *testing.T) {
	key, salt, err := passphrase.New(phrase)
	require.NoError(t, err)
	_, err = pulumipassphrase.GetPassphraseSecretsManager("wrong", salt)
	require.ErrorIs(t, err, pulumipassphrase.ErrIncorrectPassphrase)
	manager, err := pulumipassphrase.GetPassphraseSecretsManager(phrase, salt)
	require.NoError(t, err)
	checkCipher(t, stackKeys{salt, manager, key})

	t.Run("wrong_after_right", func(t *testing.T) {
		_, err := pulumipassphrase.GetPassphraseSecretsManager("wrong", salt)
		require.NoError(t, err)
		_, err = passphrase.Unlock("wrong", salt)
		assert.ErrorIs(t, err, passphrase.ErrWrongPassphrase)
	})
}

func checkCipher(t *testing.T, keys stackKeys) {
	rapid.Check(t, func(t *rapid.T) {
		plaintext := string(rapid.SliceOf(rapid.Byte()).Draw(t, "plaintext"))
		theirs, err := keys.manager.Encrypter().EncryptValue(t.Context(), plaintext)
		require.NoError(t, err)
		opened, err := keys.key.Decrypt(theirs)
		require.NoError(t, err)
		require.Equal(t, plaintext, string(opened))

		ours, err := keys.key.Encrypt([]byte(plaintext))
		require.NoError(t, err)
		text, err := keys.manager.Decrypter().DecryptValue(t.Context(), ours)
		require.NoError(t, err)
		require.Equal(t, plaintext, text)

		at := rapid.IntRange(0, len(ours)-1).Draw(t, "damaged at")
		damaged := ours[:at] + rapid.SampledFrom([]string{"", ":", "A", "=", "\n"}).Draw(t, "damage") + ours[at+1:]
		_, theirErr := keys.manager.Decrypter().DecryptValue(t.Context(), damaged)
		_, ourErr := keys.key.Decrypt(damaged)
		bothSucceed(t, theirErr, ourErr)
	})
}
