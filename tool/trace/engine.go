package trace

import (
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Decision is what the engine will make of a provider's verdict. The log does not show the
// engine's flags, such as --replace, or that a failed update is to be repeated.
type Decision struct {
	// Verdict is "no changes", "update" or "replace".
	Verdict string `json:"verdict"`
	// Properties are the inputs that cause it.
	Properties []string `json:"properties,omitempty"`
}

// forecast is what a Decision is made from, but for replaceOnChanges, which a log has later.
// Nothing in it has been masked.
type forecast struct {
	verdict
	// changed has the paths that the provider or the engine finds changed.
	changed []codec.Path
	// isChanged has the first key of each path that the engine finds changed.
	isChanged map[string]bool
	// isBlind says that the engine compares values that the log lacks. holdsMask says that it
	// does so if the log is a redacted copy.
	isBlind, holdsMask bool
	// isUnnamed says that the engine knows of no property that changed, so no option applies.
	isUnnamed bool
}

func forecastOf(r *form.Record, v verdict) forecast {
	f := forecast{verdict: v}
	if v.word != undecided {
		f.changed = pathsOf(v.properties())
		return f
	}
	before, ignored := form.OldInputs, patternsAt(r, "ignoreChanges")
	// The engine compares a provider's new settings with those that it stored.
	if f.isUnnamed = r.Call.Method == "DiffConfig"; f.isUnnamed {
		before, ignored = form.OldOutputs, nil
	}
	old, hasOld := r.Bag(form.Request, before)
	news, hasNews := r.Bag(form.Request, form.Inputs)
	// Only DiffConfig may be unimplemented. Older engines send no old inputs.
	f.isBlind = !hasOld || !hasNews || len(r.Call.Errors) > 0 && !f.isUnnamed
	f.holdsMask, f.isChanged = holdsMaskText(inspect.Reveal(news)), map[string]bool{}
	eachInputChange(inspect.Reveal(old), inspect.Reveal(news), codec.Path{}, func(c inputChange) {
		if !slices.ContainsFunc(ignored, c.isIgnoredBy) {
			f.changed = append(f.changed, c.path)
			if steps := c.path.Steps(); len(steps) > 0 {
				f.isChanged[steps[0].Key] = true
			}
		}
	})
	return f
}

func holdsMaskText(n inspect.Node) bool {
	for i := range n.Len() {
		if holdsMaskText(n.Child(i)) {
			return true
		}
	}
	return strings.Contains(n.Text(), secret.Mask)
}

// decision returns nil if the engine will do as the provider said, or if the log cannot tell.
func (f forecast) decision(m secrets.Masker, replaceOnChanges []pattern, isRedacted bool) *Decision {
	isForced := !f.isUnnamed && slices.ContainsFunc(f.changed, func(path codec.Path) bool {
		return slices.ContainsFunc(replaceOnChanges, func(p pattern) bool { return p.covers(path) })
	})
	d := &Decision{Verdict: update, Properties: topProperties(m, f.changed)}
	switch {
	case f.word == update && isForced:
		d.Verdict = replace
	case f.word != undecided, f.isBlind, f.changed == nil && f.holdsMask && isRedacted:
		return nil
	case f.changed == nil:
		d.Verdict = noChanges
	case isForced || f.namesReplacements:
		d.Verdict = replace
	}
	return d
}

// topProperties cuts each path after its first key, since the rest may lie inside a secret.
func topProperties(m secrets.Masker, paths []codec.Path) (properties []string) {
	for _, path := range paths {
		steps := path.Steps()
		if !m.ShowSecrets {
			steps = steps[:min(len(steps), 1)]
		}
		properties = append(properties, m.Path(codec.PathOf(steps...)).String())
	}
	return slices.Compact(properties)
}

// inputChange is a change as the engine sees it.
type inputChange struct {
	path codec.Path
	// changesLength says that an item was added to a list, or removed.
	changesLength bool
}

// isIgnoredBy follows the engine, which can ignore a whole list, but not that one item came or went.
func (c inputChange) isIgnoredBy(p pattern) bool {
	return p.covers(c.path) && (!c.changesLength || p.path.Len() < c.path.Len())
}

// eachInputChange compares two revealed values as the engine does. Secrecy and dependencies do
// not count, a null is the same as a missing key, and an asset is its hash.
func eachInputChange(a, b inspect.Node, path codec.Path, f func(inputChange)) {
	a, b = a.Data(), b.Data()
	switch tag := a.Tag(); {
	case tag == inspect.List && b.Tag() == tag:
		for i := range max(a.Len(), b.Len()) {
			if i < min(a.Len(), b.Len()) {
				eachInputChange(a.Child(i), b.Child(i), path.Index(i), f)
			} else {
				f(inputChange{path.Index(i), true})
			}
		}
	case tag == inspect.Map && b.Tag() == tag:
		keys := map[string]bool{}
		for _, n := range []inspect.Node{a, b} {
			for i := range n.Len() {
				keys[strings.Clone(n.Key(i))] = true
			}
		}
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			eachInputChange(a.Field(key), b.Field(key), path.Key(key), f)
		}
	case !sameLeaf(a, b):
		f(inputChange{path: path})
	}
}

func sameLeaf(a, b inspect.Node) bool {
	same := func(key string) bool { return a.Field(key).Data().Value().Equal(b.Field(key).Data().Value()) }
	switch tag := a.Tag(); {
	case tag != b.Tag():
	case tag == inspect.Ref:
		return same("urn") && same("id")
	case (tag == inspect.Asset || tag == inspect.Archive) && a.Field("hash").Text() != "":
		return same("hash")
	}
	return a.Value().Equal(b.Value())
}
