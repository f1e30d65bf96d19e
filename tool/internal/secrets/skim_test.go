package secrets

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// drawResource returns JSON that has, now and then, each thing from which a secret can be learned.
func drawResource(t *rapid.T) string {
	const sealed = `{@secret, "ciphertext": "v1:a:b"}`
	embedded := base64.StdEncoding.EncodeToString([]byte(wiretest.JSON(`{"a":{@secret,"plaintext":"\"embedded text\""}}`)))
	ordinary := []string{sealed, sealed, sealed, `"plain text"`, `"other text"`, `4711`, `{"a": ` + sealed + `}`, `{"a": "nested text"}`}
	rare := []string{
		`[` + sealed + `]`, `["listed text"]`, `{@secret,"plaintext":"\"shown text\""}`, `{@secret,"ciphertext":"[secret]"}`, `"` + embedded + `"`,
		`"db://user:password1@host"`, `{"secure":"v1:a:b"}`, `{"outputs":{"a":"named text"},"secretOutputNames":["a"]}`, `{"ciphertext":"v1:a:b",@secret}`,
		`{"name":"DB_PASSWORD","value":"named value"}`, `{@secret,"ciphertext":"v1:a:b","x":{@secret,"plaintext":"\"extra text\""}}`,
	}
	bag := func() string {
		var members []string
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f", "password", `\u0067`}), 0, 2, rapid.ID).Draw(t, "keys") {
			values := ordinary
			if rapid.IntRange(0, 5).Draw(t, "rare") == 5 {
				values = rare
			}
			members = append(members, `"`+key+`"`+rapid.SampledFrom([]string{":", ": ", " :\n "}).Draw(t, "colon")+rapid.SampledFrom(values).Draw(t, "value"))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	typ := rapid.SampledFrom([]string{"a:b:C", "a:b:C", "a:b:C", "pulumi:providers:a"}).Draw(t, "type")
	return fmt.Sprintf(`{"urn":"urn:pulumi:s::p::%s::%d","inputs":%s,"outputs":%s%s}`, typ, rapid.IntRange(0, 5).Draw(t, "name"), bag(), bag(),
		rapid.SampledFrom([]string{"", "", "", "", `,"additionalSecretOutputs":["a"]`}).Draw(t, "option"))
}

func TestSkimmingLearnsAllThatReadingDoes(t *testing.T) {
	passedOver := 0
	rapid.Check(t, func(t *rapid.T) {
		resources := rapid.SliceOfN(rapid.Custom(drawResource), 1, 8).Draw(t, "resources")
		var finders [2]Finder
		var files [2]*File
		for i := range files {
			var err error
			files[i], err = finders[i].OpenBytes("f", []byte(wiretest.JSON(`{"version":3,"deployment":{"resources":[`+strings.Join(resources, ",")+`]}}`)))
			require.NoError(t, err)
		}
		for _, err := range files[1].EachOpened() {
			require.NoError(t, err)
		}
		require.NoError(t, errors.Join(finders[0].LearnAll(), finders[1].LearnAll()))
		require.True(t, files[0].isSkimmed)
		assert.Equal(t, files[1].unopened, files[0].unopened)
		assert.Equal(t, finders[1].Known.Texts.Size(), finders[0].Known.Texts.Size())
		assert.Equal(t, finders[1].Known.bare.reasons, finders[0].Known.bare.reasons)
		passedOver += len(finders[1].Known.places.visits) - len(finders[0].Known.places.visits)
	})
	assert.Greater(t, passedOver, 10)
}
