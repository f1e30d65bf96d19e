package reference

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/fuzz"
)

// pathTexts are chains of well-formed steps, with a stray piece now and then.
var pathTexts = func() *rapid.Generator[string] {
	steps := rapid.SampledFrom([]string{
		".b", ".c_1", ".*", "[0]", "[12]", "[007]", "[*]", `["*"]`, `[""]`, `["a.b"]`, `["q\"r"]`, `["\n"]`, `["\u00e9"]`, `["é"]`, `["s\\t"]`, `["]"]`,
	})
	strays := rapid.SampledFrom([]string{".", "[", "]", `"`, `\`, "*", "-", "0", "é", " ", "[-1]", "[+1]", "['a']", `["\q"]`, `["s\\"]`})
	return rapid.Custom(func(t *rapid.T) string {
		pieces := rapid.SliceOfN(steps, 0, 4).Draw(t, "steps")
		if rapid.IntRange(0, 2).Draw(t, "spoiled") == 1 {
			pieces = slices.Insert(pieces, rapid.IntRange(0, len(pieces)).Draw(t, "at"), strays.Draw(t, "stray"))
		}
		return rapid.SampledFrom([]string{"a", "", "*"}).Draw(t, "start") + strings.Join(pieces, "")
	})
}()

func legacySteps(path resource.PropertyPath) []codec.Step {
	steps := []codec.Step{}
	for _, element := range path {
		switch key, isKey := element.(string); {
		case !isKey:
			steps = append(steps, codec.Step{Kind: codec.StepIndex, Index: element.(int)})
		case key == "*":
			steps = append(steps, codec.Step{Kind: codec.StepWildcard})
		default:
			steps = append(steps, codec.Step{Key: key})
		}
	}
	return steps
}

func globSteps(glob property.Glob) []codec.Step {
	steps := []codec.Step{}
	for segment := range glob.Segments {
		switch segment := segment.(type) {
		case property.KeySegment:
			steps = append(steps, codec.Step{Key: segment.Key()})
		case property.IndexSegment:
			steps = append(steps, codec.Step{Kind: codec.StepIndex, Index: segment.Index()})
		default:
			steps = append(steps, codec.Step{Kind: codec.StepWildcard})
		}
	}
	return steps
}

func TestParseLegacyPath(t *testing.T) {
	checkMostly(t, func(t *rapid.T) bool {
		text := strings.TrimLeft(pathTexts.Draw(t, "text"), ".") // A leading dot is a deliberate difference.
		theirs, theirErr := resource.ParsePropertyPath(text)
		ours, ourErr := codec.ParseLegacyPath(text)
		if !bothSucceed(t, theirErr, ourErr) {
			return false
		}
		require.Equal(t, legacySteps(theirs), ours.Steps())
		return true
	})
}

// ParsePath reads both dialects, so it may accept what only the older one does.
func TestParsePath(t *testing.T) {
	checkMostly(t, func(t *rapid.T) bool {
		text := pathTexts.Draw(t, "text")
		var glob property.Glob
		if glob.UnmarshalText([]byte(text)) != nil {
			return false
		}
		ours, err := codec.ParsePath(text)
		require.NoError(t, err)
		require.Equal(t, globSteps(glob), ours.Steps())

		var path property.Path
		if path.UnmarshalText([]byte(text)) == nil {
			require.Equal(t, globSteps(path.AsGlob()), ours.Steps())
		}
		return true
	})
}

func TestPrintPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ours := fuzz.Path().Filter(func(p codec.Path) bool { return p.Len() > 0 }).Draw(t, "path")
		var glob property.Glob
		for _, step := range ours.Steps() {
			switch step.Kind {
			case codec.StepKey:
				glob = glob.AppendKey(step.Key)
			case codec.StepIndex:
				glob = glob.AppendIndex(step.Index)
			default:
				glob = glob.AppendSplat()
			}
		}
		text, err := glob.MarshalText()
		require.NoError(t, err)
		require.Equal(t, string(text), ours.String())
	})
}

func TestWeReadPrintedLegacyPaths(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var theirs resource.PropertyPath
		for _, step := range fuzz.Path().Draw(t, "path").Steps() {
			switch {
			case step.Kind == codec.StepIndex:
				theirs = append(theirs, step.Index)
			case step.Kind == codec.StepWildcard:
				theirs = append(theirs, "*")
			case step.Key != "" && !strings.HasSuffix(step.Key, `\`): // Pulumi cannot print the others.
				theirs = append(theirs, step.Key)
			}
		}
		ours, err := codec.ParseLegacyPath(theirs.String())
		require.NoError(t, err)
		require.Equal(t, legacySteps(theirs), ours.Steps())
	})
}
