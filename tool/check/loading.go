package check

import (
	"github.com/pvwire/pvwire/codec/lint"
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
