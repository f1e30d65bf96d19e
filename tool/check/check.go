// Package check finds what is wrong in Pulumi's files: secrets that leak, and values that are
// broken or will reach a consumer wrongly. It applies the rules of package lint to every value,
// and adds the rules that take a whole file.
package check

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Finding is one thing that is wrong, or may be. It holds no secret or copy of one.
type Finding struct {
	Rule     lint.Rule     `json:"rule"`
	Severity lint.Severity `json:"severity"`
	File     string        `json:"file"`
	// Line is set only [WithLines].
	Line     int             `json:"-"`
	Resource resourceref.URN `json:"resource"`
	// Path starts at the resource in state, and elsewhere at the top of the file.
	Path codec.Path `json:"path"`
	// Message gives the cause, and Fix the cure.
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Fingerprint is set only [WithFingerprints]. It stays the same for as long as [Baseline]
	// takes the finding for the same, and nothing of a value or a secret goes into it.
	Fingerprint string `json:"-"`
}

// Option changes what is reported.
type Option struct{ apply func(*run) }

// Ignore leaves out the findings of a rule at or below a path, which may have wildcards.
func Ignore(rule lint.Rule, path codec.Path) Option {
	return Option{func(r *run) { r.exceptions = append(r.exceptions, exception{rule, path}) }}
}

// WithLines gives each finding its line. That takes another reading of each file that has any.
func WithLines() Option { return Option{func(r *run) { r.withLines = true }} }

// Files checks files, and each against the secrets of the others. A file that cannot be read
// is named in the report. The error is only for a [pvfile.Context] that has ended.
func Files(files []*pvfile.File, opts ...Option) (*Report, error) {
	finder, own := secrets.JoinHandles(files...)
	return newRun(finder, opts).check(own)
}

// Paths is [Files] for the names of files and folders, which it opens in g. In a folder it checks
// the files that are Pulumi's, and counts the others. A stack there that has another passphrase
// is checked with its secrets sealed.
func Paths(g *pvfile.Group, paths []string, opts ...Option) (*Report, error) {
	r := newRun(secrets.FinderOf(g), opts)
	return r.check(r.open(paths))
}

// run is one check of some files.
type run struct {
	Report
	finder                      *secrets.Finder
	exceptions                  []exception
	baseline                    []Finding
	withLines, withFingerprints bool
	// findingsRoom and poolRoom are what the files may still hold.
	findingsRoom, poolRoom int
}

func newRun(finder *secrets.Finder, opts []Option) *run {
	r := &run{finder: finder, findingsRoom: mostFindings, poolRoom: copies.MostPooled}
	for _, opt := range opts {
		if opt.apply != nil {
			opt.apply(r)
		}
	}
	return r
}

// check reads all the files before it finishes any, because one file's secret may stand plain in another.
func (r *run) check(files []*secrets.File) (*Report, error) {
	r.missed = r.finder.LearnBorrowed()
	for _, file := range files {
		r.examined = append(r.examined, newExamination(r, file))
	}
	r.each((*examination).read)
	r.each((*examination).finish)
	for _, e := range r.exceptions {
		r.ignore(e)
	}
	if r.baseline != nil {
		r.acceptBaseline()
	}
	if r.withFingerprints {
		r.addFingerprints()
	}
	if r.withLines {
		r.each((*examination).findLines)
	}
	if err := r.finder.Sources.Ctx().Err(); err != nil {
		return nil, err
	}
	r.sumUp(files)
	return new(r.Report), nil
}

// each goes on without the files for which a step fails.
func (r *run) each(step func(*examination) error) {
	r.examined = slices.DeleteFunc(r.examined, func(e *examination) bool {
		err := step(e)
		if err != nil {
			r.Unread = append(r.Unread, err)
		}
		return err != nil
	})
}

// exception picks the findings of a rule at or below a path.
type exception struct {
	rule lint.Rule
	path codec.Path
}

func (r *run) ignore(x exception) {
	before := r.Ignored
	for _, e := range r.examined {
		e.findings = slices.DeleteFunc(e.findings, func(f lint.Finding) bool {
			picked := f.Rule == x.rule && x.path.Covers(f.Path)
			if picked {
				r.Ignored++
				e.acceptsSealed = e.acceptsSealed || f.Rule == lint.Sealed
			}
			return picked
		})
		e.acceptsSealed = e.acceptsSealed || x.rule == lint.Sealed && x.path.Len() == 0
	}
	if r.Ignored == before {
		r.Notes = append(r.Notes, "check.Ignore "+strings.TrimSuffix(string(x.rule)+":"+x.path.String(), ":")+" matched no finding")
	}
}
