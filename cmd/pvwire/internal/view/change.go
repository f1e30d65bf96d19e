// Package view prints the results of the tool packages: as text for people, and as JSON or
// SARIF for scripts. Those results are already masked.
package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/compare"
)

// changeRow returns a change as a row of a table. prefix goes before its path.
func changeRow(p *render.Printer, prefix string, c compare.Change) render.Row {
	sign, style := "~", render.Yellow
	switch c.What {
	case codec.Added:
		sign, style = "+", render.Green
	case codec.Removed:
		sign, style = "-", render.Red
	case codec.NotComparable:
		sign, style = "?", render.Faint
	}
	words := strings.Join(c.Words, ", ")
	if c.Incidental {
		style, words = render.Faint, words+" (incidental)"
	}
	row := render.Row{Cells: []string{p.Paint(style, sign) + " " + placeOf(prefix, c), p.Paint(style, words)}}
	switch {
	case c.Old == nil && c.New == nil, c.Reordered:
	case c.Old == nil || c.New == nil:
		row.Tail = []string{p.Line(*cmp.Or(c.Old, c.New))}
	case c.What&codec.DataChanged != 0 && !c.Respelled:
		row.Tail, row.Below = contrast(p, *c.Old, *c.New)
	case c.What&codec.SecrecyChanged != 0:
		row.Tail = []string{c.OldShape, "→ " + c.NewShape}
	case c.What&codec.DependenciesChanged != 0:
		row.Tail = []string{dependencies(*c.Old), "→ " + dependencies(*c.New)}
	}
	if c.Nesting {
		row.Below = append(row.Below, c.OldShape+" → "+c.NewShape, p.Paint(render.Faint, "a Node program gets each inner secret as a raw envelope"))
	}
	return row
}

func placeOf(prefix string, c compare.Change) string {
	if c.InJSON.Len() > 0 {
		return strings.TrimSpace(prefix + c.Path.String() + " » " + c.InJSON.String())
	}
	return cmp.Or(prefix+c.Path.String(), "(all of it)")
}

func contrast(p *render.Printer, before, after codec.Value) (tail, below []string) {
	a, aIsText := before.AsString()
	b, bIsText := after.AsString()
	if aIsText && bIsText && (hasLines(a) || hasLines(b)) {
		return nil, changedLines(p, a, b)
	}
	a, b = p.Contrast(before, after)
	return []string{a, "→ " + b}, nil
}

func hasLines(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

func dependencies(v codec.Value) string {
	var names []string
	for _, urn := range v.AllDependencies() {
		names = append(names, render.Safe(cmp.Or(urn.Name(), string(urn))))
	}
	return cmp.Or(render.List(names), "none")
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
