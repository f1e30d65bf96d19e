// Package cli parses the command line, and joins the tool packages to their views. Each
// command is one file, and one entry in commands.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/pvfile"
)

type newCommand func(*session) *cobra.Command

var commands = []newCommand{
	checkCommand, convertCommand, diffCommand, findCommand, getCommand, hashCommand, historyCommand,
	lsCommand, redactCommand, showCommand, stackrefCommand, traceCommand, typesCommand,
}

// extraFormat is the annotation of a command that has one more value for --output.
const extraFormat = "format"

// The exit statuses.
const (
	exitClean = iota
	exitFound
	exitFailed
)

// Run runs one command line, and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	output := render.NewOutput(stdout)
	s := &session{Diagnostics: render.NewDiagnostics(stderr), output: output, stdin: stdin, group: pvfile.NewGroup()}
	s.completing = asksForCompletions(args)

	root := rootCommand(s)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	if err != nil {
		output.Discard()
		s.fail(err)
	} else if output.CutText() {
		s.Note("long text was cut; --full shows all of it")
	}
	s.EndProgress()
	if writeErr := output.Flush(); writeErr != nil && !errors.Is(err, writeErr) {
		s.fail(writeErr)
	}
	s.finish()
	return s.status
}

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "pvwire",
		Short: "Show, check and compare the property values in Pulumi's files",
		Long: `pvwire shows, checks and compares the property values in Pulumi's files. It works
offline, changes no file, and prints no secret without --show-secrets.

FILE is an export, a checkpoint, a stack's outputs, a preview, a saved plan, an
event log, a gRPC log, a log of the CLI, a stack's settings, a list of config,
an import file, what pulumi prints with --output json, a protobuf Struct or a
pasted piece of JSON, perhaps compressed. "-" is standard input.

The passphrase comes from PULUMI_CONFIG_PASSPHRASE,
PULUMI_CONFIG_PASSPHRASE_FILE or --passphrase-file.

The exit status is 0 if nothing is wrong, 1 for an error found or a difference,
and 2 if the job could not be done.`,
		Example: `  pulumi stack export --show-secrets | pvwire stackref -
  pvwire check producer.json`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			formats := []string{"text", "json"}
			if extra, has := cmd.Annotations[extraFormat]; has {
				formats = append(formats, extra)
			}
			if err := oneOf("--output", s.output.Format, formats...); err != nil {
				return err
			}
			return s.start()
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&s.output.ShowSecrets, "show-secrets", false, "print secrets in the clear")
	flags.StringVarP(&s.output.Format, "output", "o", "text", "text, or json for scripts")
	flags.StringArrayVar(&s.secretsFrom, "secrets-from", nil,
		"know the secrets in this `file` too, an export or Pulumi.<stack>.yaml; the last one gives a plan its salt")
	flags.StringVar(&s.keyCommand, "key-command", "",
		"a shell command that reads a KMS's wrapped data key, and prints the key in base64 (or set PVWIRE_KEY_COMMAND)")
	flags.StringArrayVar(&s.passphraseFiles, "passphrase-file", nil, "also try the passphrase in this `file` on each stack; may be repeated")
	flags.StringArrayVar(&s.schemas, "schema", nil, "hide what the package schema in this `file` calls secret, and check values against it; may be repeated")
	flags.BoolVar(&s.output.Full, "full", false, "do not cut long text")
	s.completeWith(root, "output", "text", "json")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	for _, create := range commands {
		root.AddCommand(create(s))
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
