package check

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
)

// Result is the findings in one file, and how much of the file they cover.
type Result struct {
	File     *secrets.File
	Findings []lint.Finding

	resources, entries int
	// foreign has the findings about secure values of config.
	foreign []lint.Finding
	// leaks is nil once all files have been read.
	leaks *leaks
	// sealed counts the secrets that could not be looked into.
	sealed int
	// acceptsSealed says that the user asked not to hear of those.
	acceptsSealed bool
}

// note counts a record, and checks its config.
func (result *Result) note(r *form.Record) {
	result.leaks.note(r)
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
