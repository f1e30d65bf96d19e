package copies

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

// escaping is an encoding that leaves most characters as they are, such as %20 in a URL. Writers
// differ in which characters they escape, so the search decodes the text instead of encoding the
// secret. An invalid escape sequence is copied unchanged.
type escaping struct {
	// needs is a byte that a text must have for this escaping to apply.
	needs byte
	// starts has the bytes with which an escape starts.
	starts string
	// read appends the meaning of the escape that text starts with. width is 0 if there is none.
	read func(decoded, text []byte) (longer []byte, width int)
	// applies, if it is set, reports whether this escaping would decode the text differently from a
	// similar one.
	applies func(text []byte) bool
}

var escapings = []escaping{
	{'%', "%", readPercent, nil}, {'+', "%+", readForm, nil}, {'\\', `\`, readBackslash, nil}, {'\\', `\`, readYAMLEscape, hasYAMLEscape},
	{'&', "&", readEntity, nil}, {'\'', "'", readQuote, nil},
}

// foldings are the ways to break a long line: at a space, as YAML does, or anywhere.
var foldings = []escaping{{'\n', "\r\n", readFold, nil}, {'\n', "\r\n", readWrap, nil}}

// readWrap reads a line break and the indentation after it, which stand for nothing.
func readWrap(decoded, text []byte) ([]byte, int) {
	return decoded, len(text) - len(bytes.TrimLeft(text, " \t\r\n"))
}

// readFold reads a line break that stands for a space. Each empty line after it is a real break.
func readFold(decoded, text []byte) ([]byte, int) {
	_, width := readWrap(nil, text)
	if breaks := bytes.Count(text[:width], []byte("\n")); breaks > 1 {
		return append(decoded, strings.Repeat("\n", breaks-1)...), width
	}
	return append(decoded, ' '), width
}

func hasYAMLEscape(text []byte) bool {
	return bytes.Contains(text, []byte(`\x`)) || bytes.Contains(text, []byte(`\_`))
}

// readYAMLEscape reads the two escapes that mean something else in YAML and Python than in
// Go and shells: \xE4 is the character ä and not a byte, and \_ is a no-break space.
func readYAMLEscape(decoded, text []byte) ([]byte, int) {
	if r, ok := hexAt(text, 2, 2); ok && text[1] == 'x' {
		return utf8.AppendRune(decoded, r), 4
	} else if bytes.HasPrefix(text, []byte(`\_`)) {
		return utf8.AppendRune(decoded, '\u00a0'), 2
	}
	return readBackslash(decoded, text)
}

// namedInYAML has the escapes that only YAML has.
var namedInYAML = map[byte]rune{'0': 0, 'e': '\x1b', 'N': '\u0085', 'L': '\u2028', 'P': '\u2029'}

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
	// A span starts with the escape that gave its first byte, and ends with the one that gave its last.
	type bound struct {
		offset  *int
		byteAt  int
		isStart bool
	}
	var bounds []bound
	for i, s := range spans {
		bounds = append(bounds, bound{&spans[i].start, s.start, true}, bound{&spans[i].end, s.end - 1, false})
	}
	slices.SortFunc(bounds, func(a, b bound) int { return cmp.Compare(a.byteAt, b.byteAt) })
	var unit []byte
	at, width, decodedAt := 0, 0, 0
	for _, b := range bounds {
		for decodedAt <= b.byteAt {
			at += width
			unit, width = e.step(unit[:0], text[at:])
			decodedAt += len(unit)
		}
		if *b.offset = at; !b.isStart {
			*b.offset += width
		}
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

// readBackslash reads the escapes of JSON, and those that Go, Python, YAML and shells add.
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
	if text[1] == '\n' || text[1] == '\r' {
		_, width := readWrap(nil, text[1:])
		return decoded, 1 + width
	}
	if c := text[1]; c >= ' ' && c < utf8.RuneSelf && !isAlphanumeric(c) {
		return append(decoded, c), 2
	}
	escape := string(text[:min(len(text), len(`\U0001F600`))])
	switch r, isRune, rest, err := strconv.UnquoteChar(escape, '"'); {
	case err != nil:
		if r, isNamed := namedInYAML[text[1]]; isNamed {
			return utf8.AppendRune(decoded, r), 2
		}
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
