package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const twoPassphrasesHelp = `If the two files have different passphrases, give each with --passphrase-file, or
set both PULUMI_CONFIG_PASSPHRASE and PULUMI_CONFIG_PASSPHRASE_FILE. Every
passphrase is tried on both files.`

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

func withResourceFlag(resource *string, c *cobra.Command) *cobra.Command {
	c.Flags().StringVarP(resource, "resource", "r", "", "work on the resource with this name or URN")
	return c
}

func oneOf(flag, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s takes one of %s", flag, strings.Join(allowed, ", "))
	}
	return nil
}

func asksForCompletions(args []string) bool {
	return slices.Contains(args, cobra.ShellCompRequestCmd) || slices.Contains(args, cobra.ShellCompNoDescRequestCmd)
}

// completeWith gives a shell the values of a flag. Cobra keeps such a flag in a global map
// for good, and the whole session with it, so other runs leave that out.
func (s *session) completeWith(c *cobra.Command, flag string, words ...string) {
	if !s.completing {
		return
	}
	// This fails only for a flag that does not exist.
	_ = c.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}
