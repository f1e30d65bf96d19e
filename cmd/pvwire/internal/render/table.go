package render

import "strings"

// Table prints rows in aligned columns. A very long table is aligned in stretches, so that
// it need not be held whole.
type Table struct {
	printer *Printer
	indent  string
	rows    [][]string
	widths  []int
	size    int
}

const (
	// widestAligned is the widest cell that moves the column after it.
	widestAligned = 48
	tableStretch  = 4 << 20
)

// Table starts a table.
func (p *Printer) Table(indent string) *Table { return &Table{printer: p, indent: indent} }

// Add adds a row of cells that are already masked and [Safe].
func (t *Table) Add(cells ...string) {
	for i, cell := range cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		if width := Width(cell); width <= widestAligned {
			t.widths[i] = max(t.widths[i], width)
		}
		t.size += len(cell) + 1
	}
	if t.rows = append(t.rows, cells); t.size > tableStretch {
		t.End()
	}
}

// End prints the rows that are waiting.
func (t *Table) End() {
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Pad(cell, t.widths[i])
		}
		t.printer.Printf("%s\n", strings.TrimRight(t.indent+strings.Join(cells, "  "), " "))
	}
	t.rows, t.size = nil, 0
}
