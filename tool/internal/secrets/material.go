package secrets

import (
	"slices"

	"github.com/pvwire/pvwire/secret/passphrase"
)

// Material is a kind of text that is no secret, but helps an attacker. With a salt, for example, a
// guessed passphrase can be tested.
type Material uint8

// The kinds of material.
const (
	NoMaterial Material = iota
	// SecureValue is the ciphertext of a secret in stack config.
	SecureValue
	Salt
	// WrappedKey is a data key that a KMS has encrypted.
	WrappedKey
)

const secureKey = "secure"

// MaterialAt says what a string is, by the keys of the maps around it. It goes by names and
// not by the form's layout, because any piece of a file may have been pasted into another.
func MaterialAt(keys []string, text string) Material {
	if len(keys) == 0 {
		return NoMaterial
	}
	switch key := keys[len(keys)-1]; {
	case key == secureKey && (passphrase.LooksEncrypted(text) || slices.Contains(keys, "config")):
		return SecureValue
	case key == "salt" && (passphrase.LooksEncrypted(text) || slices.Contains(keys, "secrets_providers")), key == "encryptionsalt":
		return Salt
	case key == "encryptedkey":
		return WrappedKey
	}
	return NoMaterial
}

// StandIn returns well-formed text of the same kind that opens nothing.
func (m Material) StandIn() string {
	return [...]string{SecureValue: passphrase.BlankCiphertext, Salt: passphrase.BlankSalt, WrappedKey: "AAAA"}[m]
}
