package copies

import "strings"

// fitToTokens widens each row of pieces to its whole token, because the text next to a piece of a
// secret is most likely more of that secret. An ordinary word that the row overlaps stays readable.
// The rows must be in order.
func fitToTokens(text []byte, spans []span) {
	var last span
	for i := range spans {
		row := &spans[i]
		if row.cause != piece {
			continue
		}
		// Many rows may lie in one very long token, which is walked only once.
		if row.start < last.end {
			row.start = last.start
		} else {
			row.start = afterEscape(text, walker{text, -1}.edge(row.start), row.start)
		}
		if row.end <= last.end {
			row.end = last.end
		} else {
			row.end = walker{text, 1}.edge(row.end)
		}
		row.end = max(row.end, row.start+1)
		last = *row
	}
}

// walker goes through a text from an edge of a row: forward from its end, or back from its start.
type walker struct {
	text []byte
	way  int
}

// next returns the byte that lies beyond an offset, or 0 at the end of the text.
func (w walker) next(at int) byte {
	if w.way < 0 {
		at--
	}
	if at < 0 || at >= len(w.text) {
		return 0
	}
	return w.text[at]
}

func (w walker) pastRun(at int) int {
	for isAlphanumeric(w.next(at)) {
		at += w.way
	}
	return at
}

func (w walker) isWord(from, to int) bool { return isWord(string(w.text[min(from, to):max(from, to)])) }

// edge returns where the token ends that a row of pieces ends in.
func (w walker) edge(rowEdge int) int {
	back, at := walker{w.text, -w.way}, rowEdge
	// First it goes back over the words and punctuation that were learned as a margin.
	for (rowEdge-at)*w.way <= margin {
		if c := back.next(at); c != 0 && !mayBound(c) {
			at -= w.way
		} else if inner := back.pastRun(at); inner != at && (rowEdge-inner)*w.way <= margin && w.isWord(inner, w.pastRun(at)) {
			at = inner
		} else {
			break
		}
	}
	if isAlphanumeric(back.next(at)) {
		at = w.pastRun(at)
	}
	// These characters may stand inside a token, but one with a word beyond it ends the token.
	for strings.IndexByte("-_+/.", w.next(at)) >= 0 {
		beyond := w.pastRun(at + w.way)
		if beyond == at+w.way || w.isWord(at+w.way, beyond) {
			break
		}
		at = beyond
	}
	return at
}

// afterEscape moves the start of a token past the n of \n and the 20 of %20, but not past limit.
func afterEscape(text []byte, start, limit int) int {
	for _, e := range escapings {
		if start > 0 && start < limit && text[start-1] == e.starts[0] {
			_, width := e.step(nil, text[start-1:])
			return min(start-1+width, limit)
		}
	}
	return start
}
