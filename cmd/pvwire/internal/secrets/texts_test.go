package secrets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func setOf(texts ...string) *textSet {
	var set textSet
	for _, text := range texts {
		set.add(text)
	}
	return &set
}

func TestEveryCopyIsMaskedWhole(t *testing.T) {
	set := setOf("password", "password-long", "password-alt", "ord-long-tail", "short")
	for text, want := range map[string]string{
		"passwor short":              "passwor short",
		"a password-lon":             "a [secret]-lon",
		"password-long, password-zz": "[secret], [secret]-zz",
		"password-long-tail!":        "[secret]!",
		"passwordpassword":           "[secret][secret]",
	} {
		assert.Equal(t, want, set.mask(text))
	}
}

func TestMaskingLeavesExactlyTheBytesThatNoSecretCovers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[ab]{8,12}`), 1, 6).Draw(t, "secrets")
		text := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.SampledFrom(texts), rapid.StringMatching(`[abc]{0,9}`))).Draw(t, "pieces"), "")
		uncovered := []byte(text)
		for at := range text {
			for _, one := range texts {
				if strings.HasPrefix(text[at:], one) {
					copy(uncovered[at:], strings.Repeat("#", len(one)))
				}
			}
		}
		assert.Equal(t, strings.ReplaceAll(string(uncovered), "#", ""), strings.ReplaceAll(setOf(texts...).mask(text), "[secret]", ""))
	})
}

func TestTextThatTakesTooManyTriesIsMaskedWhole(t *testing.T) {
	var set textSet
	for length := 8; length < 200; length++ {
		set.add(strings.Repeat("a", length) + "b")
	}
	assert.Equal(t, "[secret]", set.mask(strings.Repeat("a", 1000)))
}
