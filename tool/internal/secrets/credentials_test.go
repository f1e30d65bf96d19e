package secrets

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// guessesIn puts a ? after the path of what is only hidden, and the credentials inside a text after a =.
func guessesIn(v codec.Value, scope Scope) string {
	var all []string
	EachCredential(v, codec.Path{}, scope, func(g Guess, path func() codec.Path) {
		one := strings.Join(append([]string{path().String()}, g.Inside...), "=")
		if !g.IsLikely {
			one += "?"
		}
		all = append(all, one)
	})
	return strings.Join(all, " ")
}

func TestWhatIsTakenForACredential(t *testing.T) {
	for bag, want := range map[string]struct{ inResource, inSettings string }{
		`{"DB_PASSWORD":"x","api-key":"x","token":["x"]}`:                                                  {`DB_PASSWORD ["api-key"] token[0]`, `DB_PASSWORD ["api-key"] token[0]`},
		`{"secretName":"x","passwordLength":"12","tokenUrl":"x"}`:                                          {"", ""},
		`{"clientToken":"Xy7","existingSecret":"db"}`:                                                      {"", "clientToken? existingSecret?"},
		`{"secret":"db-creds-a1b2c3d4","secretKey":"DB_USER"}`:                                             {"", "secret secretKey"},
		`{"jwtSecret":"Tr0ub4dor&3","secret":"9f8e7d6c5b4a39281706f5e4"}`:                                  {"jwtSecret secret", "jwtSecret secret"},
		`{"password":4711,"token":12}`:                                                                     {"", "password"},
		`{"credentials":{"user":"u"}}`:                                                                     {"", "credentials.user?"},
		`{"password":S("x")S,"token":@unknown,"apiKey":"","authKey":"[secret]","privateKey":"~/.ssh/id"}`:  {"", ""},
		`{"password":"${PW}","token":"{{resolve:ssm:t}}","apiKey":"arn:aws:ssm:k","authKey":"Required"}`:   {"", "apiKey? authKey? password? token?"},
		`{"renamed":{"apiKey":"api_key"}}`:                                                                 {"", "renamed.apiKey"},
		`{"env":[{"name":"DB_PASSWORD","value":"x"},{"name":"HOST","value":"h"}]}`:                         {"env[0].value", "env[0].value"},
		`{"tasks":"[{\"env\":{\"apiKey\":\"x\"}}]","policy":"{\"Action\":\"GetSecret\"}"}`:                 {"tasks=x", "tasks"},
		`{"a":"pg://u:pass%40word@h, redis://:a/b@c@h:1/x@y","b":{@asset,"uri":"https://u:pw@h/f"}}`:       {"a=pass%40word=:a/b@c@h b=u:pw@h", "a=pass%40word=:a/b@c@h b=u:pw@h"},
		`["ssh://git@h:22/r","https://h:8443/@me","docker://alpine:3@sha256:ab","pg://u:${PW}@h","a:b@c"]`: {"", ""},
	} {
		v := wiretest.Value(t, bag)
		assert.Equal(t, want.inResource, guessesIn(v, InResource), bag)
		assert.Equal(t, want.inSettings, guessesIn(v, InSettings), bag)
	}
	assert.Equal(t, "url=u:pw@h", guessesIn(wiretest.Value(t, `{"password":"x","url":"pg://u:pw@h"}`), InText))
}

const ordinaryRecord = `{"name":"a@b.example","password": {@secret, "value":"x"},"rule":"a \u003e b","tags":{"Team":"payments"},"sizes":[1,2],"url":"https://h",
	"policy":"{\"Statement\":[{\"Effect\":\"Allow\",\"Action\":\"s3:GetObject\"}]}"}`

func TestOrdinaryValuesCostNoAllocation(t *testing.T) {
	text := []byte(wiretest.JSON(ordinaryRecord))
	v := wiretest.Value(t, ordinaryRecord)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		EachCredential(v, codec.Path{}, InResource, nil)
		if MayHoldCredential(text) {
			t.Error("the quick test rules out nothing")
		}
	}))
}

func TestTheQuickTestMissesNoCredential(t *testing.T) {
	word := rapid.SampledFrom([]string{"name", "value", "a", "b", "c", "DB_PASSWORD", "token_", "x-Api-Key", "pg://u:pw@h", "<a> b://:é\\@h", "a@b"})
	var value *rapid.Generator[any]
	value = rapid.Custom(func(t *rapid.T) any {
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0:
			return rapid.SliceOfN(value, 0, 2).Draw(t, "list")
		case 1:
			return rapid.MapOfN(word, value, 0, 2).Draw(t, "map")
		case 2:
			text, err := json.Marshal(map[string]any{word.Draw(t, "key"): value.Draw(t, "inner")})
			require.NoError(t, err)
			return string(text)
		}
		return word.Draw(t, "text")
	})
	spellings := rapid.SampledFrom([][]string{{}, {"/", `\/`}, {"W", `\u0057`}, {"@", `\u0040`}})
	found := 0
	rapid.Check(t, func(rt *rapid.T) {
		encoded, err := json.Marshal(rapid.MapOfN(word, value, 1, 2).Draw(rt, "record"))
		require.NoError(rt, err)
		text := strings.NewReplacer(spellings.Draw(rt, "spelling")...).Replace(string(encoded))
		for _, scope := range []Scope{InText, InResource, InSettings} {
			if guessesIn(decodeText(text).Value(), scope) != "" {
				found++
				require.True(rt, MayHoldCredential([]byte(text)), text)
			}
		}
	})
	assert.Greater(t, found, 20)
	assert.True(t, MayHoldCredential([]byte("config:\n  password: x")))
}
