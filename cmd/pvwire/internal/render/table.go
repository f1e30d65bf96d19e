package render

import "strings"

// Table prints rows in aligned columns. A very long table is aligned in stretches, so that
// it need not be held whole.
type Table struct {
	printer *Printer
	indent  string
	rows    []Row
	widths  []int
	size    int
}

// Row is one entry of a table. All its text is already masked and [Safe].
type Row struct {
	Cells []string
	// Tail follows the cells. Where a terminal is too narrow for that, it goes below them,
	// and if need be each of its pieces gets a line.
	Tail []string
	// Below are more lines, which are indented under the cells.
	Below []string
}

const (
	// widestAligned is the widest cell that moves the column after it.
	widestAligned = 48
	tableStretch  = 4 << 20
	belowIndent   = "    "
)

// Table starts a table.
func (p *Printer) Table(indent string) *Table { return &Table{printer: p, indent: indent} }

// Add adds a row of cells that are already masked and [Safe].
func (t *Table) Add(cells ...string) { t.AddRow(Row{Cells: cells}) }

// AddRow adds a row that has more than cells.
func (t *Table) AddRow(row Row) {
	for i, cell := range row.Cells {
		if i == len(t.widths) {
			t.widths = append(t.widths, 0)
		}
		if width := Width(cell); width <= widestAligned {
			t.widths[i] = max(t.widths[i], width)
		}
	}
	for _, texts := range [][]string{row.Cells, row.Tail, row.Below} {
		for _, text := range texts {
			t.size += len(text) + 1
		}
	}
	if t.rows = append(t.rows, row); t.size > tableStretch {
		t.End()
	}
}

// End prints the rows that are waiting.
func (t *Table) End() {
	for _, row := range t.rows {
		t.print(row)
	}
	t.rows, t.size = nil, 0
}

func (t *Table) print(row Row) {
	cells := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		cells[i] = Pad(cell, t.widths[i])
	}
	line, tail, below := t.indent+strings.Join(cells, "  "), strings.Join(row.Tail, " "), row.Below
	switch {
	case tail == "":
	case t.fits(line + "  " + tail):
		line += "  " + tail
	case t.fits(t.indent + belowIndent + tail):
		below = append([]string{tail}, below...)
	default:
		below = append(append([]string{}, row.Tail...), below...)
	}
	if line = strings.TrimRight(line, " "); !t.fits(line) {
		line = strings.TrimRight(t.indent+strings.Join(row.Cells, "  "), " ")
	}
	t.printer.Printf("%s\n", line)
	for _, text := range below {
		t.printer.Printf("%s", t.printer.Paragraph(t.indent+belowIndent, text))
	}
}

func (t *Table) fits(line string) bool {
	return t.printer.Columns == 0 || Width(line) <= t.printer.Columns
}
