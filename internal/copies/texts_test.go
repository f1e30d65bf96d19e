package copies

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/internal/test/wiretest"
	"github.com/pvwire/pvwire/internal/tree"
)

// knowing learns whole texts, and none of their parts.
func knowing(texts ...string) *Set {
	var known Set
	for _, text := range texts {
		if IsCopyable(text) {
			known.Learner(0, 0)(Part{Text: text, Weight: Report})
		}
	}
	return &known
}

func TestEveryCopyIsMaskedWhole(t *testing.T) {
	known := knowing("password", "password-long", "password-alt", "ord-long-tail", "short")
	for text, want := range map[string]string{
		"passwor short":              "passwor short",
		"a password-lon":             "a [secret]-lon",
		"password-long, password-zz": "[secret], [secret]-zz",
		"password-long-tail!":        "[secret]!",
		"passwordpassword":           "[secret][secret]",
		"%20p%61ssword%20":           "%20[secret]%20",
		`\n\u0070asswor\u0064\n`:     `\n[secret]\n`,
		"Basic dTpwYXNzd29yZA==, ok": "Basic [secret], ok",
	} {
		assert.Equal(t, want, known.Mask(text))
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
		assert.Equal(t, strings.ReplaceAll(string(uncovered), "#", ""), strings.ReplaceAll(knowing(texts...).Mask(text), "[secret]", ""))
	})
}

func TestTextThatTakesTooManyTriesIsMaskedWhole(t *testing.T) {
	var texts []string
	for length := 8; length < 200; length++ {
		texts = append(texts, strings.Repeat("a", length)+"b")
	}
	assert.Equal(t, "[secret]", knowing(texts...).Mask(strings.Repeat("a", 1000)))
}

func percentBut(kept string) func(string) string {
	return func(text string) string {
		var escaped strings.Builder
		for _, c := range []byte(text) {
			if isAlphanumeric(c) || strings.IndexByte(kept, c) >= 0 {
				escaped.WriteByte(c)
			} else {
				fmt.Fprintf(&escaped, "%%%02x", c)
			}
		}
		return escaped.String()
	}
}

func inBase64(encoding *base64.Encoding) func(string) string {
	return func(text string) string { return encoding.EncodeToString([]byte(text)) }
}

var encoders = map[string]func(string) string{
	"form":               url.QueryEscape,
	"encodeURIComponent": percentBut("-_.!~*'()"),
	"encodeURI":          percentBut("-_.!~*'();/?:@&=+$,#"),
	"Go's JSON":          func(text string) string { quoted, _ := json.Marshal(text); return string(quoted) },
	"Go's quotes":        strconv.QuoteToASCII,
	"Python's JSON": func(text string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(text)) {
			if unit >= ' ' && unit < 0x7f && unit != '"' && unit != '\\' {
				escaped += string(rune(unit))
			} else {
				escaped += fmt.Sprintf(`\u%04x`, unit)
			}
		}
		return escaped
	},
	"a shell's quotes": strings.NewReplacer("'", `'\''`).Replace,
	"SQL":              strings.NewReplacer("'", "''").Replace,
	"XML":              html.EscapeString,
	"base64":           inBase64(base64.StdEncoding),
	"URL base64":       inBase64(base64.RawURLEncoding),
	"wrapped base64": func(text string) string {
		return regexp.MustCompile(`.{64}`).ReplaceAllString(inBase64(base64.StdEncoding)(strings.Repeat(" ", 40)+text), "$0\r\n  ")
	},
	"UTF-16 in base64": func(text string) string {
		var wide []byte
		for _, unit := range utf16.Encode([]rune("echo " + text)) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		return base64.StdEncoding.EncodeToString(wide)
	},
	"hex": func(text string) string { return hex.EncodeToString([]byte(text)) },
	"gzip": func(text string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return base64.StdEncoding.EncodeToString(packed.Bytes())
	},
}

func TestACopyIsFoundUnderAnyThreeEncodings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		password := rapid.StringMatching(`[!-~]([ -~]|ä|😀|\n){6,30}[!-~]`).Draw(t, "password")
		text := password
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(encoders))), 1, 3).Draw(t, "encodings") {
			around := rapid.StringMatching(`[a-z:]{0,5}`)
			text = around.Draw(t, "before") + encoders[name](text) + around.Draw(t, "after")
		}
		known := knowing(password)
		masked := known.Mask("< " + text + " >")
		assert.Regexp(t, `(?s)^< .*\[secret\].* >$`, masked)
		assert.Equal(t, masked, known.Mask(masked))
		assert.Equal(t, text, knowing("another-password").Mask(text))
	})
}

func TestGzipAndUTF16AreNoLayersOfTheirOwn(t *testing.T) {
	const password = "correct horse"
	for _, name := range []string{"gzip", "UTF-16 in base64"} {
		text := password
		for range mostLayers {
			text = encoders[name](text)
		}
		assert.Equal(t, "[secret]", knowing(password).Mask(text), name)
		assert.Equal(t, text, knowing("another-password").Mask(text), name)
	}
}

