package render

import (
	"strconv"
	"unicode/utf8"

	"github.com/pvwire/pvwire/codec"
)

// An excerpt has this many bytes before the first difference and after the last, and
// no more than longestExcerpt in all.
const (
	excerptContext = 16
	longestExcerpt = 60
)

// Contrast returns two values on one line each. Of long ones it gives the stretch in which
// they differ.
func (p *Printer) Contrast(before, after codec.Value) (string, string) {
	a, aIsText := before.AsString()
	b, bIsText := after.AsString()
	if aIsText && bIsText {
		return p.excerpts(a, b, strconv.Quote)
	}
	return p.excerpts(before.String(), after.String(), Safe)
}

func (p *Printer) excerpts(a, b string, escape func(string) string) (string, string) {
	if p.Full || max(len(a), len(b)) <= longestExcerpt {
		return escape(a), escape(b)
	}
	prefix, suffix := commonEnds(a, b)
	excerpt := func(text string) string {
		start := max(prefix-excerptContext, 0)
		end := min(len(text)-max(suffix-excerptContext, 0), start+longestExcerpt)
		start, end = runeStart(text, start), runeStart(text, end)
		result := escape(text[start:end])
		if start > 0 {
			result, p.out.cut = p.Paint(Faint, "…")+result, true
		}
		if end < len(text) {
			result, p.out.cut = result+p.Paint(Faint, "…"), true
		}
		return result
	}
	return excerpt(a), excerpt(b)
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, offset int) int {
	for back := 1; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// commonEnds returns how many bytes two texts share at their start, and then at their end.
func commonEnds(a, b string) (prefix, suffix int) {
	shorter := min(len(a), len(b))
	for prefix < shorter && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// More returns the line that stands for the rest of a long list.
func (p *Printer) More(count int, noun string) string {
	p.out.cut = true
	return p.Paint(Faint, "… and "+Count(count, "more "+noun))
}
