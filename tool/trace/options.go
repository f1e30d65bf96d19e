package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// pattern is an entry of ignoreChanges or replaceOnChanges.
type pattern struct {
	text string
	// path is empty if the text is no path. The engine then skips the entry.
	path codec.Path
}

func (p pattern) covers(path codec.Path) bool { return p.path.Len() > 0 && p.path.Covers(path) }

// patternsAt returns the entries of an option in a call's request.
func patternsAt(r *form.Record, option string) (all []pattern) {
	for _, entry := range r.Message(form.Request).Field(option).Children() {
		p := pattern{text: strings.Clone(entry.Text())}
		if path, err := codec.ParseLegacyPath(p.text); err == nil {
			p.path = path
		}
		all = append(all, p)
	}
	return all
}

// ignoredBy returns the entries of a Diff's ignoreChanges that cover a path which the provider
// reported. If the provider named a whole list or map, they must cover all that differs in it.
func ignoredBy(r *form.Record, path codec.Path) (entries []string) {
	ignored := patternsAt(r, "ignoreChanges")
	if i := slices.IndexFunc(ignored, func(p pattern) bool { return p.covers(path) }); i >= 0 {
		return []string{ignored[i].text}
	}
	if ignored == nil {
		return nil
	}
	coversAll := true
	eachInputChange(partAt(r, form.OldOutputs, path), partAt(r, form.Inputs, path), path, func(c inputChange) {
		if i := slices.IndexFunc(ignored, c.isIgnoredBy); i < 0 {
			coversAll = false
		} else if !slices.Contains(entries, ignored[i].text) {
			entries = append(entries, ignored[i].text)
		}
	})
	if !coversAll {
		return nil
	}
	return entries
}

func partAt(r *form.Record, role form.Role, path codec.Path) inspect.Node {
	bag, _ := r.Bag(form.Request, role)
	part, _ := bag.Get(path) // What is absent is null.
	return inspect.Reveal(part)
}

// unheeded returns a sentence for each entry of a Diff's ignoreChanges that the provider did not follow.
func unheeded(r *form.Record, v verdict) (notes []string) {
	if v.word != update && v.word != replace || r.Message(form.Request).Field("ignoreChanges").Len() == 0 {
		return nil
	}
	for _, property := range v.properties() {
		for _, entry := range ignoredBy(r, pathOf(property)) {
			if note := "ignoreChanges has " + entry + ", and the provider reported it all the same"; !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// unmatched returns a sentence for each entry of a Diff's ignoreChanges that leads to no value.
func unmatched(r *form.Record) (notes []string) {
	for _, p := range patternsAt(r, "ignoreChanges") {
		if p.path.Len() == 0 || !anyHas([]*form.Record{r}, p.path) {
			notes = append(notes, fmt.Sprintf("ignoreChanges has %s, which matches nothing and is probably misspelt", p.text))
		}
	}
	return notes
}
