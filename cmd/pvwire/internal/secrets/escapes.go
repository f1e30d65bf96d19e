package secrets

import (
	"bytes"
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// escaping is an encoding that leaves most characters as they are. Writers differ in which
// they escape, so undoing it finds every spelling. What is no valid escape stays.
type escaping struct {
	// needs is a byte without which there is nothing to undo.
	needs byte
	// starts has the bytes with which an escape starts.
	starts string
	// read appends the meaning of the escape that text starts with. width is 0 if there is none.
	read func(decoded, text []byte) (longer []byte, width int)
}

var escapings = []escaping{
	{'%', "%", readPercent}, {'+', "%+", readForm}, {'\\', `\`, readBackslash}, {'&', "&", readEntity}, {'\'', "'", readQuote},
}

func (e escaping) undo(decoded, text []byte) []byte {
	for {
		at := bytes.IndexAny(text, e.starts)
		if at < 0 {
			return append(decoded, text...)
		}
		var width int
		decoded, width = e.step(append(decoded, text[:at]...), text[at:])
		text = text[at+width:]
	}
}

// step decodes one escape, or copies one byte.
func (e escaping) step(decoded, text []byte) ([]byte, int) {
	if strings.IndexByte(e.starts, text[0]) >= 0 {
		if longer, width := e.read(decoded, text); width > 0 {
			return longer, width
		}
	}
	return append(decoded, text[0]), 1
}

// locate turns spans in the decoded text into spans in the text itself.
func (e escaping) locate(spans []span, text []byte) {
	var offsets []*int
	for i := range spans {
		offsets = append(offsets, &spans[i].start, &spans[i].end)
	}
	slices.SortFunc(offsets, func(a, b *int) int { return cmp.Compare(*a, *b) })
	var unit []byte
	at, decodedAt := 0, 0
	for _, offset := range offsets {
		for decodedAt < *offset {
			var width int
			unit, width = e.step(unit[:0], text[at:])
			at, decodedAt = at+width, decodedAt+len(unit)
		}
		*offset = at
	}
}

// hexAt reads a number of so many hex digits.
func hexAt(text []byte, at, digits int) (number rune, ok bool) {
	if len(text) < at+digits {
		return 0, false
	}
	for _, c := range text[at:][:digits] {
		if hexDigits.values[c] == noDigit {
			return 0, false
		}
		number = number<<4 | rune(hexDigits.values[c])
	}
	return number, true
}

func readPercent(decoded, text []byte) ([]byte, int) {
	if c, ok := hexAt(text, 1, 2); ok {
		return append(decoded, byte(c)), 3
	}
	return decoded, 0
}

func readForm(decoded, text []byte) ([]byte, int) {
	if text[0] == '+' {
		return append(decoded, ' '), 1
	}
	return readPercent(decoded, text)
}

// readBackslash reads the escapes of JSON, and those that Go, Python and shells add.
func readBackslash(decoded, text []byte) ([]byte, int) {
	if len(text) < 2 {
		return decoded, 0
	}
	if r, ok := hexAt(text, 2, 4); ok && text[1] == 'u' {
		if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(r) && text[6] == '\\' && text[7] == 'u' {
			return utf8.AppendRune(decoded, utf16.DecodeRune(r, low)), 12
		}
		return utf8.AppendRune(decoded, r), 6
	}
	if c := text[1]; c >= ' ' && c < utf8.RuneSelf && !isAlphanumeric(c) {
		return append(decoded, c), 2
	}
	escape := string(text[:min(len(text), len(`\U0001F600`))])
	switch r, isRune, rest, err := strconv.UnquoteChar(escape, '"'); {
	case err != nil:
		return decoded, 0
	case isRune:
		return utf8.AppendRune(decoded, r), len(escape) - len(rest)
	default:
		return append(decoded, byte(r)), len(escape) - len(rest)
	}
}

// readQuote reads the ways in which shells, SQL and YAML write a quote inside single quotes.
func readQuote(decoded, text []byte) ([]byte, int) {
	for _, escape := range []string{`'\''`, `'"'"'`, `''`} {
		if bytes.HasPrefix(text, []byte(escape)) {
			return append(decoded, '\''), len(escape)
		}
	}
	return decoded, 0
}

// readEntity reads a character reference of XML or HTML.
func readEntity(decoded, text []byte) ([]byte, int) {
	end := bytes.IndexByte(text[:min(len(text), len("&#x10FFFF;"))], ';')
	if end < 0 || bytes.IndexByte(text[1:end], '&') >= 0 {
		return decoded, 0
	}
	entity := string(text[:end+1])
	if meaning := html.UnescapeString(entity); meaning != entity {
		return append(decoded, meaning...), len(entity)
	}
	return decoded, 0
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }
