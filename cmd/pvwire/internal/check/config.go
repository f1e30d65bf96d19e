package check

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// foreignCiphertext is the rule for a secure value of stack config that the stack's own key
// does not open. It takes that key, so package lint cannot have it.
const foreignCiphertext lint.Rule = "foreign-ciphertext"

// checkSecureValues tries the file's key on each secure value in a record of config.
// unopened counts those that no other rule sees, and for which there is no key.
func checkSecureValues(file *secrets.File, r *form.Record) (findings []lint.Finding, unopened int) {
	for _, field := range r.Fields {
		inspect.Reveal(field.Value).Walk(field.Path, func(n inspect.Node, path func() codec.Path) bool {
			ciphertext := n.Ciphertext()
			if n.Len() == 1 && !field.Role.IsProperty() {
				ciphertext = n.Field("secure").Text()
			}
			if ciphertext == "" || n.IsMask() || ciphertext == passphrase.BlankCiphertext {
				return true
			}
			if _, noKey := file.Key(); noKey != nil && !field.Role.IsProperty() {
				unopened++
			} else if _, opens := file.OpenSecure(ciphertext); noKey == nil && !opens {
				findings = append(findings, lint.Finding{
					Rule: foreignCiphertext, Severity: lint.Error, Path: path(),
					Message: "the passphrase fits this stack, but its key does not open this value, so Pulumi cannot load the config; " +
						"it was sealed under another salt, as when it is copied from another stack, or it is damaged",
					Fix: "set it again with `pulumi config set --secret`, or copy it with `pulumi config cp`",
				})
			}
			return false
		})
	}
	return findings, unopened
}