func TestACopyIsFoundHoweverYAMLWritesIt(t *testing.T) {
	const password = "Pä\u00a0ss 'wörd' \u0085of\x1b \"many\" words"
	for _, written := range []string{
		`"P\xE4\_ss 'w\xF6rd' \Nof\e \"many\" words"`,
		"\"P\\xE4\\_ss 'w\\xF6rd' \\Nof\\e\\\n    \\ \\\"many\\\" wo\\\r\n    rds\"",
		"\"Pä\u00a0ss 'wörd'\n  \\Nof\\e \\\"many\\\"\n  words\"",
		"'Pä\u00a0ss\n  ''wörd'' \u0085of\x1b \"many\" words'",
	} {
		quote := written[:1]
		assert.Equal(t, "pw: "+quote+"[secret]"+quote+"\nnext: 1", knowing(password).Mask("pw: "+written+"\nnext: 1"), written)
	}
}

func TestThePartsOfASecretAreLearned(t *testing.T) {
	for secret, want := range map[string]map[string]Weight{
		`{"host":"us-west-2","port":5432,"password":"hunter2-hunter2"}`: {"us-west-2": MaskOnly, "hunter2-hunter2": Report},
		`["listed-item",123456789012,{"a1b2c3d4e5f6g7h8":1}]`:           {"listed-item": MaskOnly, "123456789012": MaskOnly, "a1b2c3d4e5f6g7h8": MaskOnly},
		`"postgres"`:                          {"postgres": ReportIfWhole},
		`"Hunter2!\n"`:                        {"Hunter2!\n": Report, "Hunter2!": Report},
		`"SHVudGVyMiE="`:                      {"SHVudGVyMiE=": Report, "SHVudGVyMiE": Report, "Hunter2!": Report},
		`"db://u:Hunter2%21@h"`:               {"db://u:Hunter2%21@h": Report, "db://u:Hunter2!@h": Report, "Hunter2%21": Report, "Hunter2!": Report},
		`"{\"token\":\"Hunter2!\"}"`:          {`{"token":"Hunter2!"}`: Report, "Hunter2!": Report},
		`"kind: Config\r\n  token: Hunter2!"`: {"kind: Config\r\n  token: Hunter2!": Report, "kind: Config": MaskOnly, "token: Hunter2!": MaskOnly, "Hunter2!": Report},
	} {
		got := map[string]Weight{}
		Learner(func(part Part) { got[part.Text] = max(got[part.Text], part.Weight) }).value(tree.Node(wiretest.Value(t, "S("+secret+")S")), true)
		assert.Equal(t, want, got, secret)
	}
}

func TestWhatAProgramTakesOutOfASecretIsMaskedWhole(t *testing.T) {
	key := "\xc8\xff\xfe binary key \x00\x01\xfb"
	for secret, part := range map[string]string{
		"Driver={ODBC 18};Uid=sa;Pwd=Hunter2!x;":                                            "Hunter2!x",
		"Server=h;Password=Xy&Hunter 2!;Port=1":                                             "Xy&Hunter 2!",
		"Server=h;Pwd={Hunter;2!x};":                                                        "Hunter;2!x",
		"host=h password='my Hunter 2' port=1":                                              "my Hunter 2",
		"app:Hunter2!x@tcp(db:3306)/app":                                                    "Hunter2!x",
		"jdbc:oracle:thin:app/Hunter2!x@//h:1521/x":                                         "Hunter2!x",
		"postgres://app:Xy@Hunter2!@db/app":                                                 "Xy@Hunter2!",
		"https://app:Hunter2!x@host/a@b":                                                    "Hunter2!x",
		"https://Hunter2xToken@github.com/o/r.git":                                          "Hunter2xToken",
		`{"account":1234567890123456789}`:                                                   "1234567890123456789",
		encoders["base64"]("A=1\nURL=db://app:Hunter2!x@db/app\n"):                          "Hunter2!x",
		encoders["base64"](`{"r":{"auth":"` + encoders["base64"]("user:Hunter2!x") + `"}}`): "Hunter2!x",
		encoders["gzip"]("export A=Hunter2!x"):                                              "export A=Hunter2!x",
		encoders["wrapped base64"]("a text that ends in the next line"):                     "a text that ends in the next line",
		encoders["base64"](key):                                                             encoders["hex"](key),
	} {
		var known Set
		known.Learner(0, 0).Text(secret)
		assert.Equal(t, "< [secret] >", known.Mask("< "+part+" >"), secret)
	}
}

func TestTextWithTooManyEscapesIsMaskedWhole(t *testing.T) {
	assert.Equal(t, "[secret]", knowing("password").Mask(strings.Repeat(`%25252525 \\\\\\\\+&amp;amp;amp; `, 1000)))
}
