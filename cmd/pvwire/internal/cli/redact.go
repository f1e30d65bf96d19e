package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/leak"
)

func redactCommand(s *session) *cobra.Command {
	var all bool
	c := command(&cobra.Command{
		Use:   "redact FILE",
		Short: "Copy a file without its secrets, for a bug report",
		Long: `Write the same file without its secrets, their ciphertexts and the salt. Also gone
are the unmarked copies of secrets, private keys, settings named like credentials,
and a log's environment and encoded messages. Each secret keeps its kinds and
envelopes, so check finds the same errors in the copy. That needs the passphrase
if the file is encrypted; without it, redact says what it could not look into.

A secret that nothing marks cannot be known, and stays. With --all, every string
and number in a value, and every ID, message and setting, becomes a numbered
stand-in. Keys outside secrets, types and URNs stay.`,
		Example: `  pvwire redact export.json > report.json
  pvwire redact --all grpc.jsonl > report.jsonl
  pulumi stack export --show-secrets | pvwire redact - > report.json`,
	}, 1, 1, func(args []string) error { return runRedact(s, args[0], all) })
	c.Flags().BoolVar(&all, "all", false, "replace every string and number by a stand-in")
	return c
}

func runRedact(s *session, name string, all bool) error {
	if s.output.ShowSecrets {
		return errors.New("redact does not take --show-secrets")
	}
	file, err := s.group.Open(name)
	if err != nil {
		return err
	}
	p := s.printer()
	if file.Info().IsBinary {
		if err := p.CheckBinary(); err != nil {
			return err
		}
	}
	known, err := leak.Learn(file)
	if err != nil {
		return err
	}
	var opts []leak.Option
	if all {
		opts = append(opts, leak.Everything())
	}
	report, err := known.Redact(p, file, opts...)
	if err != nil {
		return err
	}
	s.Note("redacted " + removed(report))
	switch {
	case all:
		s.Note("stand-ins replace " + render.Count(report.StandIns, "different value") +
			"; keys outside secrets, types, URNs and resource names stay, so read those before you share the copy")
	case report.Secrets == 0:
		s.Warn(file.Info().Name + " has no value that is marked secret, so any secret in it is still there, as after pulumi stack output --show-secrets; --all keeps no values")
	default:
		s.Note("it cannot know a secret that nothing marks, or a copy that is under 8 bytes or was altered; read the copy before you share it, or use --all")
	}
	s.warnOf(report.Gaps)
	s.Note("the copy is for reading: it cannot be imported or replayed in place of the original")
	return nil
}

func removed(report leak.Report) string {
	parts := []string{render.Count(report.Secrets, "secret")}
	for _, kind := range []struct {
		count       int
		noun, which string
	}{
		{report.Copies, "plain value", " that held one"},
		{report.InSecretPlaces, "plain value", " in a place that is secret elsewhere"},
		{report.Credentials, "setting", " named like a credential"},
		{report.Variables, "environment variable", ""},
		{report.Messages, "encoded message", ""},
		{report.Keys, "salt or wrapped key", ""},
	} {
		if kind.count > 0 {
			parts = append(parts, render.Count(kind.count, kind.noun)+kind.which)
		}
	}
	return strings.Join(parts, ", ")
}
