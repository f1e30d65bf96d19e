package compare_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	_ "github.com/pvwire/pvwire/internal/test/wiretest" // Fixes rapid's seed.
)

func details(showSecrets bool, before, after codec.Value) (*render.Printer, []compare.Detail) {
	output := render.NewOutput(io.Discard)
	output.ShowSecrets = showSecrets
	p := output.Printer(&secrets.Known{})
	return p, slices.Collect(compare.Details(p, compare.Mask(p, before), compare.Mask(p, after), codec.Path{}))
}

func TestPeopleSeeAChangeExactlyWhenScriptsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, part := fuzz.Value().Draw(t, "before"), fuzz.Value().Draw(t, "part")
		var paths []codec.Path
		for path := range before.Walk() {
			paths = append(paths, path)
		}
		after, err := before.Set(rapid.SampledFrom(paths).Draw(t, "path"), part)
		require.NoError(t, err)
		_, all := details(rapid.Bool().Draw(t, "show secrets"), before, after)
		require.Equal(t, len(compare.Values(before, after)) > 0, slices.ContainsFunc(all, func(d compare.Detail) bool { return d.What != 0 }))
	})
}

func TestTwoTextsNeverLookEqual(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", "a", "é", "è", "\r", "\n", " ", "\xff", strings.Repeat("x", 100), strings.Repeat("世", 30)})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 4), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		start, end := text.Draw(t, "start"), text.Draw(t, "end")
		a, b := start+text.Draw(t, "old")+end, start+text.Draw(t, "new")+end
		p, all := details(false, codec.String(a), codec.String(b))
		if a == b {
			require.Empty(t, all)
			return
		}
		require.Len(t, all, 1)
		if row := all[0].Row(p, nil); row.Tail != nil {
			require.NotEqual(t, "→ "+row.Tail[0], row.Tail[1])
		} else {
			require.NotEmpty(t, row.Below)
		}
	})
}
