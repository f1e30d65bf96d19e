package refs

import (
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/codec/lint"
)

// verdict is a word for a reference as a whole. One reference may have several.
type verdict string

const (
	isStale     verdict = "stale"
	isBroken    verdict = "broken"
	isElided    verdict = "elided"
	isOrphan    verdict = "without a producer"
	isAmbiguous verdict = "ambiguous"
	isUnchecked verdict = "not compared in full"
	isCurrent   verdict = "up to date"
)

// allVerdicts are in the order of the summary.
var allVerdicts = []verdict{isStale, isBroken, isElided, isOrphan, isAmbiguous, isUnchecked, isCurrent}

// isFault is false where nothing is known to be wrong.
func (v verdict) isFault() bool { return v != isAmbiguous && v != isUnchecked && v != isCurrent }

func (r Report) verdicts() []verdict {
	has := func(test func(check.Finding) bool) bool { return slices.ContainsFunc(r.Findings, test) }
	applies := map[verdict]bool{
		isStale:     r.comparisons[stale] || r.comparisons[removed],
		isBroken:    len(r.Failures) > 0 || has(breaks),
		isElided:    r.comparisons[elided] || has(func(f check.Finding) bool { return f.Severity == lint.Error && !breaks(f) }),
		isOrphan:    r.Producer == absent,
		isAmbiguous: r.Producer == ambiguous,
		isUnchecked: r.Producer == found && (!r.Known || r.whyNotFound != "" || r.comparisons[notComparable] ||
			has(func(f check.Finding) bool { return f.Rule == lint.Sealed })),
	}
	if all := slices.DeleteFunc(slices.Clone(allVerdicts), func(v verdict) bool { return !applies[v] }); len(all) > 0 {
		return all
	}
	return []verdict{isCurrent}
}

// breaks reports whether a finding is an error that the producer has to mend.
func breaks(f check.Finding) bool { return f.Severity == lint.Error && f.Rule != lint.ElidedSecret }

// IsBroken reports whether anything in the report is an error or a difference. A reference
// to another stack than the producer that the user gave is neither.
func (r Report) IsBroken() bool {
	return slices.ContainsFunc(r.verdicts(), func(v verdict) bool { return v.isFault() && v != isOrphan })
}
