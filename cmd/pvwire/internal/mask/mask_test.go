package mask_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/mask"
)

func TestEveryCopyIsMaskedWhole(t *testing.T) {
	var secrets mask.Set
	for _, text := range []string{"password", "password-long", "password-alt", "ord-long-tail", "short"} {
		secrets.Add(text)
	}
	for text, want := range map[string]string{
		"passwor short":              "passwor short",
		"a password-lon":             "a [secret]-lon",
		"password-long, password-zz": "[secret], [secret]-zz",
		"password-long-tail!":        "[secret]!",
		"passwordpassword":           "[secret][secret]",
	} {
		assert.Equal(t, want, secrets.Text(text))
	}
}
