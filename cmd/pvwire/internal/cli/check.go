package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
)

const sarifFormat = "sarif"

var failOnWords = []string{string(lint.Error), string(lint.Warning), string(lint.Info)}

// checkRun is one run of check, with its flags.
type checkRun struct {
	*session
	failOn, baseline string
	ignore           []string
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
Pulumi's. Encrypted secrets are looked into when a passphrase is given. Each
--passphrase-file, and both of Pulumi's variables, are tried on every stack.

With --schema it also checks each value's type and secrecy. --output sarif
writes SARIF 2.1.0, with lines and fingerprints, for code scanning.`,
		Example: `  pvwire check export.json
  pulumi stack export --show-secrets | pvwire check -
  pvwire check plan.json --secrets-from Pulumi.dev.yaml --output json
  pvwire check export.json --schema aws.json
  pvwire check . --output json > baseline.json
  pvwire check . --fail-on warning --baseline baseline.json --output sarif`,
		Annotations: map[string]string{extraFormat: sarifFormat},
	}, 1, -1, run.run)
	c.Flags().StringVar(&run.failOn, "fail-on", string(lint.Error), "the least `severity` that fails: error, warning or info")
	c.Flags().StringArrayVar(&run.ignore, "ignore", nil, "leave out a `RULE[:PATH]`, at or below that property path")
	c.Flags().StringVar(&run.baseline, "baseline", "", "accept the findings in this `file`, an earlier check --output json")
	s.completeWith(c, "fail-on", failOnWords...)
	return c
}

func (c *checkRun) run(names []string) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	report, err := check.Paths(c.group, names, opts...)
	if err != nil {
		return err
	}
	c.warnOf(report.Gaps)
	c.fail(report.Unread...)
	for _, note := range report.Notes {
		c.Note(note)
	}
	c.foundIf(report.Fails(lint.Severity(c.failOn)))
	switch p := c.printer(); {
	case p.Format == sarifFormat:
		return view.SARIF(p, report, version())
	case report.Files > 0:
		return view.Check(p, report)
	}
	return nil
}

func (c *checkRun) options() (opts []check.Option, err error) {
	if err := oneOf("--fail-on", c.failOn, failOnWords...); err != nil {
		return nil, err
	}
	for _, text := range c.ignore {
		rule, pattern, _ := strings.Cut(text, ":")
		path, err := codec.ParsePath(pattern)
		if err == nil && rule == "" {
			err = errors.New("it takes RULE or RULE:PATH")
		}
		if err != nil {
			return nil, fmt.Errorf("--ignore %s: %w", text, err)
		}
		opts = append(opts, check.Ignore(lint.Rule(rule), path))
	}
	if c.output.Format == sarifFormat {
		opts = append(opts, check.WithLines(), check.WithFingerprints())
	}
	if c.baseline == "" {
		return opts, nil
	}
	earlier, err := c.readBaseline()
	if err != nil {
		return nil, fmt.Errorf("--baseline: %w", err)
	}
	return append(opts, check.Baseline(earlier)), nil
}

// readBaseline passes on none of the decoder's errors, which may quote a file that was named by mistake.
func (c *checkRun) readBaseline() ([]check.Finding, error) {
	const mostMiB = 512
	text, err := c.readText(c.baseline, mostMiB)
	if err != nil {
		return nil, err
	}
	var report struct{ Findings *[]check.Finding }
	if json.Unmarshal(text, &report) != nil || report.Findings == nil {
		return nil, errors.New(c.baseline + ": this is not a report of pvwire check --output json")
	}
	return *report.Findings, nil
}
