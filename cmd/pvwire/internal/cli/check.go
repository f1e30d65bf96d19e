package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/lint"
)

func checkCommand(s *session) *cobra.Command {
	return command(&cobra.Command{
		Use:   "check FILE...",
		Short: "Find values that are broken or will reach a consumer wrongly",
		Long: `Find values that are legal but hurt, and give the place, cause and cure of each.
The exit status is 1 only if a finding is an error. Encrypted secrets are looked
into when the passphrase is set.`,
		Example: `  pvwire check export.json
  pulumi stack export --show-secrets | pvwire check -
  pvwire check plan.json --secrets-from Pulumi.dev.yaml --output json`,
	}, 1, -1, func(names []string) error { return runCheck(s, names) })
}

// runCheck goes on past a file that cannot be read.
func runCheck(s *session, names []string) error {
	var files []*secrets.File
	for _, name := range names {
		if file, err := s.finder.Open(name); err != nil {
			s.fail(err)
		} else {
			files = append(files, file)
		}
	}
	if len(files) > 1 {
		s.finder.Unlock(files)
	}
	var results []check.Result
	room := check.MostFindings
	for _, file := range files {
		findings, err := check.File(file, room)
		if err != nil {
			s.fail(err)
			continue
		}
		if file.Form.Is(form.Guessed) {
			s.Note(file.Name + " is no state, plan, preview, log or config, so it was read as one pasted bag of values")
		}
		results, room = append(results, check.Result{File: file, Findings: findings}), room-len(findings)
	}
	if results == nil {
		return nil
	}
	s.foundIf(check.Count(results, lint.Error) > 0)
	p := s.finder.PrinterDespiteFaults()
	if p.WantsJSON() {
		return check.PrintJSON(p, results)
	}
	check.PrintText(p, results)
	return nil
}
