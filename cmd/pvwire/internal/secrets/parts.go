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
const mostUnpackings = 3

// value learns a revealed value that is secret, or part of a secret. isMeant says that this
// very value was marked, or has the name of a credential.
func (learn learner) value(n inspect.Node, isMeant bool, depth int) {
	data := n.Data()
	isMeant = isMeant || n.IsSecret()
	switch tag := data.Tag(); tag {
	case inspect.String, inspect.Bytes:
		learn.text(data.Text(), isMeant, depth)
	case inspect.Number:
		learn.faintly().text(longNumber(data), false, mostUnpackings)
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
			learn.value(child, isCredential(key, child) || isMeant && tag == inspect.Asset && key == "text", depth)
		}
	}
}

// longNumber returns the digits of a number that may be long enough to be looked for.
func longNumber(n inspect.Node) string {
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
	trimmed := strings.TrimSpace(text)
	if trimmed != text {
		learn.text(trimmed, isMeant, depth+1)
		return
	}
	if strings.IndexByte(`{["`, text[0]) >= 0 {
		learn.value(decodeText(text), false, depth+1)
	}
	if decoded := readableBase64(text); decoded != "" {
		learn.text(decoded, isMeant, depth+1)
	}
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		learn.text(decoded, isMeant, depth+1)
	}
	if strings.ContainsAny(text, "\n\r") {
		for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line = strings.TrimSpace(line)
			learn.text(line, isMeant && looksRandom(line), depth+1)
		}
	} else if strings.ContainsAny(text, ":=") {
		learn.credentialsIn(text, depth+1)
	}
}

var (
	urlPassword = regexp.MustCompile(`://[^/:@\s]*:([^@\s]+)@`)
	assignment  = regexp.MustCompile(`([\w-]+)["']?\s*[:=]\s*["']?([^\s"';&,]+)`)
)

// credentialsIn learns the password in a URL, a connection string or a line of settings.
func (learn learner) credentialsIn(line string, depth int) {
	const longestLine = 4 << 10
	if len(line) > longestLine {
		return
	}
	for _, match := range urlPassword.FindAllStringSubmatch(line, -1) {
		learn.text(match[1], true, min(depth, mostUnpackings-1))
	}
	for _, match := range assignment.FindAllStringSubmatch(line, -1) {
		if isCredentialName(match[1]) {
			learn.text(match[2], true, depth)
		}
	}
}

// readableBase64 returns the text that all of a string is the base64 of, or else "".
func readableBase64(text string) string {
	digits := []byte(strings.TrimRight(text, "="))
	if base64Digits.endOfDigits(digits, 0) < len(digits) {
		return ""
	}
	digits = base64Digits.digitsOf(digits[:0], digits)
	decoded := base64Digits.decode(digits[:0], digits)
	if start, end := nextReadable(decoded, 0, len(decoded)); start == end {
		return ""
	}
	return string(decoded)
}
