package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/leak"
)

func redactCommand(s *session) *cobra.Command {
	run := &redactRun{session: s}
	c := command(&cobra.Command{
		Use:   "redact {FILE | PATH... --out DIR}",
		Short: "Copy files without their secrets, for a bug report",
		Long: `Write the same file without its secrets, their ciphertexts and the salt. Also gone
are the unmarked copies of secrets, private keys, values that look like credentials,
and a log's environment and encoded messages. Each secret keeps its kinds and
envelopes, so check finds the same errors in the copy. That needs the passphrase
if the file is encrypted; without it, redact says what it could not look into.

With --out, write one copy of each file and of each file in a folder, and hide the
secrets of each in all. Plain text, such as console output, needs another file's
secrets to go by: give that beside it, or with --secrets-from.

A secret that nothing marks cannot be known, and stays. With --all, every string
and number in a value, and every ID, message and setting, becomes a numbered
stand-in. Keys outside secrets, types and URNs stay.`,
		Example: `  pvwire redact export.json > report.json
  pvwire redact console.txt events.jsonl export.json --out report
  pvwire redact --all grpc.jsonl > report.jsonl
  pulumi stack export --show-secrets | pvwire redact - > report.json`,
	}, 1, -1, run.run)
	c.Flags().BoolVar(&run.all, "all", false, "replace every string and number by a stand-in")
	c.Flags().StringVar(&run.out, "out", "", "write the copies into this `folder`")
	return c
}

// redactRun is one run of redact, with its flags.
type redactRun struct {
	*session
	all bool
	out string
}

func (r *redactRun) run(names []string) (err error) {
	var opts []leak.Option
	if r.all {
		opts = append(opts, leak.Everything())
	}
	switch {
	case r.output.ShowSecrets:
		return errors.New("redact does not take --show-secrets")
	case r.out != "":
		err = r.toFolder(names, opts)
	case len(names) > 1 || isFolder(names[0]):
		return errors.New("the copies of several files need a folder; name one with --out")
	default:
		err = r.toOutput(names[0], opts)
	}
	if err == nil {
		r.Note("the copy is for reading: it cannot be imported or replayed in place of the original")
	}
	return err
}

func (r *redactRun) toOutput(name string, opts []leak.Option) error {
	file, err := r.group.Open(name)
	if err != nil {
		return err
	}
	p, info := r.printer(), file.Info()
	if err := p.CheckBinary(); err != nil && info.IsBinary {
		return err
	}
	known, err := leak.Learn(file)
	if err != nil {
		return err
	}
	report, err := known.Redact(p, file, opts...)
	if err != nil {
		return err
	}
	r.Note("redacted " + removed(report))
	if !r.all && report.Secrets == 0 && !report.IsPlainText && (report.Masked == 0 || !info.HasResources) {
		r.Warn(info.Name + " has no value that is marked secret, so any secret in it is still there, as after pulumi stack output --show-secrets; --all keeps no values")
	} else {
		r.noteWhatStays(report.StandIns)
	}
	r.warnOf(report.Gaps)
	return nil
}

func (r *redactRun) toFolder(names []string, opts []leak.Option) error {
	// A signal must not end the process before the unfinished copies are removed.
	interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer release()
	defer context.AfterFunc(interrupted, r.stop)()
	written, gaps, err := leak.RedactFiles(r.group, r.out, names, opts...)
	if err != nil {
		return err
	}
	marked, standIns := 0, 0
	for _, one := range written {
		r.Note(one.To + ": redacted " + removed(one.Report))
		marked, standIns = marked+one.Secrets+one.Copies, standIns+one.StandIns
	}
	if !r.all && marked == 0 {
		r.Warn("no file has the contents of a secret, so any secret in them is still there; --all keeps no values")
	}
	r.noteWhatStays(standIns)
	r.warnOf(gaps)
	return nil
}

func (r *redactRun) noteWhatStays(standIns int) {
	if r.all {
		r.Note("stand-ins replace " + render.Count(standIns, "different value") +
			"; keys outside secrets, types, URNs and resource names stay, so read those before you share the copy")
	} else {
		r.Note("it cannot know a secret that nothing marks, or a copy that is under 8 bytes or was altered; read the copy before you share it, or use --all")
	}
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
	if report.Masked > 0 {
		return strings.Join(parts, ", ") + "; " + render.Count(report.Masked, "secret") + " arrived masked"
	}
	return strings.Join(parts, ", ")
}
