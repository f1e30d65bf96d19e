package leak_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"

var alphabets = []string{
	digits + "abcdef", digits + "ABCDEF", upper + "234567", lower + digits, lower + upper, lower, digits,
	lower + upper + digits, lower + upper + digits + "+/", lower + upper + digits + "-_", lower + upper + digits + "!@#$%&*()-_=+[]{}<>:?",
}

// drawToken returns what a service would generate. Its characters do not come from rapid, which
// prefers repetitive ones.
func drawToken(t *rapid.T) string {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	from := func(alphabet string, length int) string {
		token := make([]byte, length)
		for i := range token {
			token[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(token)
	}
	if rapid.IntRange(0, 9).Draw(t, "kind") == 9 {
		hex := alphabets[0]
		return strings.Join([]string{from(hex, 8), from(hex, 4), from(hex, 4), from(hex, 4), from(hex, 12)}, "-")
	}
	return from(rapid.SampledFrom(alphabets).Draw(t, "alphabet"), rapid.IntRange(24, 90).Draw(t, "length"))
}

var ordinaryWords = []string{"production", "database", "webhook", "services", "Authorization", "clientName", "export", "region", "connection"}

// drawSyntax returns words with any punctuation between them, so that no known syntax is assumed.
func drawSyntax(t *rapid.T) string {
	var text strings.Builder
	for range rapid.IntRange(0, 4).Draw(t, "words") {
		text.WriteString(rapid.SampledFrom(ordinaryWords).Draw(t, "word") + drawPunctuation(t))
	}
	return text.String()
}

func drawPunctuation(t *rapid.T) string {
	return rapid.StringMatching(`[ =:/?&;,."'<>|_-]{1,2}`).Draw(t, "punctuation")
}

// drawCopy returns the token as a program may quote it: whole or cut short, and perhaps over lines.
func drawCopy(t *rapid.T, token string) string {
	if rapid.Bool().Draw(t, "cut") {
		start := rapid.IntRange(0, len(token)-16).Draw(t, "start")
		token = token[start:rapid.IntRange(start+16, len(token)).Draw(t, "end")]
	}
	if rapid.Bool().Draw(t, "wrapped") {
		token = regexp.MustCompile(fmt.Sprintf(`.{%d}`, rapid.IntRange(5, 76).Draw(t, "width"))).ReplaceAllString(token, "$0\n    ")
	}
	return token
}

// survivor returns 16 characters in a row of a token that still stand in a text, whatever white
// space is between them. It shares no code with the search.
func survivor(text, token string) string {
	text = strings.Join(strings.Fields(text), "")
	for at := 0; at+16 <= len(token); at++ {
		if strings.Contains(text, token[at:at+16]) {
			return token[at : at+16]
		}
	}
	return ""
}

func TestNoSixteenCharactersOfATokenSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		token := drawToken(t)
		secret := "see " + drawSyntax(t) + token + drawPunctuation(t) + drawSyntax(t)
		prose := strings.Join(ordinaryWords, " ")
		said := prose + " " + drawCopy(t, token) + " " + prose
		require.NotEmpty(t, survivor(said, token))

		group := pvfile.NewGroup()
		// The token goes in after the shorthand is expanded, because it may contain some.
		values, err := group.OpenBytes("values.json", fmt.Appendf(nil, wiretest.JSON(`{"a":S(%q)S,"said":%q}`), secret, said))
		require.NoError(t, err)
		console, err := group.OpenBytes("console.txt", []byte(said))
		require.NoError(t, err)
		known, err := leak.Learn(values)
		require.NoError(t, err)
		var redactedValues, redactedConsole bytes.Buffer
		_, err = known.Redact(&redactedValues, values)
		require.NoError(t, err)
		_, err = known.Redact(&redactedConsole, console)
		require.NoError(t, err)
		var kept struct{ Said string }
		require.NoError(t, json.Unmarshal(redactedValues.Bytes(), &kept))

		for _, text := range []string{known.Mask(said), kept.Said, redactedConsole.String()} {
			assert.Empty(t, survivor(text, token), text)
			assert.Equal(t, 2, strings.Count(text, prose), text)
		}
	})
}

func TestAPieceOfATokenIsHiddenWithTheRestOfItsToken(t *testing.T) {
	known := learn(t, `{"hook":S("https://hooks.example.com/services/T024BE7LD/B0F3K9QZ1/x8Kq2LmZ0pR7vTn4Ws6YbC1d")S}`)
	for text, want := range map[string]string{
		"POST /services/T024BE7LD/B0F3K9QZ1/x8Kq2LmZ0pR7vTn4Ws6YbC1d failed": "POST /services/[secret] failed",
		"token=x8Kq2LmZ0pR7vTn4zzzzOTHERzz9-4Qx, retrying":                   "token=[secret], retrying",
		`"bad:\nq2LmZ0pR7vTn4Ws6Y…"`:                                         `"bad:\n[secret]…"`,
		"https://hooks.example.com/services is up":                           "https://hooks.example.com/services is up",
	} {
		assert.Equal(t, want, known.Mask(text))
	}
}

func TestWhatIsNotRandomInASecretStaysReadable(t *testing.T) {
	parts := []string{
		"arn:aws:iam::123456789012:role/application-deployer", "rds.us-west-2.amazonaws.com:5432", "2026-01-02T03:04:05Z", "DefaultEndpointsProtocol=https",
		"/usr/local/bin/migrate", "kubernetes.io/service-account-token", "192.168.100.200/24", "################################", "00000000-0000-0000-0000-000000000000",
	}
	known := learn(t, `{"a":S(`+strconv.Quote("settings "+strings.Join(parts, " "))+`)S}`)
	for _, part := range parts {
		assert.Equal(t, part, known.Mask(part))
	}
}

func learn(t *testing.T, shorthand string) *leak.Set {
	t.Helper()
	file, err := pvfile.NewGroup().OpenBytes("values.json", []byte(wiretest.JSON(shorthand)))
	require.NoError(t, err)
	known, err := leak.Learn(file)
	require.NoError(t, err)
	return known
}
