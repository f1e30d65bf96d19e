package copies

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/internal/test/wiretest"
)

// A token can by chance look like words in places. The docs give this bound on how often.
func TestHardlyAnyTokenHasSixteenCharactersThatGoUnrecognised(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const tokens, length = 2000, 24
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{digits + "abcdef", lower, upper + "234567", lower + upper + digits + "+/", lower + upper + digits + "!@#$%&*()-_=+[]{}<>:?"} {
		var known Set
		missed := 0
		for range tokens {
			token := make([]byte, length)
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			known.Learner(0, 0).Text("see production=" + string(token) + ";database")
			for at := range length - 15 {
				if !strings.Contains(known.Mask(string(token[at:at+16])), "[secret]") {
					missed++
					break
				}
			}
		}
		assert.LessOrEqual(t, missed, tokens/1000, alphabet)
	}
}

func TestAPieceIsAFindingFromHalfOfItsToken(t *testing.T) {
	const token = "sk_live_51Hx8Kq2LmZ0pR7vTn4Ws6YbC1dE9fGh3JkN5t2Yb8Rc4Vd6Xe0Wf7Ug"
	var known Set
	known.Learner(0, 0).Text(token)
	assert.NotZero(t, known.LeakIn("bad key "+token[:44]+"...").Secret)
	publishable := "pk" + token[2:22] + "Qa7Zx1Cv4Bn8Mm2Lk6Jh0Gf"
	assert.Zero(t, known.LeakIn(publishable).Secret)
	assert.NotEqual(t, publishable, known.Mask(publishable))
}

func TestLongTextIsMaskedByLines(t *testing.T) {
	known := knowing("correct horse battery")
	filler := strings.Repeat("an ordinary line of text\n", 2620)
	for text, want := range map[string]string{
		"a\nmap[@secret value:CANARY]\nb\n": "a\n[secret]\nb\n",
		"pin:\n    4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270\n    value: 4711\nsize: 1\n": "pin:\n    [secret]\nsize: 1\n",
		// The first window ends between these two lines.
		filler + "and then, after all that, correct\n  horse battery\n" + filler:                      filler + "and then, after all that, [secret]\n" + filler,
		strings.Repeat("%25252525 \\\\\\\\\\\\\\\\+&amp;amp;amp;\n", 900) + "correct\n horse battery": strings.Repeat("%25252525 \\\\\\\\\\\\\\\\+&amp;amp;amp;\n", 900) + "[secret]",
	} {
		masked, count := known.MaskLines(wiretest.JSON(text))
		assert.Equal(t, want, masked)
		assert.Equal(t, 1, count)
	}
}
