package check

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// longestRecordPath is the number of steps in checkpoint.latest.resources[0].
const longestRecordPath = 4

// findLines finds the line of each finding, and takes 1 where it has none.
func (e *examination) findLines() error {
	if e.lines = make([]int, len(e.findings)); len(e.lines) == 0 {
		return nil
	}
	// In state a finding's path starts at its resource, and elsewhere with that of its record.
	startsAtResource := e.file.Form.Is(form.StartsAtOutputs)
	byRecord := map[string][]int{}
	for i, f := range e.findings {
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
	for r, err := range e.file.Records(func(r *form.Record) bool { return byRecord[keyOf(r)] != nil }) {
		if err != nil {
			return err
		}
		e.place(r, byRecord[keyOf(r)])
	}
	for i := range e.lines {
		e.lines[i] = max(e.lines[i], 1)
	}
	return nil
}

// place gives their lines to the findings that lie in a record. A state may have several
// copies of one resource, so each copy takes only the findings at paths that it has, once.
func (e *examination) place(r *form.Record, candidates []int) {
	type spot struct {
		rule lint.Rule
		path string
	}
	taken := map[spot]bool{}
	var inRecord []int
	var paths []codec.Path
	for _, i := range candidates {
		f := e.findings[i]
		if at := (spot{f.Rule, f.Path.String()}); e.lines[i] == 0 && !taken[at] && r.Has(f.Path) {
			taken[at], inRecord, paths = true, append(inRecord, i), append(paths, f.Path)
		}
	}
	for i, line := range r.Lines(paths) {
		e.lines[inRecord[i]] = line
	}
}
