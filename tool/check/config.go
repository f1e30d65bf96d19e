package check

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// foreignCiphertexts tries the file's key on each secure value in a record of config. Without a
// key it counts those that no other rule sees.
func foreignCiphertexts(e *examination, r *form.Record) {
	if r.Owner != form.OfConfig {
		return
	}
	for _, field := range r.Fields {
		inspect.Reveal(field.Value).Walk(field.Path, func(n inspect.Node, path func() codec.Path) bool {
			ciphertext := n.Ciphertext()
			if n.Len() == 1 && !field.Role.IsProperty() {
				ciphertext = n.Field("secure").Text()
			}
			if ciphertext == "" || n.IsMask() || ciphertext == passphrase.BlankCiphertext {
				return true
			}
			if _, noKey := e.file.Key(); noKey != nil && !field.Role.IsProperty() {
				e.sealed++
			} else if _, opens := e.file.OpenSecure(ciphertext); noKey == nil && !opens {
				e.first = append(e.first, lint.Finding{
					Rule: ForeignCiphertext, Severity: lint.Error, Path: path(),
					Message: "the passphrase fits this stack, but its key does not open this value, so Pulumi cannot load the config; " +
						"it was sealed under another salt, as when it is copied from another stack, or it is damaged",
					Fix: "set it again with `pulumi config set --secret`, or copy it with `pulumi config cp`",
				})
			}
			return false
		})
	}
}
