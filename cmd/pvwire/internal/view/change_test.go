package view

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	_ "github.com/pvwire/pvwire/internal/test/wiretest" // Fixes rapid's seed.
	"github.com/pvwire/pvwire/tool/compare"
)

func TestTwoTextsNeverLookEqual(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", "a", "é", "è", "\r", "\n", " ", "\xff", strings.Repeat("x", 100), strings.Repeat("世", 30)})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		start, end, old := text.Draw(t, "start"), text.Draw(t, "end"), text.Draw(t, "old")
		a, b := codec.String(start+old+end), codec.String(start+text.Filter(func(s string) bool { return s != old }).Draw(t, "new")+end)
		row := changeRow(render.NewOutput(io.Discard).Printer(), "", compare.Change{What: codec.DataChanged, Old: &a, New: &b})
		if row.Tail != nil {
			require.NotEqual(t, "→ "+row.Tail[0], row.Tail[1])
		} else {
			require.NotEmpty(t, row.Below)
		}
	})
}
