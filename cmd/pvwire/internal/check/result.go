package check

import (
	"bytes"
	"errors"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// Result is the findings in one file, and how much of the file they cover.
type Result struct {
	File     *secrets.File
	Findings []lint.Finding

	resources, entries int
	// sealed counts the secrets that could not be looked into.
	sealed int
	// acceptsSealed says that the user asked not to hear of those.
	acceptsSealed bool
}

// Examine is [File] with the rules about config, and with the counts for the last line.
func Examine(file *secrets.File, most int) (Result, error) {
	result := Result{File: file}
	findings, err := File(file, most)
	// One value under another salt keeps all of a stack's settings from being opened.
	isDamaged := errors.Is(err, passphrase.ErrCorrupt) && !file.Form.Is(form.HasResources)
	if err != nil && !isDamaged {
		return result, err
	}
	if isDamaged {
		file.KeepSealed()
		var again error
		if findings, again = File(file, most); again != nil {
			return result, again
		}
	}
	foreign, surveyErr := result.survey(findings)
	switch {
	case surveyErr != nil:
		return result, surveyErr
	case isDamaged && foreign == nil:
		return result, err
	}
	for i := range findings {
		if isDamaged && findings[i].NeedsKey {
			findings[i].Fix = "mend the values that the key does not open, and check again"
		}
	}
	result.Findings = slices.Concat(foreign, findings)
	return result, nil
}

// survey counts what the file has, and checks its config. It decodes no other records,
// unless the findings say that there are sealed secrets to count.
func (result *Result) survey(findings []lint.Finding) (foreign []lint.Finding, err error) {
	file := result.File
	hasSealed := slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.Rule == lint.Sealed })
	lacksKey := slices.ContainsFunc(findings, func(f lint.Finding) bool { return f.NeedsKey })
	var resources, entries int
	wanted := func(r *form.Record) bool {
		if file.IsList {
			entries++
		} else if r.Owner == form.OfResource && len(r.Piece.Text) > 0 {
			resources++
		}
		return r.Owner == form.OfConfig ||
			hasSealed && (file.Form.Is(form.Binary) || bytes.Contains(r.Piece.Text, []byte("ciphertext")) || bytes.Contains(r.Piece.Text, []byte(secret.Mask)))
	}
	for r, err := range file.Records(wanted) {
		if err != nil {
			return nil, err
		}
		if r.Owner == form.OfConfig {
			found, unopened := checkSecureValues(file, r)
			foreign, result.sealed = append(foreign, found...), result.sealed+unopened
		}
		for _, field := range r.Fields {
			if field.Role.IsProperty() {
				result.sealed += countSealed(file.Form.WithMasksSealed(field.Value), lacksKey)
			}
		}
	}
	result.resources, result.entries = resources, entries
	return foreign, nil
}

// countSealed counts the masks in a value, and if asked the ciphertexts too.
func countSealed(v codec.Value, ciphertexts bool) (count int) {
	inspect.Of(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		if data := n.Data(); data.IsMask() || ciphertexts && data.Tag() == inspect.Sealed {
			count++
		}
		return n.HoldsSealed() && !n.IsSecret()
	})
	return count
}
