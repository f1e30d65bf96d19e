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
	// Tail follows the cells. Where a terminal is too narrow for that, the row gives up
	// its alignment; if that is not enough, the tail goes below, with a line for each piece.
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
		if width := cellWidth(cell); width <= widestAligned {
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
		cells[i] = cell + strings.Repeat(" ", max(t.widths[i]-cellWidth(cell), 0))
	}
	line, tail, below := t.indent+strings.Join(cells, "  "), strings.TrimSpace(strings.Join(row.Tail, " ")), row.Below
	unaligned := strings.TrimRight(t.indent+strings.Join(row.Cells, "  "), " ")
	switch {
	case tail == "":
	case t.fits(line + "  " + tail):
		line += "  " + tail
	case t.fits(unaligned + "  " + tail):
		line = unaligned + "  " + tail
	case t.fits(t.indent + belowIndent + tail):
		below = append([]string{tail}, below...)
	default:
		below = append(append([]string{}, row.Tail...), below...)
	}
	if line = strings.TrimRight(line, " "); !t.fits(line) {
		line = unaligned
	}
	t.printer.Printf("%s\n", line)
	for _, text := range below {
		t.printer.Printf("%s", t.printer.Paragraph(t.indent+belowIndent, text))
	}
}

// cellWidth does not measure a cell that is far too long to be aligned.
func cellWidth(cell string) int {
	const longestMeasured = 1 << 10
	if len(cell) > longestMeasured {
		return len(cell)
	}
	return Width(cell)
}

func (t *Table) fits(line string) bool {
	return t.printer.Columns == 0 || Width(line) <= t.printer.Columns
}
