// Package check finds what is wrong in a file, and prints the findings. The rules about
// values are in package lint. Those that take the whole file are here.
package check

import (
	"errors"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
)

// MostFindings is how many findings one run holds.
const MostFindings = 1_000_000

var errTooManyFindings = errors.New("there are more findings than the limit of 1 million")

// fileRule sees a file and the findings about its values, and may add to or change those.
type fileRule func(*secrets.File, []lint.Finding) ([]lint.Finding, error)

var fileRules = []fileRule{noSecretsProvider}

// find returns the findings in the result's file, or an error if there are more than most.
func (result *Result) find(most int) (findings []lint.Finding, err error) {
	file := result.File
	leaks := newLeaks(file, most)
	bags := func(yield func(lint.Bag) bool) {
		for record, readErr := range file.Learn() {
			if err = readErr; err != nil {
				return
			}
			leaks.note(record)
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
		if findings = append(findings, finding); err == nil && len(findings) > most {
			return nil, file.Explain(errTooManyFindings)
		} else if err != nil {
			break
		}
	}
	if err != nil {
		return findings, err
	}
	leaked, err := leaks.finish()
	if findings = withLeaks(findings, leaked); len(findings) > most {
		return nil, file.Explain(errTooManyFindings)
	}
	for _, rule := range fileRules {
		if err == nil {
			findings, err = rule(file, findings)
		}
	}
	return findings, err
}
