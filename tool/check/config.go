package check

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/config"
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
					Message: "the stack's passphrase is right but does not decrypt this value, so Pulumi cannot load the config; " +
						"the value was copied from another stack, or is damaged",
					Fix: "set it again with `pulumi config set --secret`, or copy it with `pulumi config cp`",
				})
			}
			return false
		})
	}
}

// misreadNumbers reads a stack's settings file again, because its values have lost their spelling.
func misreadNumbers(e *examination, r *form.Record) {
	if r.Owner != form.OfConfig || r.Path.Len() > 0 || len(r.Fields) == 0 || r.Fields[0].Key() != "config" {
		return
	}
	// The record has been parsed before, so there is no error.
	paths, _ := config.MisreadNumbers(r.Piece.Text)
	for _, path := range paths {
		e.leaks.findings = append(e.leaks.findings, lint.Finding{
			Rule: MisreadNumber, Severity: lint.Warning, Path: r.Fields[0].Path.Join(path),
			Message: "this setting has no quotes, so the engine reads it as a number, and the program gets another number or text than was written " +
				"(0123 becomes 83, and 1.10 becomes 1.1)",
			Fix: "put it in quotes",
		})
	}
}
