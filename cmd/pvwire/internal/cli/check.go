package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
)

const sarifFormat = "sarif"

var failOnWords = []string{string(lint.Error), string(lint.Warning), string(lint.Info)}

// checkRun is one run of check: its flags, and what it has found.
type checkRun struct {
	*session
	failOn string
	ignore []string
	report check.Report
}

func checkCommand(s *session) *cobra.Command {
	run := &checkRun{session: s}
	c := command(&cobra.Command{
		Use:   "check FILE|FOLDER...",
		Short: "Find values that are broken or will reach a consumer wrongly",
		Long: `Find values that are legal but hurt, and give the place, cause and cure of each.
The exit status is 1 if a finding is as severe as --fail-on. With --fail-on info
it is also 1 if any secret stayed sealed, or a log is cut off.

In a folder it checks the JSON files and Pulumi.<stack>.yaml files that are
Pulumi's. Encrypted secrets are looked into when the passphrase is set;
PULUMI_CONFIG_PASSPHRASE and PULUMI_CONFIG_PASSPHRASE_FILE are both tried.

--output sarif writes SARIF 2.1.0, with lines, for code scanning.`,
		Example: `  pvwire check export.json
  pulumi stack export --show-secrets | pvwire check -
  pvwire check plan.json --secrets-from Pulumi.dev.yaml --output json
  pvwire check . --fail-on warning --ignore too-large --output sarif`,
		Annotations: map[string]string{extraFormat: sarifFormat},
	}, 1, -1, run.run)
	c.Flags().StringVar(&run.failOn, "fail-on", string(lint.Error), "the least `severity` that fails: error, warning or info")
	c.Flags().StringArrayVar(&run.ignore, "ignore", nil, "leave out a `RULE[:PATH]`, at or below that property path")
	s.completeWith(c, "fail-on", failOnWords...)
	return c
}

// run goes on past a file that cannot be read.
func (c *checkRun) run(names []string) error {
	if err := oneOf("--fail-on", c.failOn, failOnWords...); err != nil {
		return err
	}
	exceptions := make([]check.Exception, len(c.ignore))
	for i, text := range c.ignore {
		var err error
		if exceptions[i], err = check.ParseException(text); err != nil {
			return fmt.Errorf("--ignore %s: %w", text, err)
		}
	}
	c.finder.Keys.BothPassphrases = true
	c.report.Missed = c.finder.LearnBorrowed()
	c.report.Results = check.Examine(c.open(names), c.unread)
	for _, result := range c.report.Results {
		if result.File.Form.Is(form.Guessed) {
			c.Note(result.File.Name + " is no state, plan, preview, log or config, so it was read as one pasted bag of values")
		}
	}
	for i, exception := range exceptions {
		if !c.report.Ignore(exception) {
			c.Note("--ignore " + c.ignore[i] + " matched no finding")
		}
	}
	c.foundIf(c.report.Fails(lint.Severity(c.failOn)))
	return c.print()
}

func (c *checkRun) print() error {
	if len(c.report.Results) == 0 && c.options.Format != sarifFormat {
		return nil
	}
	switch p := c.finder.PrinterDespiteFaults(); {
	case p.Format == sarifFormat:
		return c.report.PrintSARIF(p, version())
	case p.WantsJSON():
		return c.report.PrintJSON(p)
	default:
		c.report.PrintText(p)
		return nil
	}
}

func (c *checkRun) unread(err error) {
	c.fail(err)
	c.report.Unread = append(c.report.Unread, err)
}

// open opens the files that are named, and those in the folders that are.
func (c *checkRun) open(names []string) (files []*secrets.File) {
	inFolder := map[*secrets.File]bool{}
	for _, name := range names {
		isFolder := source.IsFolder(name)
		for _, found := range c.expand(name, isFolder) {
			if file, err := c.finder.Open(found); err != nil {
				c.unread(err)
			} else {
				files, inFolder[file] = append(files, file), isFolder
			}
		}
	}
	if len(files) < 2 && !slices.ContainsFunc(names, source.IsFolder) {
		return files
	}
	for i, isEncrypted := range c.finder.Unlock(files) {
		// A folder often has stacks of other people, which stay sealed and are reported as such.
		if file := files[i]; isEncrypted && inFolder[file] {
			if _, err := file.Key(); errors.Is(err, passphrase.ErrWrongPassphrase) {
				file.KeepSealed()
			}
		}
	}
	return files
}

func (c *checkRun) expand(name string, isFolder bool) (names []string) {
	if !isFolder {
		return []string{name}
	}
	for found, err := range c.report.FilesIn(name) {
		if err != nil {
			c.unread(err)
		} else {
			names = append(names, found)
		}
	}
	if names == nil {
		c.unread(source.Named(name, errors.New("this folder has no state, plan, preview, log or stack config")))
	}
	return names
}
