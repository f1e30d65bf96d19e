package refs

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/lint"
)

// Overview is what is printed of a whole folder. It keeps no values, and little of a
// reference that is up to date.
type Overview struct {
	folder  *Folder
	entries []entry
}

// entry is one reference. Its texts are masked.
type entry struct {
	consumer, producer string
	verdicts           []verdict
	rows               []render.Row
	moreRows           int
	// lines are pairs of a label and a text.
	lines [][2]string
	// sealed lists the outputs whose secrets could not be compared.
	sealed string
}

// NewOverview returns an Overview that has no references yet.
func NewOverview(folder *Folder) *Overview { return &Overview{folder: folder} }

// Add notes one reference.
func (o *Overview) Add(p *render.Printer, r Report) {
	e := entry{consumer: r.Consumer, producer: strings.Clone(r.producerName), verdicts: r.verdicts()}
	if !p.WantsJSON() {
		e.rows, e.moreRows = r.changeRows(p, stale, removed)
		e.explain(r)
	}
	o.entries = append(o.entries, e)
}

// HasFaults reports whether any reference is stale, broken, elided or without a producer.
func (o *Overview) HasFaults() bool { return slices.ContainsFunc(o.entries, entry.hasFault) }

func (e entry) hasFault() bool { return slices.ContainsFunc(e.verdicts, verdict.isFault) }

func (e *entry) add(label, text string) {
	e.lines = append(e.lines, [2]string{label, strings.Clone(text)})
}

func (e *entry) explain(r Report) {
	if r.whyNotFound != "" {
		e.add("Cause", r.whyNotFound)
	}
	switch {
	case r.comparisons[removed]:
		e.add("Cure", "if the consumer uses an output that was removed, "+removedCure+"; then "+updateCure)
	case r.comparisons[stale]:
		e.add("Cure", updateCure)
	}
	e.explainErrors(r)
	if !r.Known {
		e.add("Cause", "the consumer's state does not have the reference's outputs")
	}
	if r.comparisons[notComparable] {
		e.sealed = strings.Clone(render.List(r.namesOf(notComparable)))
	}
}

// explainErrors gives one cause and cure for all the places that share them.
func (e *entry) explainErrors(r Report) {
	paths := map[[2]string][]string{}
	errs := slices.DeleteFunc(slices.Clone(r.Findings), func(f check.Finding) bool { return f.Severity != lint.Error })
	for _, f := range errs {
		paths[[2]string{f.Message, f.Fix}] = append(paths[[2]string{f.Message, f.Fix}], f.Path)
	}
	if r.comparisons[elided] && !slices.ContainsFunc(errs, func(f check.Finding) bool { return !breaks(f) }) {
		e.add("Elided", render.List(r.namesOf(elided)))
		e.add("Cure", elidedCure)
	}
	for _, f := range errs {
		if at := paths[[2]string{f.Message, f.Fix}]; at != nil {
			e.add("Error", string(f.Rule)+" at "+render.List(at))
			e.add("Cause", f.Message)
			e.add("Cure", f.Fix)
			delete(paths, [2]string{f.Message, f.Fix})
		}
	}
}

// Summary counts the stacks, and the references by their verdicts.
type Summary struct {
	Stacks     int `json:"stacks"`
	Unreadable int `json:"unreadable"`
	References int `json:"references"`
	Stale      int `json:"stale"`
	Broken     int `json:"broken"`
	Elided     int `json:"elided"`
	Absent     int `json:"absent"`
	Ambiguous  int `json:"ambiguous"`
	Unchecked  int `json:"notCompared"`
	Current    int `json:"upToDate"`
}

// Summary returns the counts so far.
func (o *Overview) Summary() Summary {
	s := Summary{
		Unreadable: o.folder.unreadable, References: len(o.entries),
		Stale: o.count(isStale), Broken: o.count(isBroken), Elided: o.count(isElided), Absent: o.count(isOrphan),
		Ambiguous: o.count(isAmbiguous), Unchecked: o.count(isUnchecked), Current: o.count(isCurrent),
	}
	for _, one := range o.folder.stacks {
		if one.file != nil {
			s.Stacks++
		}
	}
	return s
}

func (o *Overview) count(v verdict) (count int) {
	for _, e := range o.entries {
		if slices.Contains(e.verdicts, v) {
			count++
		}
	}
	return count
}
