package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARowGivesWayToANarrowTerminal(t *testing.T) {
	var text strings.Builder
	output := NewOutput(&text)
	output.terminal.Columns = 30
	table := output.Printer().Table("")
	table.AddRow(Row{Cells: []string{"a-rather-long-name"}, Tail: []string{"1", "> 2"}})
	table.AddRow(Row{Cells: []string{"a"}, Tail: []string{"one thing", "> another"}})
	table.AddRow(Row{Cells: []string{"a-long-name"}, Tail: []string{"one thing", "> another"}})
	table.AddRow(Row{Cells: []string{"b"}, Tail: []string{"one much longer thing", "> another"}, Below: []string{"more"}})
	table.End()
	require.NoError(t, output.Flush())
	assert.Equal(t, `a-rather-long-name  1 > 2
a  one thing > another
a-long-name
    one thing > another
b
    one much longer thing
    > another
    more
`, text.String())
}
