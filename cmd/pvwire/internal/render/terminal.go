package render

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"
)

// Terminal describes where output goes. The zero Terminal is a file or pipe.
type Terminal struct {
	Attached bool
	Colour   bool
	// Columns is 0 where lines are not wrapped.
	Columns int
}

// TerminalOf looks at a stream, and at NO_COLOR.
func TerminalOf(w io.Writer) Terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return Terminal{}
	}
	columns, _, _ := term.GetSize(int(file.Fd())) // Without a size, lines are not wrapped.
	return Terminal{true, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", columns}
}

// Style is a way to show text.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Red     Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Paint styles text that is already safe.
func (t Terminal) Paint(style Style, text string) string {
	if !t.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Paragraph returns a line of a label and text. On a terminal it is wrapped, and the
// text stays clear of the label.
func (t Terminal) Paragraph(label, text string) string {
	indent := Width(label)
	if t.Columns < indent+20 {
		return label + text + "\n"
	}
	var b strings.Builder
	b.WriteString(label)
	column := indent
	for i, word := range strings.Split(text, " ") {
		if i > 0 && column+1+Width(word) > t.Columns {
			b.WriteString("\n" + strings.Repeat(" ", indent))
			column = indent
		} else if i > 0 {
			b.WriteByte(' ')
			column++
		}
		b.WriteString(word)
		column += Width(word)
	}
	return b.String() + "\n"
}

// Width returns the columns that text takes, without its styles.
func Width(text string) (columns int) {
	inStyle := false
	for _, r := range text {
		switch {
		case inStyle || r == '\x1b':
			inStyle = r != 'm'
		case r < utf8.RuneSelf:
			columns++
		case width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth:
			columns += 2
		case !unicode.Is(unicode.Mn, r):
			columns++
		}
	}
	return columns
}

// Pad fills text up to a width.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(columns-Width(text), 0))
}

// Safe escapes each control character, direction mark and stray byte in text.
func Safe(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if strconv.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteString(text[:size])
		} else {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// appendSafeJSON is Safe for JSON text, whose meaning it keeps. Outside strings, JSON has
// nothing to escape but carriage returns, which are dropped.
func appendSafeJSON(safe, text []byte) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && text[plain] < 0x7f && text[plain] != '\r' {
			plain++
		}
		safe, text = append(safe, text[:plain]...), text[plain:]
		r, size := utf8.DecodeRune(text)
		switch text = text[size:]; {
		case size == 0 || r == '\r':
		case strconv.IsGraphic(r):
			safe = utf8.AppendRune(safe, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				safe = fmt.Appendf(safe, `\u%04x`, unit)
			}
		}
	}
	return safe
}
