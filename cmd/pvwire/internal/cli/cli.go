// Package cli holds the commands of pvwire.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

// The exit statuses.
const (
	exitClean = iota
	exitFound
	exitFailed
)

// app is one run of the command.
type app struct {
	stdout *bufio.Writer
	stderr io.Writer
	render.Values
	diagnostics diagnostics
	opener      input.Opener

	output   string
	resource string
	status   int
}

// Run runs one command line, and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdout: bufio.NewWriter(stdout), stderr: stderr}
	a.Terminal, a.diagnostics.terminal = render.TerminalOf(stdout), render.TerminalOf(stderr)
	a.opener = input.Opener{Stdin: stdin, Passphrases: onePassphrase, Warn: a.warn, Progress: a.progress, Started: time.Now()}
	defer a.opener.Close()

	root := a.root()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(a.stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		a.fail(err)
	}
	if a.Cut {
		a.note("long text was cut; --full shows all of it")
	}
	a.endProgress()
	if err := a.stdout.Flush(); err != nil {
		a.fail(fmt.Errorf("cannot write the result: %w", err))
	}
	a.flushDiagnostics()
	return a.status
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "pvwire",
		Short: "Show, check and compare the property values in Pulumi's files",
		Long: `pvwire shows, checks and compares the property values in Pulumi's files. It works
offline, changes no file, and prints no secret without --show-secrets.

FILE is an export, a checkpoint, a stack's outputs, a preview, a saved plan, an
event log, a gRPC log, a protobuf Struct or a pasted piece of JSON, perhaps
compressed. "-" is standard input. The passphrase comes from
PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE.

The exit status is 0 if nothing is wrong, 1 for an error found or a difference,
and 2 if the job could not be done.`,
		Example: `  pulumi stack export --show-secrets | pvwire stackref -
  pvwire check producer.json`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			return oneOf("--output", a.output, "text", "json")
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.ShowSecrets, "show-secrets", false, "print secrets in the clear")
	flags.StringVarP(&a.output, "output", "o", "text", "text, or json for scripts")
	flags.StringVar(&a.opener.SecretsFrom, "secrets-from", "", "take the salt from this export or Pulumi.<stack>.yaml, as a plan needs")
	flags.BoolVar(&a.Full, "full", false, "do not cut long text")
	completeWith(root, "output", "text", "json")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(a.stackrefCommand(), a.checkCommand(), a.showCommand(), a.getCommand(),
		a.diffCommand(), a.redactCommand(), a.convertCommand(), a.hashCommand())
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// command fills in what all commands share. most is -1 for any number of arguments.
func command(c *cobra.Command, least, most int, run func(args []string) error) *cobra.Command {
	c.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return errors.New("usage: " + cmd.UseLine())
		}
		return nil
	}
	c.RunE = func(_ *cobra.Command, args []string) error { return run(args) }
	return c
}

func (a *app) resourceFlag(c *cobra.Command) *cobra.Command {
	c.Flags().StringVarP(&a.resource, "resource", "r", "", "work on the resource with this name or URN")
	return c
}

func oneOf(flag, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s takes one of %s", flag, strings.Join(allowed, ", "))
	}
	return nil
}

func completeWith(c *cobra.Command, flag string, words ...string) {
	// This fails only for a flag that does not exist.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
