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
	// anyUnheld says that an output has changed which no input was found to hold.
	anyUnheld bool
}

// NewFolderOverview reads the references that a query picks.
func NewFolderOverview(p *render.Printer, folder *refs.Folder, q refs.Query) *FolderOverview {
	o := new(FolderOverview)
	for r := range folder.Reports(q) {
		e := entry{consumer: r.Consumer, producer: strings.Clone(r.Producer), verdicts: r.Verdicts, isFaulty: r.Faulty}
		changed := usedFirst(r, refs.Stale, refs.Removed, refs.MayChange)
		e.rows, e.moreRows = changeRows(p, changed)
		if len(changed) > 0 {
			e.isUsed = len(changed[0].UsedBy) > 0
			e.add("Untraced", untracedLine(p, r, changed))
			o.anyUnheld = o.anyUnheld || len(changed[len(changed)-1].UsedBy) == 0
		}
		e.explain(r)
		o.entries = append(o.entries, e)
	}
	o.summary = folder.Summary()
	return o
}

// entry is one reference.
type entry struct {
	consumer, producer string
	verdicts           []string
	// isUsed says that an input holds an output that has changed.
	isFaulty, isUsed bool
	rows             []render.Row
	moreRows         int
	// lines are pairs of a label and a text.
	lines [][2]string
	// sealed lists the outputs whose secrets could not be compared.
	sealed string
}

func (e entry) isCurrent() bool { return e.verdicts[0] == "up to date" }

func (e *entry) add(label, text string) {
	if text != "" {
		e.lines = append(e.lines, [2]string{label, strings.Clone(text)})
	}
}

func (e *entry) explain(r refs.Report) {
	if r.WhyNotCompared != "" {
		e.add("Cause", r.WhyNotCompared)
	}
	switch {
	case r.Supposed && r.Standings[refs.Removed]:
		e.add("Cure", "keep exporting each output until the consumer has stopped reading it")
	case r.Supposed && r.Standings[refs.Stale]:
		e.add("Cure", "after this change, preview the consumer before you update it")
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
