package check

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
)

// Finding a line scans the whole record. So that one large record with very many findings
// does not take quadratic time, those past this many bytes of scanning get the line on
// which the record starts.
const mostScanned = 256 << 20

// longestRecordPath is the number of steps in checkpoint.latest.resources[0].
const longestRecordPath = 4

// lines returns the line of each finding, or 1 where it has none.
func (result Result) lines() ([]int, error) {
	lines := make([]int, len(result.Findings))
	if len(lines) == 0 {
		return nil, nil
	}
	// In state a finding's path starts at its resource, and elsewhere with that of its record.
	startsAtResource := result.File.Form.Is(form.StartsAtOutputs)
	byRecord := map[string][]int{}
	for i, f := range result.Findings {
		if startsAtResource && f.Resource != "" {
			byRecord[string(f.Resource)] = append(byRecord[string(f.Resource)], i)
			continue
		}
		steps := f.Path.Steps()
		for length := range min(len(steps), longestRecordPath) + 1 {
			key := codec.PathOf(steps[:length]...).String()
			byRecord[key] = append(byRecord[key], i)
		}
	}
	keyOf := func(r *form.Record) string {
		if startsAtResource && r.URN != "" {
			return string(r.URN)
		}
		return r.Path.String()
	}
	for r, err := range result.File.Records(func(r *form.Record) bool { return byRecord[keyOf(r)] != nil }) {
		if err != nil {
			return nil, err
		}
		result.place(r, byRecord[keyOf(r)], lines)
	}
	for i := range lines {
		lines[i] = max(lines[i], 1)
	}
	return lines, nil
}

// place gives their lines to the findings that lie in a record. A state may have several
// copies of one resource, so each copy takes only the findings at paths that it has, once.
func (result Result) place(r *form.Record, candidates, lines []int) {
	type spot struct {
		rule lint.Rule
		path string
	}
	taken, scanned := map[spot]bool{}, 0
	for _, i := range candidates {
		f := result.Findings[i]
		at := spot{f.Rule, f.Path.String()}
		if lines[i] > 0 || taken[at] || !r.Has(f.Path) {
			continue
		}
		taken[at] = true
		if scanned += len(r.Piece.Text); scanned > mostScanned {
			lines[i] = r.Piece.Line
		} else {
			lines[i], _ = r.Line(f.Path) // The record has the path.
		}
	}
}
