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

// Result is the findings in one file, and how much of the file they cover.
type Result struct {
	File     *secrets.File
	Findings []lint.Finding

	resources, entries int
	// foreign has the findings about secure values of config.
	foreign []lint.Finding
	// sealed counts the secrets that could not be looked into.
	sealed int
	// acceptsSealed says that the user asked not to hear of those.
	acceptsSealed bool
}

// Examine checks a file. It is an error if there are more findings than most.
func Examine(file *secrets.File, most int) (Result, error) {
	result := Result{File: file}
	findings, err := result.find(most)
	// One value under another salt keeps all of a stack's settings from being opened.
	if errors.Is(err, passphrase.ErrCorrupt) && !file.Form.Is(form.HasResources) {
		file.KeepSealed()
		result = Result{File: file}
		var again error
		if findings, again = result.find(most); again != nil || result.foreign != nil {
			err = again
		}
		for i := range findings {
			if findings[i].NeedsKey {
				findings[i].Fix = "mend the values that the key does not open, and check again"
			}
		}
	}
	result.Findings = slices.Concat(result.foreign, findings)
	return result, err
}

// note counts a record, and checks its config.
func (result *Result) note(r *form.Record) {
	if result.File.IsList {
		result.entries = r.Index + 1
	} else if r.Owner == form.OfResource && len(r.Piece.Text) > 0 {
		result.resources++
	}
	if r.Owner == form.OfConfig {
		found, unopened := checkSecureValues(result.File, r)
		result.foreign, result.sealed = append(result.foreign, found...), result.sealed+unopened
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
