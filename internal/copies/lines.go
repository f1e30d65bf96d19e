package copies

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

// MaskLines is [Set.Mask] for a long text such as console output. Where Mask would hide all of
// the text, it hides one line. It also returns how many masks it wrote.
func (s *Set) MaskLines(text string) (masked string, count int) {
	var spans []span
	var starts []int
	at := 0
	for line := range strings.Lines(text) {
		starts = append(starts, at)
		for _, found := range s.search(strings.TrimRight(line, "\r\n"), false) {
			if found.start, found.end = found.start+at, found.end+at; found.cause == enveloped {
				found.start, found.end = blockAround(text, found.start, found.end)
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

// inWindow takes the offsets of some lines and of their end. If those are too tangled to search
// at once, it takes their halves, which share a line.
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

// blockAround widens a line that has only an envelope's signature to the lines around it that
// are indented as far. That is the whole envelope, if it is printed as YAML or as indented JSON.
func blockAround(text string, start, end int) (wideStart, wideEnd int) {
	const longestSignatureLine = 2*len(sig.Key) + 16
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
