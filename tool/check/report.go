package check

import (
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Report is the findings of one check, and how much they cover.
type Report struct {
	// Files counts those that were checked, with their Resources and the Entries of logs.
	Files, Resources, Entries int
	// Sealed counts the secrets that could not be looked into, and CutOff the logs that break off.
	Sealed, CutOff int
	// Ignored counts the findings that were left out, and Skipped the files in folders that are not Pulumi's.
	Ignored, Skipped int
	// Accepted counts the findings that were left out because the [Baseline] has them.
	Accepted int
	// WithoutSchema counts the resources that none of the [pvfile.Schemas] covers, if there are any.
	// The stack itself and stack references are not counted.
	WithoutSchema int
	// SkippedFolders are hidden, or hold other people's code or a backend's past. Name one to have it checked.
	SkippedFolders []string
	// Unread has the error of each file that could not be read.
	Unread []error
	// Gaps say what else was missed. The sealed secrets of a checked file are a finding instead.
	Gaps []pvfile.Gap
	// Notes say what may help, such as that an exception matched nothing.
	Notes []string

	examined []*examination
	masker   secrets.Masker
	// missed is what the files of pvfile.SecretsFrom could not give.
	missed secrets.Missed
	// passedOver counts the links and the like in folders, and sealedLogs the logs there that no key opens.
	passedOver, sealedLogs int
	hasSchemas             bool
}

// sumUp counts, and masks all that is no finding.
func (r *run) sumUp(files []*secrets.File) {
	r.masker, r.Files, r.Sealed = r.finder.MaskerDespiteFaults(), len(r.examined), r.missed.Secrets
	for _, e := range r.examined {
		r.Resources, r.Entries, r.Sealed = r.Resources+e.resources, r.Entries+e.entries, r.Sealed+e.sealed
		if e.file.IsCutOff() {
			r.CutOff++
		}
		if e.file.Form.Is(form.Guessed) {
			r.Notes = append(r.Notes, e.file.Name+" is no state, plan, preview, log or config, so it was read as one pasted bag of values")
		}
	}
	r.sumUpSchemas()
	for i, err := range r.Unread {
		r.Unread[i] = r.finder.Safe(err)
	}
	isChecked := map[string]bool{}
	for _, file := range files {
		isChecked[r.masker.Text(file.Name)] = true
	}
	r.Notes, r.SkippedFolders = r.masker.Texts(r.Notes), r.masker.Texts(r.SkippedFolders)
	r.Gaps = slices.DeleteFunc(secrets.Gaps[pvfile.Gap](r.finder, secrets.NotLookedFor), func(gap pvfile.Gap) bool { return gap.Sealed > 0 && isChecked[gap.File] })
}

// Findings yields the findings, file by file.
func (r *Report) Findings() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, e := range r.examined {
			for i, found := range e.findings {
				masked := Finding(e.file.Masked(r.masker, found))
				if e.lines != nil {
					masked.Line = e.lines[i]
				}
				if e.fingerprints != nil {
					masked.Fingerprint = e.fingerprints[i]
				}
				if !yield(masked) {
					return
				}
			}
		}
	}
}

// severities are in order, from the most severe.
var severities = []lint.Severity{lint.Error, lint.Warning, lint.Info}

// Fails reports whether a file could not be read, or any finding is at least that severe. For
// [lint.Info], so does anything that could not be looked into.
func (r *Report) Fails(least lint.Severity) bool {
	if len(r.Unread) > 0 || slices.ContainsFunc(severities[:slices.Index(severities, least)+1], func(s lint.Severity) bool { return r.count(s) > 0 }) {
		return true
	}
	return least == lint.Info && (r.missed != secrets.Missed{} || r.CutOff+r.passedOver+r.sealedLogs > 0 ||
		slices.ContainsFunc(r.examined, func(e *examination) bool { return e.sealed > 0 && !e.acceptsSealed }))
}

func (r *Report) count(severity lint.Severity) (count int) {
	for _, e := range r.examined {
		for _, finding := range e.findings {
			if finding.Severity == severity {
				count++
			}
		}
	}
	return count
}

// String counts the findings on one line, and says what they cover.
func (r *Report) String() string {
	line := words.Count(r.count(lint.Error), "error") + " and " + words.Count(r.count(lint.Warning), "warning") + " in " + words.Count(r.Files, "file")
	switch {
	case r.Resources > 0 && r.Entries > 0:
		line += " of " + words.Count(r.Resources, "resource") + " and " + words.Count(r.Entries, "log record")
	case r.Resources > 0:
		line += " of " + words.Count(r.Resources, "resource")
	case r.Entries > 0:
		line += " of " + words.Count(r.Entries, "log record")
	}
	parts := []string{line}
	if r.Sealed+r.sealedLogs == 0 {
		parts = append(parts, "nothing sealed")
	}
	for _, part := range []struct {
		count      int
		noun, fate string
	}{
		{r.Sealed, "secret", "sealed"}, {r.Ignored, "finding", "ignored"}, {r.Accepted, "finding", "in the baseline"}, {r.CutOff, "file", "cut off"},
		{len(r.Unread) + r.missed.Files + r.sealedLogs, "file", "not read"}, {r.passedOver, "link", "not followed"}, {r.Skipped, "other file", "skipped"},
	} {
		if part.count > 0 {
			parts = append(parts, words.Count(part.count, part.noun)+" "+part.fate)
		}
	}
	if r.hasSchemas {
		parts = append(parts, words.Count(r.WithoutSchema, "resource")+" without a schema")
	}
	if r.SkippedFolders != nil {
		parts = append(parts, "not entered: "+words.List(r.SkippedFolders))
	}
	return strings.Join(parts, "; ")
}
