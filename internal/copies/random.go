package copies

import (
	"iter"
	"strings"
)

// A random stretch is a token, a key or a generated password inside a longer text. Each character
// counts as evidence for randomness or for ordinary text: "qz" is rare in words, and "th" is
// common. So a stretch is found without knowing the syntax around it.

// stretch is where a random stretch stands. The wide bounds add a little of the text around
// it, because a random stretch may by chance start or end like a word.
type stretch struct{ start, end, wideStart, wideEnd int }

// Evidence is counted in tenths of a bit.
const (
	// enoughEvidence is the sum that makes a stretch. The same sum for ordinary text, which is
	// about two words, ends the stretch.
	enoughEvidence = 120
	margin         = 8
)

// randomStretches yields the random stretches of a text, in order. None has white space.
func randomStretches(text string) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		// The stretch is the text from start to end, at which the sum was greatest.
		start, end, sum, greatest, run := 0, 0, 0, 0, 0
		for i := 0; i <= len(text); i++ {
			isBreak := i == len(text) || text[i] <= ' '
			if !isBreak {
				var bits int
				bits, run = evidenceAt(text, i, run)
				if sum += bits; sum >= greatest && mayBound(text[i]) {
					end, greatest = i+1, sum
				}
			}
			if !isBreak && sum >= 0 && greatest-sum < enoughEvidence {
				continue
			}
			if greatest >= enoughEvidence && !yield(widened(text, start, end)) {
				return
			}
			// A character with no evidence of its own may still be the first of a stretch.
			if start, sum, greatest = i, 0, 0; isBreak {
				start, run = i+1, 0
			}
		}
	}
}

// widened adds the margin, and moves the bounds out to whole runs of letters and digits where
// those end within it.
func widened(text string, start, end int) stretch {
	for start < end && !mayBound(text[start]) {
		start++
	}
	s := stretch{start, end, start, end}
	for s.wideStart > max(start-margin, 0) && text[s.wideStart-1] > ' ' {
		s.wideStart--
	}
	for s.wideEnd < min(end+margin, len(text)) && text[s.wideEnd] > ' ' {
		s.wideEnd++
	}
	for s.start > s.wideStart && isAlphanumeric(text[s.start]) && isAlphanumeric(text[s.start-1]) {
		s.start--
	}
	for s.end < s.wideEnd && isAlphanumeric(text[s.end-1]) && isAlphanumeric(text[s.end]) {
		s.end++
	}
	return s
}

// mayBound is false for what usually stands between words, and so neither starts nor ends a stretch.
// Bytes outside ASCII count as such.
func mayBound(c byte) bool {
	return isAlphanumeric(c) || c < 0x7f && strings.IndexByte(`-_.,:;/=@"'`, c) < 0
}

// evidenceAt returns the evidence that the i-th character is random. It is negative if the
// character looks ordinary. run counts the letters and digits in a row so far, and the new count is
// returned too.
func evidenceAt(text string, i, run int) (bits, longerRun int) {
	const (
		// chanceLetter is what one of 26 letters costs if all are equally likely.
		chanceLetter = 47
		// Words and numbers are short, and keep to one kind of character.
		longestWord, pastWord, longestNumber, pastNumber = 10, 8, 4, 10
		inTokensToo, betweenWords, inNamesMostly         = -5, -15, -25
		intoCapital, intoOrOutOfDigits, symbol           = 25, 30, 35
	)
	c := text[i]
	switch {
	case i > 0 && c == text[i-1] && (i > 1 && c == text[i-2] || !isAlphanumeric(c)):
		// A ruler or a row of zeros says nothing.
		return 0, run
	case c == '-' || c == '_' || c >= 0x7f:
		return inTokensToo, 0
	case c == '.' || c == ':':
		return inNamesMostly, 0
	case !mayBound(c):
		return betweenWords, 0
	case !isAlphanumeric(c):
		return symbol, 0
	case run == 0:
		return 0, 1
	case run >= longestWord:
		bits = pastWord
	}
	switch before := text[i-1]; {
	case isDigit(c) != isDigit(before):
		bits += intoOrOutOfDigits
	case isDigit(c):
		if run >= longestNumber && isDigits(text[i-longestNumber:i]) {
			bits = pastNumber
		}
	case c <= 'Z' && before >= 'a':
		bits += intoCapital
	default:
		bits += 10*int(letterCosts[(before|0x20)-'a'][(c|0x20)-'a']-'0') - chanceLetter
	}
	return bits, run + 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return true
}

// letterCosts has, for each letter, how many bits each of a to z costs after it in ordinary
// text, up to 9. It was counted over the words in the comments of Go's standard library.
var letterCosts = [26]string{
	"95449759596353959342668869", // a
	"36683699369299489546389949", // b
	"39583973594589288573589979", // c
	"48741789279577499548478969", // d
	"48435669799553857334867589", // e
	"49663399299488389455499969", // f
	"59692954399574379447489998", // g
	"29982999399868399574599979", // h
	"56455559998442369543959796", // i
	"39992999699977369936299999", // j
	"47771769397674768837697979", // k
	"38852889398399389855579939", // l
	"25872999397758439958499999", // m
	"48433639496676489832669979", // n
	"76457569696542549354455899", // o
	"39773986498399349354599969", // p
	"99999999999799999667099999", // q
	"38662669396755389544567959", // r
	"59482784396677448842497959", // s
	"39682883299689469445597959", // t
	"55564669499342749333999898", // u
	"29991999399989599999999999", // v
	"39873983299784379358997999", // w
	"45453587399987729992989769", // x
	"77575999499443529524996999", // y
	"39981998399897489979999975", // z
}

// isWord reports whether a run of letters and digits reads as a word.
func isWord(run string) bool {
	sum, length := 0, 0
	for i := range len(run) {
		var bits int
		bits, length = evidenceAt(run, i, length)
		sum += bits
	}
	return len(run) >= 3 && sum < 0
}

// LooksRandom reports whether nearly all of a long text is one random stretch.
func LooksRandom(text string) bool {
	for s := range randomStretches(text) {
		if s.isMostOf(text) {
			return len(text) >= 16
		}
	}
	return false
}

func (s stretch) isMostOf(text string) bool { return 4*(s.end-s.start) >= 3*len(text) }

// isVaried is false for a ruler or a row of zeros.
func isVaried(text string) bool {
	const leastDifferent = 4
	var seen [leastDifferent]byte
	count := 0
	for i := 0; i < len(text) && count < leastDifferent; i++ {
		if strings.IndexByte(string(seen[:count]), text[i]) < 0 {
			seen[count], count = text[i], count+1
		}
	}
	return count == leastDifferent
}
