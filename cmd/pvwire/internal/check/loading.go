package check

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/lint"
)

// noSecretsProvider finds ciphertext that Pulumi cannot load, because the file does not say how it was made.
func noSecretsProvider(file *secrets.File, findings []lint.Finding) ([]lint.Finding, error) {
	for i, sealed := range findings {
		if !sealed.NeedsKey || !file.Form.Is(form.NamesItsProvider) {
			continue
		}
		provider, err := file.SecretsProvider()
		if err == nil && provider.Type == "" {
			findings[i] = lint.Finding{
				Rule: lint.NoSecretsProvider, Severity: lint.Error, Resource: sealed.Resource, Path: sealed.Path,
				Message: `the file has ciphertext but no "secrets_providers", so Pulumi cannot load it`,
				Fix:     `copy "secrets_providers" from an earlier export of the stack, or from its backup`,
			}
			return append(findings, sealed), nil
		}
		return findings, err
	}
	return findings, nil
}
