package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
)

// Report is the outcome of one run.
type Report struct {
	Results []Result
	// Unread has the error of each file that could not be read.
	Unread []error
	// Skipped counts the files in folders that are not Pulumi's.
	Skipped int
	// Missed is what --secrets-from could not give.
	Missed secrets.Missed

	// ignored counts the findings that the user asked not to hear of.
	ignored int
}

// Exception picks the findings of a rule at or below a path.
type Exception struct {
	rule lint.Rule
	path codec.Path
}

// ParseException reads RULE or RULE:PATH.
func ParseException(text string) (Exception, error) {
	rule, pattern, _ := strings.Cut(text, ":")
	path, err := codec.ParsePath(pattern)
	if err == nil && rule == "" {
		err = errors.New("it takes RULE or RULE:PATH")
	}
	return Exception{lint.Rule(rule), path}, err
}

// Ignore drops the findings that an exception picks, and reports whether there were any.
func (r *Report) Ignore(e Exception) bool {
	before := r.ignored
	for i := range r.Results {
		result := &r.Results[i]
		result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool {
			picked := f.Rule == e.rule && e.path.Covers(f.Path)
			if picked {
				r.ignored++
				result.acceptsSealed = result.acceptsSealed || f.Rule == lint.Sealed
			}
			return picked
		})
		result.acceptsSealed = result.acceptsSealed || e.rule == lint.Sealed && e.path.Len() == 0
	}
	return r.ignored > before
}

// severities are in order, from the most severe.
var severities = []lint.Severity{lint.Error, lint.Warning, lint.Info}

// Fails reports whether any finding is at least that severe. For Info, so is anything that
// could not be looked into.
func (r *Report) Fails(least lint.Severity) bool {
	if slices.ContainsFunc(severities[:slices.Index(severities, least)+1], func(s lint.Severity) bool { return r.count(s) > 0 }) {
		return true
	}
	return least == lint.Info && (r.Missed != secrets.Missed{} || slices.ContainsFunc(r.Results, func(result Result) bool {
		return result.File.IsCutOff() || result.sealed > 0 && !result.acceptsSealed
	}))
}

func (r *Report) count(severity lint.Severity) (count int) {
	for _, result := range r.Results {
		for _, finding := range result.Findings {
			if finding.Severity == severity {
				count++
			}
		}
	}
	return count
}

// lastLine counts the findings, and says what they cover.
func (r *Report) lastLine() string {
	var resources, entries, cutOff int
	sealed := r.Missed.Secrets
	for _, result := range r.Results {
		resources, entries, sealed = resources+result.resources, entries+result.entries, sealed+result.sealed
		if result.File.IsCutOff() {
			cutOff++
		}
	}
	line := fmt.Sprintf("%s and %s in %s", render.Count(r.count(lint.Error), "error"), render.Count(r.count(lint.Warning), "warning"),
		render.Count(len(r.Results), "file"))
	switch {
	case resources > 0 && entries > 0:
		line += " of " + render.Count(resources, "resource") + " and " + render.Count(entries, "log record")
	case resources > 0:
		line += " of " + render.Count(resources, "resource")
	case entries > 0:
		line += " of " + render.Count(entries, "log record")
	}
	parts := []string{line}
	if sealed == 0 {
		parts = append(parts, "nothing sealed")
	}
	for _, part := range []struct {
		count      int
		noun, fate string
	}{
		{sealed, "secret", "sealed"}, {r.ignored, "finding", "ignored"}, {cutOff, "file", "cut off"},
		{len(r.Unread) + r.Missed.Files, "file", "not read"}, {r.Skipped, "other file", "skipped"},
	} {
		if part.count > 0 {
			parts = append(parts, render.Count(part.count, part.noun)+" "+part.fate)
		}
	}
	return strings.Join(parts, "; ")
}
