package refs

import (
	"slices"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// The words for a reference as a whole. One reference may have several.
const (
	isStale     = "stale"
	isBroken    = "broken"
	isElided    = "elided"
	isOrphan    = "without a producer"
	isAmbiguous = "ambiguous"
	mayChange   = "may change"
	isUnchecked = "not compared in full"
	isCurrent   = "up to date"
)

// judge sets the Verdicts and Faulty. It takes the outputs, which the report may have to leave out.
func (r *Report) judge(outputs []Output) {
	has := func(test func(check.Finding) bool) bool { return slices.ContainsFunc(r.Findings, test) }
	add := func(verdict string, applies, isFault bool) {
		if applies {
			r.Verdicts, r.Faulty = append(r.Verdicts, verdict), r.Faulty || isFault
		}
	}
	// A program that requires an output fails without it, whether or not an input holds it.
	wouldBreak := func(o Output) bool {
		return o.Producer == Removed || o.Producer == Stale && len(o.UsedBy)+len(r.Untraced) > 0
	}
	add(isStale, r.Standings[Stale] || r.Standings[Removed], !r.Supposed || slices.ContainsFunc(outputs, wouldBreak))
	add(isBroken, len(r.Failures) > 0 || has(breaks), true)
	add(isElided, r.Standings[Elided] || has(func(f check.Finding) bool { return f.Severity == lint.Error && !breaks(f) }), true)
	// A reference to another stack than the one producer that [Explain] was given is no fault.
	add(isOrphan, presence(r.Presence) == absent, r.WhyNotCompared != "")
	add(isAmbiguous, presence(r.Presence) == ambiguous, false)
	add(mayChange, r.Standings[MayChange], false)
	add(isUnchecked, presence(r.Presence) == found && (!r.Known || r.WhyNotCompared != "" || r.Standings[NotComparable] ||
		has(func(f check.Finding) bool { return f.Rule == lint.Sealed })), false)
	add(isCurrent, r.Verdicts == nil, false)
}

// breaks reports whether a finding is an error that the producer has to mend.
func breaks(f check.Finding) bool { return f.Severity == lint.Error && f.Rule != lint.ElidedSecret }

// Summary counts the stacks of a folder, and the references by their verdicts.
type Summary struct {
	Stacks     int `json:"stacks"`
	Unreadable int `json:"unreadable"`
	References int `json:"references"`
	Stale      int `json:"stale"`
	Broken     int `json:"broken"`
	Elided     int `json:"elided"`
	Absent     int `json:"absent"`
	Ambiguous  int `json:"ambiguous"`
	MayChange  int `json:"mayChange,omitzero"`
	Unchecked  int `json:"notCompared"`
	Current    int `json:"upToDate"`
	// Faulty counts the reports that are [Report.Faulty].
	Faulty int `json:"-"`
	// Errors name the stacks that could not be read, and the keys that could not be made.
	Errors []error      `json:"-"`
	Gaps   []pvfile.Gap `json:"-"`
}

func (s *Summary) add(r Report) {
	if s.References++; r.Faulty {
		s.Faulty++
	}
	counts := map[string]*int{
		isStale: &s.Stale, isBroken: &s.Broken, isElided: &s.Elided, isOrphan: &s.Absent,
		isAmbiguous: &s.Ambiguous, mayChange: &s.MayChange, isUnchecked: &s.Unchecked, isCurrent: &s.Current,
	}
	for _, v := range r.Verdicts {
		*counts[v]++
	}
}

// Summary counts the references that the last call of [Folder.Reports] has yielded.
func (f *Folder) Summary() Summary {
	s := f.counted
	s.Unreadable, s.Gaps = f.unreadable, secrets.Gaps[pvfile.Gap](f.finder, secrets.NotMasked)
	for _, one := range f.stacks {
		if one.file != nil {
			s.Stacks++
		}
	}
	for _, fault := range f.faults {
		s.Errors = append(s.Errors, f.finder.Safe(fault))
	}
	return s
}
