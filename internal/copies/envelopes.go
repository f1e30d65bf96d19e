package copies

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

// This file finds the extent of a secret's envelope that a program has printed amid other text.

// SecretSignatureHalves are the halves of each signature that may mark a secret. Wherever a line
// was wrapped, one half is still whole.
var SecretSignatureHalves = []string{sig.Secret[:16], sig.Secret[16:], sig.Output[:16], sig.Output[16:]}

const longestSignatureLine = 2*len(sig.Key) + 16

// contentsKey matches the key of a secret's contents, in any notation.
var contentsKey = regexp.MustCompile(`\b(value|plaintext|ciphertext)\b`)

// envelopeAround widens a line that has a secret's signature to the whole envelope. isBounded is
// false if it is not sure where that ends.
func envelopeAround(text string, start, end int) (wideStart, wideEnd int, isBounded bool) {
	first, last := strings.Index(text[start:end], sig.Key), strings.LastIndex(text[start:end], sig.Key)
	// The signature follows its key, perhaps on the next line.
	near := text[start:min(end+longestSignatureLine, len(text))]
	if first < 0 || !slices.ContainsFunc(SecretSignatureHalves, func(half string) bool { return strings.Contains(near, half) }) {
		// The envelope is encoded, or is no secret's.
		start, end = blockAround(text, start, end)
		return start, end, true
	}
	wideStart, wideEnd = blockAround(text, start, end)
	isBounded = wideEnd-wideStart > end-start
	opening, hasOpening := unmatched(text, start+first, -1)
	closing, hasClosing := unmatched(text, start+last, 1)
	if !isBounded && hasOpening && hasClosing {
		lineEnd := strings.IndexAny(text[closing:], "\r\n")
		if lineEnd < 0 {
			lineEnd = len(text) - closing
		}
		wideStart, wideEnd, isBounded = min(start, opening), max(end, closing+lineEnd), true
	}
	// One line may also be a whole envelope with no brackets, or have one whose brackets were escaped.
	isBounded = isBounded || !hasOpening && contentsKey.MatchString(text[start:end])
	return wideStart, wideEnd, isBounded && contentsKey.MatchString(text[wideStart:wideEnd])
}

// unmatched returns the offset of the first bracket that has no partner, going from an offset in a
// direction. It passes over a quoted text that does not hold that offset and stands on one line.
func unmatched(text string, from, direction int) (offset int, ok bool) {
	const farthest = 1 << 20
	deeper, shallower := "{[", "}]"
	if direction < 0 {
		deeper, shallower = shallower, deeper
	}
	depth, isFirstQuote := 0, from > 0 && strings.IndexByte(`"'`, text[from-1]) >= 0
	for at := from; at >= 0 && at < len(text) && max(at-from, from-at) < farthest; at += direction {
		switch c := text[at]; {
		case (c == '"' || c == '\'') && isFirstQuote:
			isFirstQuote = false
		case c == '"' || c == '\'':
			at = otherQuote(text, at, direction)
		case strings.IndexByte(deeper, c) >= 0:
			depth++
		case strings.IndexByte(shallower, c) >= 0:
			if depth--; depth < 0 {
				return at, true
			}
		}
	}
	return 0, false
}

// otherQuote returns the offset of a quote's partner on the same line, or else the quote's own.
func otherQuote(text string, quote, direction int) int {
	for at := quote + direction; at >= 0 && at < len(text) && text[at] != '\n'; at += direction {
		if text[at] == text[quote] && (at == 0 || text[at-1] != '\\') {
			return at
		}
	}
	return quote
}

// blockAround widens a line that has only an envelope's signature to the lines around it that
// are indented as far. That is the whole envelope, if it is printed as YAML or as indented JSON.
func blockAround(text string, start, end int) (wideStart, wideEnd int) {
	indentOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
	own := text[start:end]
	if len(strings.TrimSpace(own)) > longestSignatureLine || indentOf(own) == 0 {
		return start, end
	}
	// A dash starts an item of a list, and with it the envelope.
	for !strings.HasPrefix(strings.TrimSpace(text[start:end]), "-") && start > 0 {
		before := strings.LastIndexByte(text[:start-1], '\n') + 1
		if indentOf(text[before:start]) < indentOf(own) {
			break
		}
		start = before
	}
	for line := range strings.Lines(text[end:]) {
		if strings.TrimSpace(line) != "" && indentOf(line) < indentOf(own) {
			break
		}
		end += len(line)
	}
	return start + indentOf(text[start:end]), len(strings.TrimRight(text[:end], " \t\r\n"))
}
