// Package passphrase encrypts and decrypts secrets as the Pulumi engine's
// passphrase provider does: AES-256-GCM under a key from PBKDF2. The cloud (KMS)
// providers use the same cipher with a raw data key.
package passphrase

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/pvwire/pvwire/secret"
)

var (
	// ErrWrongPassphrase is returned by [Unlock].
	ErrWrongPassphrase = errors.New("the passphrase is wrong")
	// ErrCorrupt is the cause when a ciphertext or salt is damaged, or a
	// ciphertext was made with another key.
	ErrCorrupt = errors.New("corrupt ciphertext")
)

const (
	version    = "v1:"
	iterations = 1_000_000
	keySize    = 32
	saltSize   = 8
	nonceSize  = 12
	tagSize    = 16
	// checkText is what the ciphertext inside a salt decrypts to.
	checkText = "pulumi"
)

// Key is a [secret.Encrypter] and [secret.Decrypter]. It is safe for concurrent
// use, and printing it shows nothing. Deriving one is slow on purpose, so keep it.
type Key struct{ aead secret.Value[cipher.AEAD] }

// Unlock derives a stack's key. salt is the whole text of the state's
// secrets_providers.state.salt, or of encryptionsalt in the stack's settings.
func Unlock(passphrase, salt string) (*Key, error) {
	if salt == "" {
		return nil, errors.New("there is no salt: the stack does not use the passphrase provider")
	}
	random, check, err := splitVersioned(salt)
	if err == nil {
		_, _, err = parseCiphertext(check)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the salt is not of the form v1:<salt>:v1:<nonce>:<check>", ErrCorrupt)
	}
	key, err := derive(passphrase, random)
	if err != nil {
		return nil, err
	}
	if text, err := key.Decrypt(check); err != nil || string(text) != checkText {
		return nil, ErrWrongPassphrase
	}
	return key, nil
}

// New derives a key for a new stack, and returns the salt to store with it.
func New(passphrase string) (key *Key, salt string, err error) {
	random := randomBytes(saltSize)
	if key, err = derive(passphrase, random); err != nil {
		return nil, "", err
	}
	check, err := key.Encrypt([]byte(checkText))
	return key, joinVersioned(random, check), err
}

// FromDataKey returns the key for the 32 bytes that a key service unwraps from a
// cloud provider's encryptedkey.
func FromDataKey(dataKey []byte) (*Key, error) {
	if len(dataKey) != keySize {
		return nil, fmt.Errorf("a data key has %d bytes, not %d", keySize, len(dataKey))
	}
	block, err := aes.NewCipher(dataKey)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCM(block)
	if err != nil {
		return nil, err
	}
	return &Key{secret.New(aead)}, nil
}

func derive(passphrase string, salt []byte) (*Key, error) {
	dataKey, err := pbkdf2.Key(sha256.New, passphrase, salt, iterations, keySize)
	if err != nil {
		return nil, err
	}
	return FromDataKey(dataKey)
}

var errNoKey = errors.New("the key was not made by Unlock, New or FromDataKey")

// Encrypt returns v1:<nonce>:<sealed>, with a new random nonce.
func (k *Key) Encrypt(plaintext []byte) (string, error) {
	if k == nil || k.aead.Reveal() == nil {
		return "", errNoKey
	}
	nonce := randomBytes(nonceSize)
	return joinVersioned(nonce, base64.StdEncoding.EncodeToString(k.aead.Reveal().Seal(nil, nonce, plaintext, nil))), nil
}

// Decrypt opens what [Key.Encrypt] or the engine wrote.
func (k *Key) Decrypt(ciphertext string) ([]byte, error) {
	if k == nil || k.aead.Reveal() == nil {
		return nil, errNoKey
	}
	nonce, sealed, err := parseCiphertext(ciphertext)
	if err != nil {
		return nil, err
	}
	plaintext, err := k.aead.Reveal().Open(sealed[:0], nonce, sealed, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: it was changed, or made with another key", ErrCorrupt)
	}
	return plaintext, nil
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // It never fails.
	return b
}
