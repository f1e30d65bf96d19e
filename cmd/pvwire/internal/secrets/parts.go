package secrets

import (
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/sig"
)

// weight says how much it means that a text of a secret also stands unmarked. Masking
// hides copies of any weight.
type weight uint8

const (
	// oftenPublic is the weight of the host beside a password. A copy is no finding.
	oftenPublic weight = iota
	// tellingAlone is a finding only if the copy is a whole string.
	tellingAlone
	telling
)

// learner takes a text by which a copy of a secret can be known.
type learner func(text string, w weight)

// faintly returns a learner for what is hidden only as a precaution.
func (learn learner) faintly() learner {
	return func(text string, _ weight) { learn(text, oftenPublic) }
}

// mostUnpackings bounds how far a secret's text is taken apart, as JSON in base64 in JSON.
const mostUnpackings = 4

// value learns a revealed value that is secret, or part of a secret. isMeant says that this
// very value was marked, or has the name of a credential.
func (learn learner) value(n inspect.Node, isMeant bool, depth int) {
	data := n.Data()
	isMeant = isMeant || n.IsSecret()
	switch tag := data.Tag(); tag {
	case inspect.String, inspect.Bytes:
		learn.text(data.Text(), isMeant, depth)
	case inspect.Number:
		learn.faintly().text(LongNumber(data), false, mostUnpackings)
	case inspect.Ref:
		learn.value(data.Field("id"), false, depth)
	case inspect.List, inspect.Map, inspect.Malformed, inspect.Asset, inspect.Archive:
		// All empty assets have the same hash.
		if tag == inspect.Asset && stackref.Node.Refuses(data) != "" {
			return
		}
		for i := range data.Len() {
			key, child := data.Key(i), data.Child(i)
			if key == sig.Key {
				continue
			}
			if looksRandom(key) {
				learn(key, oftenPublic)
			}
			learn.value(child, child.Text() != "" && isPasswordName(key) && mayBeCredential(child) || isMeant && tag == inspect.Asset && key == "text", depth)
		}
	}
}

// LongNumber returns the digits of a number that may be long enough to be looked for.
func LongNumber(n inspect.Node) string {
	if number, _ := n.Value().AsNumber(); math.Abs(number) >= 1e7 && math.Abs(number) < 1e21 {
		return digitsOf(n)
	}
	return ""
}

func digitsOf(n inspect.Node) string {
	number, _ := n.Value().AsNumber()
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func (learn learner) text(text string, isMeant bool, depth int) {
	switch {
	case !lint.IsCopyable(text), !isMeant && strings.HasPrefix(text, "urn:pulumi:"):
		return
	case !isMeant:
		learn(text, oftenPublic)
	case isOrdinaryName(text):
		learn(text, tellingAlone)
	default:
		learn(text, telling)
	}
	if depth == mostUnpackings {
		return
	}
	if trimmed := strings.TrimSpace(text); trimmed != text {
		learn.text(trimmed, isMeant, depth)
		return
	}
	if strings.IndexByte(`{["`, text[0]) >= 0 {
		learn.value(decodeText(text), false, depth+1)
		for _, digits := range roundedNumber.FindAllString(text, -1) {
			learn(digits, oftenPublic)
		}
	}
	learn.base64(text, isMeant, depth+1)
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		learn.text(decoded, isMeant, depth+1)
	}
	if strings.ContainsAny(text, "\n\r") {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line = strings.TrimSpace(line)
			learn.text(line, isMeant && looksRandom(line), depth)
		}
	} else if strings.ContainsAny(text, ":=") {
		learn.credentialsIn(text, depth+1)
	}
}

// roundedNumber matches the numbers whose digits a double may not keep.
var roundedNumber = regexp.MustCompile(`\d{16,}`)

// base64 learns what all of a text decodes to. Bytes that are no text count only if a
// character shows that the text is base64, since any word can be decoded to some.
func (learn learner) base64(text string, isMeant bool, depth int) {
	const mostUnpacked, shortestKey = 1 << 20, 16
	digits := []byte(text)
	if start, end := base64Digits.nextRun(digits, 0, startSize); start > 0 || end < len(digits) {
		return
	}
	digits = base64Digits.digitsOf(digits[:0], digits)
	decoded := base64Digits.decode(digits[:0], digits)
	// Only the outermost gzip is undone, since each may multiply the text.
	if depth == 1 {
		if unpacked, _ := gunzip(decoded, min(mostUnpacked, 64*int64(len(decoded)))); unpacked != nil {
			decoded = unpacked
		}
	}
	if start, end := nextReadable(decoded, 0, len(decoded)); start < end {
		learn.text(string(decoded), isMeant, depth)
	} else if len(decoded) >= shortestKey && strings.ContainsAny(text, "+/=") {
		learn.text(string(decoded), isMeant, mostUnpackings)
	}
}
