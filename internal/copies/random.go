package copies

import (
	"iter"
	"strings"
)

// A random stretch is a token, a key or a generated password inside a longer text. It is
// found by what it is not: everything counts but white space, words, short numbers and the
// punctuation between those. So it takes no knowledge of the syntax around it.

// stretch is where a random stretch stands. The wide bounds add a little of the text around
// it, because a random stretch may by chance start or end like ordinary text.
type stretch struct{ start, end, wideStart, wideEnd int }

const (
	// leastRandomness is how many random characters make a stretch.
	leastRandomness = 8
	// A stretch goes on past ordinary text of up to longestGap characters, of which up to
	// mostGapLetters are in words.
	longestGap, mostGapLetters = 16, 5
	// The wide bounds add at least leastMargin characters, and up to mostMargin if those are no word.
	leastMargin, mostMargin = 4, 8
)

// randomStretches yields the random stretches of a text, in order.
func randomStretches(text string) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		var s stretch
		// gapLetters and gapScraps count the characters of words and of scraps since s.end.
		randomness, gapLetters, gapScraps, ordinaryEnd := 0, 0, 0, 0
		finish := func() bool {
			isRandom := randomness >= leastRandomness && isVaried(text[s.start:s.end]) && !isShortNumber(text[s.start:s.end])
			s.wideEnd = max(s.wideEnd, min(s.end+leastMargin, len(text)))
			randomness = 0
			return !isRandom || yield(s)
		}
		for start, end := 0, 0; start < len(text); start = end {
			var kind tokenKind
			switch end, kind = nextToken(text, start); kind {
			case gibberish, oddSymbol:
				if randomness == 0 {
					s = stretch{start: start, wideStart: max(min(ordinaryEnd, start-leastMargin), start-mostMargin, 0)}
					gapScraps = 0
				}
				// A symbol says more than a letter does.
				randomness += gapScraps + max(end-start, 2)
				s.end, s.wideEnd, gapLetters, gapScraps = end, end, 0, 0
				continue
			case word, space:
				gapLetters, ordinaryEnd = gapLetters+end-start, end
			case scrap:
				gapScraps += end - start
			}
			if gapLetters == 0 {
				s.wideEnd = min(end, s.end+mostMargin)
			}
			if randomness > 0 && (kind == space || gapLetters > mostGapLetters || end-s.end > longestGap) && !finish() {
				return
			}
		}
		if randomness > 0 {
			finish()
		}
	}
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

// isVaried is false for a ruler or a run of zeros.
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

// isShortNumber is true of an account's number or a date, which stands in every ARN or log line.
func isShortNumber(text string) bool { return len(text) < 16 && strings.Trim(text, "0123456789") == "" }

type tokenKind uint8

const (
	space tokenKind = iota
	// punctuation is what usually stands between words. Bytes outside ASCII count as such.
	punctuation
	oddSymbol
	// word has letters that can be read aloud, such as "clientSecret" or "base64".
	word
	// scrap is too short to tell, such as "us", "2026" or "https".
	scrap
	gibberish
)

// nextToken reads a run of letters and digits, or else one byte.
func nextToken(text string, start int) (end int, kind tokenKind) {
	for end = start; end < len(text) && isAlphanumeric(text[end]); {
		end++
	}
	switch c := text[start]; {
	case end > start:
		return end, kindOf(text[start:end])
	case c <= ' ':
		return start + 1, space
	case c >= 0x7f || strings.IndexByte(`-_.,:;/=@"'`, c) >= 0:
		return start + 1, punctuation
	}
	return start + 1, oddSymbol
}

// kindOf judges a run of letters and digits by its parts, which end where the case changes
// or digits start. A name has few parts that are no words, and random text has many.
func kindOf(run string) tokenKind {
	const longestNumber, longestAbbreviation, longestWord = 7, 5, 15
	mostOthers := 1
	if len(run) <= longestAbbreviation {
		mostOthers = 2
	}
	words, others := 0, 0
	for rest := run; rest != "" && others <= mostOthers; {
		part := rest[:endOfPart(rest)]
		switch rest = rest[len(part):]; {
		case isDigit(part[0]) && len(part) <= longestNumber:
			others++
		case len(part) >= 3 && len(part) <= longestWord && canBeSaid(part, 1.0/5):
			words++
		case len(part) <= longestAbbreviation:
			others++
		default:
			return gibberish
		}
	}
	switch {
	case others > mostOthers, len(run) > longestWord && !canBeSaid(run, 0.3):
		return gibberish
	case words > 0:
		return word
	}
	return scrap
}

// endOfPart returns the length of the number, the capitals or the word that text starts with.
func endOfPart(text string) int {
	class := classOf(text[0])
	if class == 'A' && len(text) > 1 && classOf(text[1]) == 'a' {
		class = 'a'
	}
	end := 1
	for end < len(text) && classOf(text[end]) == class {
		end++
	}
	// In HTTPServer, the last capital starts the next word.
	if class == 'A' && end > 1 && end < len(text) && classOf(text[end]) == 'a' {
		end--
	}
	return end
}

func classOf(c byte) byte {
	switch {
	case isDigit(c):
		return '0'
	case c <= 'Z':
		return 'A'
	}
	return 'a'
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// canBeSaid reports whether letters have that share of vowels, at most one rare letter, and
// no long row of consonants.
func canBeSaid(letters string, leastVowels float64) bool {
	vowels, rare, consonants := 0, 0, 0
	for i := range len(letters) {
		switch consonants++; letters[i] | 0x20 {
		case 'a', 'e', 'i', 'o', 'u', 'y':
			vowels, consonants = vowels+1, 0
		case 'j', 'q', 'x', 'z':
			rare++
		}
		if consonants > 5 {
			return false
		}
	}
	return rare <= 1 && float64(vowels) >= leastVowels*float64(len(letters))
}
