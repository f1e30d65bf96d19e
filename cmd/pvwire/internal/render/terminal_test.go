package render_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

func TestColourIsForTerminalsOnly(t *testing.T) {
	assert.Equal(t, "a", render.TerminalOf(&bytes.Buffer{}).Paint(render.Red, "a"))
	assert.Equal(t, "\x1b[32ma\x1b[0m", render.Terminal{Colour: true}.Paint(render.Green, "a"))
}

func TestColumnsAlignWhateverTheyHold(t *testing.T) {
	green := render.Terminal{Colour: true}.Paint(render.Green, "a")
	var printed bytes.Buffer
	output := render.NewOutput(&printed)
	table := output.Printer().Table("")
	table.Add("世界", "1")
	table.Add(green, "2")
	table.End()
	require.NoError(t, output.Flush())
	assert.Equal(t, "世界  1\n"+green+"     2\n", printed.String())
}

func TestParagraphsWrapClearOfTheirLabel(t *testing.T) {
	assert.Equal(t, "Cure  one two three four\n      five\n", render.Terminal{Columns: 26}.Paragraph("Cure  ", "one two three four five"))
}
