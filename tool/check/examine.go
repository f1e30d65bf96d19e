package check

import (
	"errors"
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// mostFindings is how many findings one run holds.
const mostFindings = 1_000_000

var errTooManyFindings = errors.New("there are more findings than the limit of 1 million")

// examination is the findings in one file, and how much of the file they cover. Nothing in it
// has been masked.
type examination struct {
	run      *run
	file     *secrets.File
	findings []lint.Finding
	// lines and fingerprints are nil, or have one item for each finding.
	lines        []int
	fingerprints []string
	// first has the findings that go before all others, because Pulumi cannot load the file.
	first []lint.Finding
	leaks *leaks
	// misfits is nil if there is no schema.
	misfits *misfits
	// live has a hash of the URN of each live resource in state.
	live map[uint64]bool

	resources, entries int
	// sealed counts the secrets that could not be looked into.
	sealed int
	// acceptsSealed says that the user asked not to hear of those.
	acceptsSealed bool
}

func newExamination(r *run, file *secrets.File) *examination {
	return &examination{run: r, file: file, leaks: newLeaks(r)}
}

// read applies the rules about values and records, while the finder learns the file's secrets.
func (e *examination) read() (err error) {
	// Copies are left to the end, where the secrets of the other files are known too.
	for finding := range lint.Findings(e.bags(&err), lint.SecretCopy) {
		if err != nil {
			break
		}
		if finding.NeedsKey && e.first != nil {
			finding.Fix = "set the values that the key does not open again, and check once more"
		}
		if e.findings = append(e.findings, finding); len(e.findings) > e.run.findingsRoom {
			return e.file.Explain(errTooManyFindings)
		}
	}
	e.live = nil
	if e.leaks.plain.Close(); err == nil {
		e.run.findingsRoom -= len(e.findings)
	}
	return err
}

// bags yields the file's property values, and shows each record to the rules on the way.
func (e *examination) bags(failure *error) iter.Seq[lint.Bag] {
	return func(yield func(lint.Bag) bool) {
		for record, err := range e.file.Learn() {
			// A setting that the key does not open is a finding.
			if err != nil && (record == nil || record.Owner != form.OfConfig || !errors.Is(err, passphrase.ErrCorrupt)) {
				*failure = err
				return
			}
			e.note(record)
			for _, field := range record.Fields {
				if !field.Role.IsProperty() {
					continue
				}
				field.Value = e.file.Form.WithMasksSealed(field.Value)
				if e.sealed += countSealed(inspect.Of(field.Value)); !yield(field.Bag) {
					return
				}
			}
		}
	}
}

func (e *examination) note(r *form.Record) {
	if e.file.IsList {
		e.entries = r.Index + 1
	} else if r.Owner == form.OfResource && len(r.Piece.Text) > 0 {
		e.resources++
	}
	for _, rule := range fileRules {
		if rule.record != nil {
			rule.record(e, r)
		}
	}
}

// countSealed counts the masks and ciphertexts in a value.
func countSealed(n inspect.Node) (count int) {
	data := n.Data()
	if data.Tag() == inspect.Sealed {
		return 1
	}
	if n.HoldsSealed() && !n.IsSecret() {
		for _, child := range data.Children() {
			count += countSealed(child)
		}
	}
	return count
}

// finish applies the remaining rules, and puts all findings in one list.
func (e *examination) finish() error {
	// The findings about the file as a whole come last, so the leaks go before those.
	last := slices.IndexFunc(e.findings, func(f lint.Finding) bool { return f.Rule == lint.NullSecrets || f.Rule == lint.Sealed })
	if last < 0 {
		last = len(e.findings)
	}
	for _, rule := range fileRules {
		if rule.end != nil {
			if err := rule.end(e); err != nil {
				return err
			}
		}
	}
	leaked := e.leaks.kept()
	if e.leaks = nil; len(leaked) > e.run.findingsRoom {
		return e.file.Explain(errTooManyFindings)
	}
	e.run.findingsRoom -= len(leaked)
	e.findings = slices.Concat(e.first, e.findings[:last], leaked, e.findings[last:])
	return nil
}
