package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/redact"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

func (a *app) redactCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "redact FILE",
		Short: "Copy a file without its secrets, for a bug report",
		Long: `Write the same file without its secrets, their ciphertexts, the salt, secure config
and plain copies of secrets. Each secret keeps its kinds and envelopes, so check
finds the same errors in the copy. That needs the passphrase if the file is
encrypted; without it, redact says what it could not look into.

What the file does not mark as secret stays, such as names, IDs and paths.`,
		Example: `  pvwire redact export.json > report.json
  pulumi stack export --show-secrets | pvwire redact - > report.json`,
	}, 1, 1, a.redact)
}

func (a *app) redact(args []string) error {
	if a.ShowSecrets {
		return errors.New("redact does not take --show-secrets")
	}
	f, err := a.opener.Open(args[0])
	if err != nil {
		return err
	}
	redacted, report, err := redact.File(f, &a.opener.Secrets)
	if err != nil {
		return err
	}
	a.note(fmt.Sprintf("redacted %s, and %s that held one", count(report.Secrets, "secret"), count(report.Copies, "plain value")))
	if report.Secrets == 0 {
		a.warn(f.Name + " marks nothing as secret, so any secret in it is still there, as after pulumi stack output --show-secrets")
	}
	if report.Sealed > 0 {
		message := "could not look into " + count(report.Sealed, "secret") + ", whose shape is lost and whose plain copies may remain"
		if _, noKey := f.Key(); noKey != nil {
			message += "; " + input.Cure(noKey)
		}
		a.warn(message)
	}
	if f.Form == input.Protobuf {
		return a.printBinary(redacted)
	}
	_, err = a.stdout.Write(render.SafeJSON(redacted))
	return err
}
