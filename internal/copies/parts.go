package copies

import (
	"encoding/json"
	"math"
	"net/url"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

// Weight says whether a plain copy of a part of a secret is worth a finding. Masking hides copies
// of any weight.
type Weight uint8

// The weights.
const (
	// MaskOnly is the weight of the host beside a password. A copy is no finding.
	MaskOnly Weight = iota
	// ReportIfWhole is the weight of an ordinary word. A copy is a finding if it is a whole string.
	ReportIfWhole
	// Report is the weight of a password. A copy is a finding wherever it stands.
	Report
)

// Part is a text by which a copy of a secret can be known.
type Part struct {
	Text   string
	Weight Weight
	// Random is set if Text is a random stretch. It is Text with a few of the characters around it.
	// Any 16 characters in a row of Random are a copy too.
	Random string
}

// Learner is told the parts of secrets.
type Learner func(Part)

// MaskOnly returns a learner for what is hidden only as a precaution.
func (learn Learner) MaskOnly() Learner {
	return func(part Part) { learn(Part{part.Text, MaskOnly, part.Random}) }
}

// MostUnpackings bounds how far a secret's text is taken apart, as JSON in base64 in JSON.
const MostUnpackings = 4

// Value learns a secret, or a value that should have been one.
func (learn Learner) Value(n tree.Node) {
	learn.value(n, true)
	learn.whole(n.Data())
}

// Text is Value for a string.
func (learn Learner) Text(text string) { learn.text(text, true, 0) }

// value learns a value. wasMarked says that this very value was marked, or has a password's name.
// Otherwise it only stands inside a secret, as a region may.
func (learn Learner) value(n tree.Node, wasMarked bool) {
	data := n.Data()
	wasMarked = wasMarked || n.IsSecret()
	switch tag := data.Tag(); tag {
	case tree.String, tree.Bytes:
		text, _ := data.Text()
		learn.text(text, wasMarked, 0)
	case tree.Number:
		learn.text(LongNumber(data.Float()), false, MostUnpackings)
	case tree.Ref:
		learn.text(data.TextField("id"), false, 0)
	case tree.List, tree.Map, tree.Malformed, tree.Asset, tree.Archive:
		// All empty assets have the same hash.
		if tag == tree.Asset && data.TextField("text")+data.TextField("path")+data.TextField("uri") == "" {
			return
		}
		for i := range data.Len() {
			if key, child := data.KeyAt(i), data.Child(i); key != sig.Key {
				text, _ := child.Text()
				learn.stretches(key, false)
				learn.value(child, isPassword(key, text) || wasMarked && tag == tree.Asset && key == "text")
			}
		}
	}
}

// LongNumber returns the digits of a number that may be long enough to be looked for.
func LongNumber(number float64) string {
	if math.Abs(number) >= 1e7 && math.Abs(number) < 1e21 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return ""
}

func (learn Learner) text(text string, wasMarked bool, depth int) {
	if !IsCopyable(text) || !wasMarked && strings.HasPrefix(text, "urn:pulumi:") {
		return
	}
	learn(Part{Text: text, Weight: weightOf(text, wasMarked)})
	hasLines := strings.IndexByte(text, '\n') >= 0 || strings.IndexByte(text, '\r') >= 0
	switch trimmed := strings.TrimSpace(text); {
	case depth == MostUnpackings:
		learn.stretches(text, wasMarked)
		return
	case trimmed != text:
		learn.text(trimmed, wasMarked, depth)
		return
	case strings.IndexByte(`{["`, text[0]) >= 0 && learn.json(text, depth+1):
	case !hasLines:
		learn.stretches(text, wasMarked)
	}
	learn.base64(text, wasMarked, depth+1)
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		learn.text(decoded, wasMarked, depth+1)
	}
	if !hasLines {
		learn.passwordsIn(text, depth+1)
		return
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		learn.text(line, wasMarked && LooksRandom(line), depth)
	}
}

func weightOf(text string, wasMarked bool) Weight {
	switch {
	case !wasMarked:
		return MaskOnly
	case isOrdinaryName(text):
		return ReportIfWhole
	}
	return Report
}

// stretches learns each random stretch as a secret of its own. A stretch that is only a small part
// of its secret may be an ID. A copy of it is masked, but is no finding.
func (learn Learner) stretches(text string, wasMarked bool) {
	if len(text) < MinLength {
		return
	}
	for s := range randomStretches(text) {
		if own := text[s.start:s.end]; IsCopyable(own) {
			learn(Part{own, weightOf(own, wasMarked && s.isMostOf(text)), text[s.wideStart:s.wideEnd]})
		}
	}
}

// json learns the strings and numbers in JSON text, up to any fault in it, and reports
// whether there was none. It goes by tokens, so it keeps nothing, and no number is rounded.
func (learn Learner) json(text string, depth int) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for key, levels := "", 0; ; {
		token, err := decoder.Token()
		rest := strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		if err != nil {
			return levels == 0 && rest == ""
		}
		name := key
		key = ""
		switch token := token.(type) {
		case json.Delim:
			if levels++; token == '}' || token == ']' {
				levels -= 2
			}
		case json.Number:
			learn.text(string(token), false, MostUnpackings)
		case string:
			if strings.HasPrefix(rest, ":") {
				if key = token; key != sig.Key {
					learn.stretches(key, false)
				}
			} else if name != sig.Key {
				learn.text(token, isPassword(name, token), depth)
			}
		}
	}
}

// base64 learns what the whole text decodes to. Any word decodes to some bytes. So binary results
// count only if the text has a character that is typical of base64.
func (learn Learner) base64(text string, wasMarked bool, depth int) {
	const mostUnpacked, shortestKey = 1 << 20, 16
	digits := []byte(text)
	if start, end := base64Digits.nextRun(digits, 0, MinLength); start > 0 || end < len(digits) {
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
		learn.text(string(decoded), wasMarked, depth)
	} else if len(decoded) >= shortestKey && strings.ContainsAny(text, "+/=") {
		learn(Part{Text: string(decoded), Weight: weightOf(text, wasMarked)})
	}
}
