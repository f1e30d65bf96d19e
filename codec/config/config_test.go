package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

type settings struct {
	Token   string            `pulumi:"token"`
	Account int64             `pulumi:"account"`
	Debug   bool              `pulumi:"debug"`
	Pin     secret.Value[int] `pulumi:"pin"`
	Zones   []string          `pulumi:"zones"`
	Limit   int               `pulumi:"limit,optional"`
}

// identity stands in for a key, so that a test's secure values can be read.
type identity struct{}

func (identity) Decrypt(ciphertext string) ([]byte, error) { return []byte(ciphertext), nil }

func TestARunAndAFileFillOneStruct(t *testing.T) {
	run, err := config.FromRun(map[string]string{
		"app:token": "12345", "app:account": "9007199254740993", "app:config:debug": "true", "app:pin": "42",
		"app:zones": `["a","b"]`, "aws:token": "another",
	}, []string{"app:config:pin"})
	require.NoError(t, err)
	file, err := config.Parse([]byte(`config:
  token: 12345
  app:account: 9007199254740993
  app:config:debug: true
  app:pin: {secure: "42"}
  app:zones: [a, b]
  aws:token: another
`), "app")
	require.NoError(t, err)
	wiretest.Fails(t, config.Into(file.Config, "app", new(settings)), codec.ErrSealed, `["app:pin"]`)
	opened, err := pvjson.Unseal(file.Config.Clone(), identity{})
	require.NoError(t, err)

	for _, values := range []codec.Value{run, opened} {
		got := settings{Limit: 7}
		require.NoError(t, config.Into(values, "app", &got))
		assert.Equal(t, "{12345 9007199254740993 true [secret] [a b] 7}", fmt.Sprint(got))
		assert.Equal(t, 42, got.Pin.Reveal())
		wiretest.Fails(t, config.Into(values, "app", new(struct {
			Pin   string `pulumi:"pin"`
			Token string `pulumi:"token"`
		})), codec.ErrSecret, `["app:pin"]`)
		wiretest.Fails(t, config.Into(values, "app", new(struct {
			Zones []int `pulumi:"zones"`
		})), codec.ErrType, `["app:zones"][0]`, `["app:zones"][1]`)
	}
}

func TestAFileThatTheEngineWrote(t *testing.T) {
	text := string(wiretest.Sample(t, "plans/Pulumi.dev.yaml"))
	file, err := config.Parse([]byte(text), "network")
	require.NoError(t, err)
	assert.Equal(t, `{"network:dbPassword": [secret], "network:smtp": {"auth": {"token": [secret]}, "host": "mail.example"}}`, file.Config.String())

	fromWindows, err := config.Parse([]byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), "network")
	require.NoError(t, err)
	assert.True(t, file.Config.Equal(fromWindows.Config))

	// The state reader would take the plaintext for JSON.
	_, err = pvjson.Encode(file.Config, pvjson.State)
	wiretest.Fails(t, err, codec.ErrSealed, `["network:dbPassword"]`)

	key, err := passphrase.Unlock(wiretest.Passphrase, file.Salt)
	require.NoError(t, err)
	opened, err := pvjson.Unseal(file.Config, key)
	require.NoError(t, err)
	wiretest.Encodes(t, `{"network:dbPassword":S("fake-hunter2")S,"network:smtp":{"auth":{"token":S("fake-smtp-token")S},"host":"mail.example"}}`, opened)
}

func TestWhatAFileMayHold(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  `{}`,
		"config:":                           `{}`,
		"config: {secure: x}":               `{"secure": "x"}`,
		"config: {'a:b':, 'a:c': 1.50}":     `{"a:b": "", "a:c": "1.5"}`,
		"config: {'a:b': {1: [null, 2]}}":   `{"a:b": {"1": [null, 2]}}`,
		"config: {'a:b': [{secure: x}]}":    `{"a:b": [[secret]]}`,
		"config: {'a:b': {secure: true}}":   `{"a:b": {"secure": true}}`,
		"config: {a: {secure: x, also: y}}": `{"a": {"also": "y", "secure": "x"}}`,
		"config: {a: [9007199254740993]}":   `{"a": ["9007199254740993"]}`,
		"config: {a: &one [1], b: *one}":    `{"a": [1], "b": [1]}`,
	} {
		file, err := config.Parse([]byte(text), "")
		require.NoError(t, err, text)
		assert.Equal(t, want, file.Config.String(), text)
	}
	file, err := config.Parse([]byte("secretsprovider: awskms://k\nencryptedkey: AA==\nenvironment: [shared]"), "")
	require.NoError(t, err)
	file.Config = codec.Value{}
	assert.Equal(t, config.File{SecretsProvider: "awskms://k", EncryptedKey: "AA==", UsesEnvironments: true}, file)
}

