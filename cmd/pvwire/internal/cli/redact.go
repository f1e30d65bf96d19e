package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/redact"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
)

var secretCommands = []newCommand{redactCommand}

func redactCommand(s *session) *cobra.Command {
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
	}, 1, 1, func(args []string) error { return runRedact(s, args[0]) })
}

func runRedact(s *session, name string) error {
	if s.options.ShowSecrets {
		return errors.New("redact does not take --show-secrets")
	}
	file, err := s.finder.Open(name)
	if err != nil {
		return err
	}
	report, err := redact.File(s.finder, file)
	if err != nil {
		return err
	}
	s.Note(fmt.Sprintf("redacted %s, and %s that held one", render.Count(report.Secrets, "secret"), render.Count(report.Copies, "plain value")))
	if report.Secrets == 0 {
		s.Warn(file.Name + " marks nothing as secret, so any secret in it is still there, as after pulumi stack output --show-secrets")
	}
	if report.Sealed > 0 {
		message := "could not look into " + render.Count(report.Sealed, "secret") + ", whose shape is lost and whose plain copies may remain"
		if _, noKey := file.Key(); noKey != nil {
			message += "; " + secrets.Cure(noKey)
		}
		s.Warn(message)
	}
	return nil
}
