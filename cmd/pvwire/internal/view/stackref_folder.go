package view

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/refs"
)

// FolderOverview is what people are told of a whole folder. It keeps no values, and little of a
// reference that is up to date.
type FolderOverview struct {
	entries []entry
	summary refs.Summary
}

// NewFolderOverview reads the references that a query picks.
func NewFolderOverview(p *render.Printer, folder *refs.Folder, q refs.Query) *FolderOverview {
	o := new(FolderOverview)
	for r := range folder.Reports(q) {
		e := entry{consumer: r.Consumer, producer: strings.Clone(r.Producer), verdicts: r.Verdicts()}
		e.rows, e.moreRows = changeRows(p, r, refs.Stale, refs.Removed)
		e.explain(r)
		o.entries = append(o.entries, e)
	}
	o.summary = folder.Summary()
	return o
}

// entry is one reference.
type entry struct {
	consumer, producer string
	verdicts           []refs.Verdict
	rows               []render.Row
	moreRows           int
	// lines are pairs of a label and a text.
	lines [][2]string
	// sealed lists the outputs whose secrets could not be compared.
	sealed string
}

func (e entry) hasFault() bool { return slices.ContainsFunc(e.verdicts, refs.Verdict.IsFault) }

func (e *entry) add(label, text string) {
	e.lines = append(e.lines, [2]string{label, strings.Clone(text)})
}

func (e *entry) explain(r refs.Report) {
	if r.WhyNotCompared != "" {
		e.add("Cause", r.WhyNotCompared)
	}
	switch {
	case r.Standings[refs.Removed]:
		e.add("Cure", "if the consumer uses an output that was removed, "+removedCure+"; then "+updateCure)
	case r.Standings[refs.Stale]:
		e.add("Cure", updateCure)
	}
	e.explainErrors(r)
	if !r.Known {
		e.add("Cause", "the consumer's state does not have the reference's outputs")
	}
	if r.Standings[refs.NotComparable] {
		e.sealed = strings.Clone(render.List(namesOf(r, refs.NotComparable)))
	}
}

// explainErrors gives one cause and cure for all the places that share them.
func (e *entry) explainErrors(r refs.Report) {
	paths := map[[2]string][]string{}
	errs := slices.DeleteFunc(slices.Clone(r.Findings), func(f check.Finding) bool { return f.Severity != lint.Error })
	for _, f := range errs {
		paths[[2]string{f.Message, f.Fix}] = append(paths[[2]string{f.Message, f.Fix}], f.Path.String())
	}
	if r.Standings[refs.Elided] && !slices.ContainsFunc(errs, func(f check.Finding) bool { return f.Rule == lint.ElidedSecret }) {
		e.add("Elided", render.List(namesOf(r, refs.Elided)))
		e.add("Cure", elidedCure)
	}
	for _, f := range errs {
		if at := paths[[2]string{f.Message, f.Fix}]; at != nil {
			e.add("Error", string(f.Rule)+" at "+render.List(at))
			e.add("Cause", f.Message)
			e.add("Cure", forUsers(f).Fix)
			delete(paths, [2]string{f.Message, f.Fix})
		}
	}
}
