// Package check finds what is wrong in a file, and prints the findings. The rules about
// values are in package lint. Those that take the whole file are here.
package check

import (
	"errors"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// mostFindings is how many findings one run holds.
const mostFindings = 1_000_000

var errTooManyFindings = errors.New("there are more findings than the limit of 1 million")

// fileRule sees a file and the findings about its values, and may add to or change those.
type fileRule func(*secrets.File, []lint.Finding) ([]lint.Finding, error)

var fileRules = []fileRule{noSecretsProvider}

// budget is what the files of one run may still hold.
type budget struct{ findings, pooledBytes int }

// Examine checks files, and tells unread of each that cannot be read. It looks for copies of
// secrets last, because one file's secret may stand plain in another.
func Examine(files []*secrets.File, unread func(error)) (results []Result) {
	room := &budget{mostFindings, mostPooled}
	for _, file := range files {
		result := Result{File: file, leaks: newLeaks(file, room)}
		if err := result.read(room); err != nil {
			unread(err)
		} else {
			results = append(results, result)
		}
	}
	finished := results[:0]
	for _, result := range results {
		if err := result.finish(room); err != nil {
			unread(err)
		} else {
			finished = append(finished, result)
		}
	}
	return finished
}

// read applies the rules about values, while the finder learns the file's secrets.
func (result *Result) read(room *budget) (err error) {
	file := result.File
	bags := func(yield func(lint.Bag) bool) {
		for record, readErr := range file.Learn() {
			// A setting that the key does not open is a finding.
			if readErr != nil && (record == nil || record.Owner != form.OfConfig || !errors.Is(readErr, passphrase.ErrCorrupt)) {
				err = readErr
				return
			}
			result.note(record)
			for _, field := range record.Fields {
				if !field.Role.IsProperty() {
					continue
				}
				field.Value = file.Form.WithMasksSealed(field.Value)
				if result.sealed += countSealed(inspect.Of(field.Value)); !yield(field.Bag) {
					return
				}
			}
		}
	}
	// The finder of secrets knows more copies than lint does.
	for finding := range lint.Findings(bags, lint.SecretCopy) {
		if err != nil {
			break
		}
		if finding.NeedsKey && result.foreign != nil {
			finding.Fix = "mend the values that the key does not open, and check again"
		}
		if result.Findings = append(result.Findings, finding); len(result.Findings) > room.findings {
			return file.Explain(errTooManyFindings)
		}
	}
	if result.leaks.plain.close(); err == nil {
		room.findings -= len(result.Findings)
	}
	return err
}

func (result *Result) finish(room *budget) error {
	leaked, err := result.leaks.finish()
	if result.leaks = nil; len(leaked) > room.findings {
		return result.File.Explain(errTooManyFindings)
	}
	room.findings -= len(leaked)
	result.Findings = slices.Concat(result.foreign, withLeaks(result.Findings, leaked))
	for _, rule := range fileRules {
		if err == nil {
			result.Findings, err = rule(result.File, result.Findings)
		}
	}
	return err
}
