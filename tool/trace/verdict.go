package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// The verdicts of Diff.
const (
	noChanges = "no changes"
	update    = "update"
	replace   = "replace"
	// undecided leaves it to the engine, which compares the old inputs with the new.
	undecided = "left to the engine"
)

// verdict is a provider's answer to Diff. Nothing in it has been masked.
type verdict struct {
	word string
	// blamed has the properties that the provider says have changed, and what it will do
	// about each.
	blamed map[string]string
	// namesReplacements says that "replaces" is not empty, which counts also if word is undecided.
	namesReplacements bool
}

func isDiff(r *form.Record) bool {
	return r.Call.Service == form.Provider && (r.Call.Method == "Diff" || r.Call.Method == "DiffConfig")
}

func verdictOf(r *form.Record) verdict {
	response := r.Message(form.Response)
	v := verdict{word: undecided, blamed: map[string]string{}}
	detailed := response.Field("detailedDiff")
	covered := map[string]bool{}
	for i, entry := range detailed.Children() {
		// JSON leaves out the first kind, which is ADD.
		kind := cmp.Or(entry.Field("kind").Text(), "ADD")
		v.blamed[strings.Clone(detailed.Key(i))] = strings.ToLower(strings.ReplaceAll(kind, "_", ", "))
		if steps := pathOf(detailed.Key(i)).Steps(); len(steps) > 0 {
			covered[steps[0].Key] = true
		}
	}
	for _, list := range [][2]string{{"diffs", update}, {"replaces", replace}} {
		for _, name := range response.Field(list[0]).Children() {
			if !covered[name.Text()] {
				v.blamed[strings.Clone(name.Text())] = list[1]
			}
		}
	}
	v.namesReplacements = response.Field("replaces").Len() > 0
	replaces := v.namesReplacements
	for _, kind := range v.blamed {
		replaces = replaces || strings.HasSuffix(kind, replace)
	}
	switch changes := response.Field("changes").Text(); {
	case changes == "DIFF_NONE":
		v.word = noChanges
	case changes != "DIFF_SOME":
	case replaces:
		v.word = replace
	default:
		v.word = update
	}
	return v
}

func (v verdict) properties() []string { return slices.Sorted(maps.Keys(v.blamed)) }

// pathOf reads a provider's name for a property, which is a path or else one key.
func pathOf(property string) codec.Path {
	path, err := codec.ParsePath(property)
	if err != nil {
		return codec.Path{}.Key(property)
	}
	return path
}

func pathsOf(properties []string) (paths []codec.Path) {
	for _, property := range properties {
		paths = append(paths, pathOf(property))
	}
	return paths
}
