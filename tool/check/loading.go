package check

import (
	"hash/maphash"
	"strings"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// noSecretsProvider finds ciphertext that Pulumi cannot load, because the file does not say how it was made.
func noSecretsProvider(e *examination) error {
	for i, sealed := range e.findings {
		if !sealed.NeedsKey || !e.file.Form.Is(form.NamesItsProvider) {
			continue
		}
		provider, err := e.file.SecretsProvider()
		if err == nil && provider.Type == "" {
			e.findings[i] = lint.Finding{
				Rule: lint.NoSecretsProvider, Severity: lint.Error, Resource: sealed.Resource, Path: sealed.Path,
				Message: `the file has ciphertext but no "secrets_providers", so Pulumi cannot load it`,
				Fix:     `copy "secrets_providers" from an earlier export of the stack, or from its backup`,
			}
			e.findings = append(e.findings, sealed)
		}
		return err
	}
	return nil
}

// duplicateURNs is the one rule about a state's integrity, because the other commands can show
// only one of the two resources.
func duplicateURNs(e *examination, r *form.Record) {
	if !e.file.Form.Is(form.NamesItsProvider) || r.Owner != form.OfResource || r.URN == "" || r.Copy != "" {
		return
	}
	if e.live == nil {
		e.live = map[uint64]bool{}
	}
	hash := maphash.String(pathSeed, string(r.URN))
	if e.live[hash] {
		e.leaks.findings = append(e.leaks.findings, lint.Finding{
			Rule: DuplicateURN, Severity: lint.Warning, Resource: resourceref.URN(strings.Clone(string(r.URN))), Path: urnPath,
			Message: "an earlier resource has the same URN, and neither is marked for deletion, so Pulumi refuses this state",
			Fix:     "a state's integrity is the job of `pulumi state repair`, and pvwire checks no more of it; if that fails, remove one of the two from an export, and import it",
		})
	}
	e.live[hash] = true
}
