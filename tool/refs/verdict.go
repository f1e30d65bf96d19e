package refs

import (
	"slices"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Verdict is a word for a reference as a whole. One reference may have several.
type Verdict string

// The verdicts.
const (
	IsStale     Verdict = "stale"
	IsBroken    Verdict = "broken"
	IsElided    Verdict = "elided"
	IsOrphan    Verdict = "without a producer"
	IsAmbiguous Verdict = "ambiguous"
	IsUnchecked Verdict = "not compared in full"
	IsCurrent   Verdict = "up to date"
)

// allVerdicts are in the order of the summary.
var allVerdicts = []Verdict{IsStale, IsBroken, IsElided, IsOrphan, IsAmbiguous, IsUnchecked, IsCurrent}

// IsFault is false where nothing is known to be wrong.
func (v Verdict) IsFault() bool { return v != IsAmbiguous && v != IsUnchecked && v != IsCurrent }

// Verdicts returns one or more words for the reference, the worst first.
func (r Report) Verdicts() []Verdict {
	has := func(test func(check.Finding) bool) bool { return slices.ContainsFunc(r.Findings, test) }
	applies := map[Verdict]bool{
		IsStale:     r.Standings[Stale] || r.Standings[Removed],
		IsBroken:    len(r.Failures) > 0 || has(breaks),
		IsElided:    r.Standings[Elided] || has(func(f check.Finding) bool { return f.Severity == lint.Error && !breaks(f) }),
		IsOrphan:    presence(r.Presence) == absent,
		IsAmbiguous: presence(r.Presence) == ambiguous,
		IsUnchecked: presence(r.Presence) == found && (!r.Known || r.WhyNotCompared != "" || r.Standings[NotComparable] ||
			has(func(f check.Finding) bool { return f.Rule == lint.Sealed })),
	}
	if all := slices.DeleteFunc(slices.Clone(allVerdicts), func(v Verdict) bool { return !applies[v] }); len(all) > 0 {
		return all
	}
	return []Verdict{IsCurrent}
}

// breaks reports whether a finding is an error that the producer has to mend.
func breaks(f check.Finding) bool { return f.Severity == lint.Error && f.Rule != lint.ElidedSecret }

// IsBroken reports whether anything in the report is an error or a difference. A reference
// to another stack than the producer that the user gave is neither.
func (r Report) IsBroken() bool {
	return slices.ContainsFunc(r.Verdicts(), func(v Verdict) bool { return v.IsFault() && v != IsOrphan })
}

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
	Unchecked  int `json:"notCompared"`
	Current    int `json:"upToDate"`
	// Errors name the stacks that could not be read, and the keys that could not be made.
	Errors []error      `json:"-"`
	Gaps   []pvfile.Gap `json:"-"`
}

func (s *Summary) add(r Report) {
	s.References++
	counts := map[Verdict]*int{
		IsStale: &s.Stale, IsBroken: &s.Broken, IsElided: &s.Elided, IsOrphan: &s.Absent,
		IsAmbiguous: &s.Ambiguous, IsUnchecked: &s.Unchecked, IsCurrent: &s.Current,
	}
	for _, v := range r.Verdicts() {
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
