package copies

import (
	"slices"
	"strings"
)

// MaskLines is [Set.Mask] for a long text such as console output. Where Mask would hide all of
// the text, it hides one line. It also returns how many masks it wrote.
//
// A secret's envelope whose end cannot be found keeps its signature. The caller must look for that.
func (s *Set) MaskLines(text string) (masked string, count int) {
	var spans []span
	var starts []int
	at := 0
	for line := range strings.Lines(text) {
		starts = append(starts, at)
		for _, found := range s.search(strings.TrimRight(line, "\r\n"), false) {
			if found.start, found.end = found.start+at, found.end+at; found.cause == enveloped {
				var isBounded bool
				if found.start, found.end, isBounded = envelopeAround(text, found.start, found.end); !isBounded {
					continue
				}
			}
			spans = append(spans, found)
		}
		at += len(line)
	}
	return withMasks(text, s.acrossLines(text, append(starts, at), spans))
}

// acrossLines appends the copies that span several lines, such as a private key or a password
// that was folded. starts has the offset of each line, and the text's length.
func (s *Set) acrossLines(text string, starts []int, spans []span) []span {
	// Windows overlap by more than the longest private key takes.
	const window, overlap = 64 << 10, 16 << 10
	for first, last := 0, 0; last < len(starts)-1; {
		last, _ = slices.BinarySearch(starts, starts[first]+window)
		last = min(max(last, first+2), len(starts)-1)
		spans = s.inWindow(text, starts[first:last+1], spans)
		next, _ := slices.BinarySearch(starts, starts[last]-overlap)
		first = max(min(next, last-1), first+1)
	}
	return spans
}

// inWindow searches some lines at once. starts has their offsets and their end. If they have too
// many escapes to search, it searches each half, and the halves overlap by one line.
func (s *Set) inWindow(text string, starts []int, spans []span) []span {
	lines, isTangled := text[starts[0]:starts[len(starts)-1]], false
	for _, found := range s.search(lines, false) {
		isTangled = isTangled || found.cause == unsearched
		if found.cause != unsearched && found.cause != enveloped && strings.Contains(lines[found.start:found.end], "\n") {
			spans = append(spans, span{start: starts[0] + found.start, end: starts[0] + found.end})
		}
	}
	if middle := (len(starts) - 1) / 2; isTangled && !s.full && len(starts) > 3 {
		return s.inWindow(text, starts[middle:], s.inWindow(text, starts[:middle+2], spans))
	}
	return spans
}
