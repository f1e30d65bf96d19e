package changes

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
	_ "github.com/pvwire/pvwire/internal/test/wiretest" // Fixes rapid's seed.
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// drawPair returns a value, and the same with one part replaced.
func drawPair(t *rapid.T) (before, after codec.Value) {
	before, part := fuzz.Value().Draw(t, "before"), fuzz.Value().Draw(t, "part")
	var paths []codec.Path
	for path := range before.Walk() {
		paths = append(paths, path)
	}
	after, err := before.Set(rapid.SampledFrom(paths).Draw(t, "path"), part)
	require.NoError(t, err)
	return before, after
}

func drawChanges(t *rapid.T, view View, before, after codec.Value) []Change {
	m, err := (&secrets.Finder{ShowSecrets: rapid.Bool().Draw(t, "show secrets")}).Masker()
	require.NoError(t, err)
	return slices.Collect(view.Between(m, Mask(m, before), Mask(m, after)))
}

func TestPeopleSeeAChangeExactlyWhenScriptsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawPair(t)
		all := drawChanges(t, View{}, before, after)
		require.Equal(t, len(Values(before, after)) > 0, slices.ContainsFunc(all, func(c Change) bool { return c.What != 0 }))
		require.Equal(t, Differ(before, after), len(all) > 0)
	})
}

func TestTheLiteralViewIsThatOfCodecDiff(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := drawPair(t)
		var want, got []string
		for _, c := range Values(before, after) {
			if strings.Contains(c.Path.String(), sig.Key) {
				t.Skip("a key that holds the signature is masked, with all that stands under it")
			}
			want = append(want, c.Path.String()+" "+c.What.String())
		}
		for _, c := range drawChanges(t, View{Literal: true}, before, after) {
			if !c.Nesting {
				got = append(got, c.Path.String()+" "+c.What.String())
			}
		}
		require.Equal(t, want, got)
	})
}
