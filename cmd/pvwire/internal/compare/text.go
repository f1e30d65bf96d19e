package compare

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// printableTexts returns two strings as they may be printed. ok is false for other values,
// and if the strings differ in or around a secret: the text that stands in its place on the
// other side is likely an older or newer secret.
func printableTexts(a, b Masked) (before, after string, ok bool) {
	before, isOld := a.Shown().AsString()
	after, isNew := b.Shown().AsString()
	if !isOld || !isNew || !a.hasCopy() && !b.hasCopy() {
		return before, after, isOld && isNew
	}
	if a.raw.Data().Text() == "" || b.raw.Data().Text() == "" {
		return "", "", false
	}
	return before, after, differingParts(before, after) == differingParts(a.raw.Data().Text(), b.raw.Data().Text())
}

func differingParts(a, b string) [2]string {
	prefix, suffix := render.CommonEnds(a, b)
	return [2]string{a[prefix : len(a)-suffix], b[prefix : len(b)-suffix]}
}

// compareJSON reports the changes between two strings that hold JSON, if both do.
func (w *walker) compareJSON(at place, a, b Masked) {
	before, after, ok := printableTexts(a, b)
	if !ok || at.inText {
		return
	}
	x, isOld := decodeJSON(before)
	y, isNew := decodeJSON(after)
	switch {
	case !isOld || !isNew:
	case x.Equal(y):
		w.emit(at, Detail{What: codec.DataChanged, Respelled: true, before: a, after: b})
	default:
		// Undoing the escapes may bring another copy of a secret to light.
		w.compare(place{inText: true, text: at.path}, Mask(w.printer, x), Mask(w.printer, y))
	}
}

// decodeJSON takes only a list or a map. It refuses what it cannot read exactly, such as
// a repeated key or a very large integer, so that such text is compared as text.
func decodeJSON(text string) (v codec.Value, ok bool) {
	if start := strings.TrimSpace(text); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") || form.CheckSize([]byte(text)) != nil {
		return v, false
	}
	v, err := pvjson.Decode([]byte(text), pvjson.RPC)
	return v, err == nil && inspect.Of(v).Tag().IsPlainContainer() && !v.ContainsSecret()
}

// mostLines is how many changed lines of one text are shown without --full.
const mostLines = 20

// changedLines returns the lines that differ between two masked texts, with their numbers.
func changedLines(p *render.Printer, before, after string) (rows []string) {
	a, b := strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	digits, left := len(strconv.Itoa(max(len(a), len(b)))), 0
	add := func(style render.Style, sign string, index int, line func() string) {
		if len(rows) >= mostLines && !p.Full {
			left++
		} else {
			rows = append(rows, p.Paint(style, fmt.Sprintf("%s %*d", sign, digits, index+1))+"  "+line())
		}
	}
	for _, edit := range lcs.DiffLines(a, b) {
		gone, come := a[edit.Start:edit.End], b[edit.ReplStart:edit.ReplEnd]
		for i := range max(len(gone), len(come)) {
			// What follows the last line end is empty, and no line.
			if i < len(gone) && gone[i] != "" {
				add(render.Red, "-", edit.Start+i, func() string { return lineAgainst(p, gone[i], come, i) })
			}
			if i < len(come) && come[i] != "" {
				add(render.Green, "+", edit.ReplStart+i, func() string { return lineAgainst(p, come[i], gone, i) })
			}
		}
	}
	if left > 0 {
		rows = append(rows, p.More(left, "line"))
	}
	return rows
}

// lineAgainst quotes the part of a line that differs from the i-th of the others. Its line
// end shows only if that is all that differs.
func lineAgainst(p *render.Printer, line string, others []string, i int) string {
	bare := strings.TrimSuffix(line, "\n")
	if i >= len(others) {
		return p.Line(codec.String(bare))
	}
	other := others[i]
	if bareOther := strings.TrimSuffix(other, "\n"); bareOther != bare {
		line, other = bare, bareOther
	}
	quoted, _ := p.Contrast(codec.String(line), codec.String(other))
	return quoted
}