func TestBadFiles(t *testing.T) {
	for _, bad := range []struct {
		text  string
		cause error
		want  string
	}{
		{"CANARY", codec.ErrType, "is a YAML map"},
		{"config: [CANARY]", codec.ErrType, "config: it is not a map"},
		{"encryptionsalt: [CANARY]", codec.ErrType, "encryptionsalt: it is not a string"},
		{"config: {a: .nan}", codec.ErrNumber, "a: a setting cannot be NaN"},
		{"config: {a: 1, 'p:config:a': 2}", codec.ErrMalformed, `["p:a"]: the setting is given twice`},
	} {
		_, err := config.Parse([]byte(bad.text), "p")
		require.ErrorIs(t, err, bad.cause, bad.text)
		assert.Contains(t, err.Error(), bad.want)
		assert.NotContains(t, err.Error(), "CANARY")
	}
}

func TestInvalidYAMLNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"config:\n  CANARY: 1\n  CANARY: 2":            ": a key is repeated at line 3",
		"config:\n\tCANARY: 1":                         ": a tab in the indentation at line 2",
		"config:\n  a: 1\n\tCANARY: 1":                 ": a tab in the indentation at line 3",
		"encryptionsalt:\u00a0CANARY\nconfig:\n  a: 1": ": a no-break space at line 1",
		"config:\n  a: 1\n  p:b:\u00a0CANARY\n  c: 2":  ": a no-break space at line 3",
		"config:\n  a: CANARY\u00a0text\n  b: c: d":    ": wrong indentation, or a colon in text without quotes at line 3",
		"config:\n  a: - CANARY":                       ": a list that does not start on a line of its own at line 2",
		"config:\n  a:\n      b: 1\n    CANARY: 2":     ": wrong indentation, or text after a closing quote at or after line 2",
		"config:\n  a:\n    - 1\n    CANARY: 2":        ": wrong indentation in a list at or after line 3",
		"config:\n  a: 1\n  CANARY\n  b: 2":            ": a key without a colon and a space at line 3",
		"config:\n  a: 1\n  b: [CANARY\n  c: 2":        ": a bracket that is not closed, or a missing comma at or after line 3",
		"config:\n  a: 'CANARY":                        ": a quote that is not closed at line 2",
		"config:\n  a: \"\\CANARY\"":                   ": an unknown escape in double quotes at line 2",
		"config:\n  a: @CANARY":                        ": a character such as @ or % that needs quotes at line 2",
		"config: *CANARY":                              ": text that starts with * and names no anchor",
		"config: CANARY\x1b":                           ": a control character",
		"config: CANARY\xff":                           ": text that is not UTF-8",
		"config: \xe9CANARY":                           ": text that is not UTF-8",
		"config: !!int CANARY":                         ": a value that does not fit its tag at line 1",
		"config: &CANARY [*CANARY]":                    ": aliases that repeat too much at line 1",
		"config:\n  [CANARY]: 1":                       ": a key that is a list or a map at line 2",
		"config:\n  <<: CANARY":                        ": a << that merges something other than maps at line 2",
	} {
		_, err := config.Parse([]byte(text), "p")
		require.ErrorIs(t, err, codec.ErrSyntax, text)
		assert.EqualError(t, err, "invalid YAML"+want, text)
	}
}

func TestAliasesAndMerges(t *testing.T) {
	file, err := config.Parse([]byte("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nconfig:\n  p:m: {<<: [*a, *b], x: 3, 4: *a}"), "")
	require.NoError(t, err)
	wiretest.Encodes(t, `{"p:m":{"x":3,"y":1,"z":2,"4":{"x":1,"y":1}}}`, file.Config)

	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	_, err = config.Parse([]byte(bomb), "")
	assert.ErrorContains(t, err, "aliases that repeat too much")
}
