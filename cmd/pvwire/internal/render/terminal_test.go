package render_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

func TestColourIsForTerminalsOnly(t *testing.T) {
	assert.Equal(t, "a", render.TerminalOf(&bytes.Buffer{}).Paint(render.Red, "a"))
	assert.Equal(t, "\x1b[32ma\x1b[0m", render.Terminal{Colour: true}.Paint(render.Green, "a"))
}

func TestColumnsAlignWhateverTheyHold(t *testing.T) {
	green := render.Terminal{Colour: true}.Paint(render.Green, "a")
	assert.Equal(t, "世界  1\n"+green+"     2\n", render.Table("", [][]string{{"世界", "1"}, {green, "2"}}))
}

func TestParagraphsWrapClearOfTheirLabel(t *testing.T) {
	assert.Equal(t, "Cure  one two three four\n      five\n", render.Terminal{Columns: 26}.Paragraph("Cure  ", "one two three four five"))
}
