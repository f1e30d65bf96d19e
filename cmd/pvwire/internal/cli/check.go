package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/lint"
)

func (a *app) checkCommand() *cobra.Command {
	return command(&cobra.Command{
		Use:   "check FILE...",
		Short: "Find values that are broken or will reach a consumer wrongly",
		Long: `Find values that are legal but hurt, and give the place, cause and cure of each.
The exit status is 1 only if a finding is an error. Encrypted secrets are looked
into when the passphrase is set.`,
		Example: `  pvwire check export.json
  pulumi stack export --show-secrets | pvwire check -
  pvwire check plan.json --secrets-from Pulumi.dev.yaml --output json`,
	}, 1, -1, a.check)
}

// finding is a lint.Finding that is safe to print.
type finding struct {
	Rule     lint.Rule     `json:"rule"`
	Severity lint.Severity `json:"severity"`
	File     string        `json:"file"`
	Resource string        `json:"resource"`
	Path     string        `json:"path"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
}

func (a *app) check(names []string) error {
	findings, failed := []finding{}, 0
	for _, name := range names {
		found, err := a.checkFile(name)
		if err != nil {
			a.fail(err)
			failed++
		}
		findings = append(findings, found...)
	}
	switch {
	case failed == len(names):
		return nil
	case a.wantsJSON():
		return a.printJSON(struct {
			Findings []finding `json:"findings"`
		}{findings})
	}
	counts := map[lint.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
		a.printFinding(f, [2]string{"File", f.File}, [2]string{"Resource", f.Resource})
		a.printf("\n")
	}
	a.printf("%s and %s in %s\n", count(counts[lint.Error], "error"), count(counts[lint.Warning], "warning"), count(len(names)-failed, "file"))
	return nil
}

func (a *app) checkFile(name string) ([]finding, error) {
	f, err := a.opener.Open(name)
	if err != nil {
		return nil, err
	}
	found := lint.CheckAll(func(yield func(lint.Bag) bool) {
		for bag, bagErr := range f.OpenBags() {
			if f.PrintsMasks() {
				bag.Value = withMasksSealed(bag.Value, "")
			}
			if bagErr != nil {
				err = bagErr
			}
			if err != nil || !yield(bag.Bag) {
				return
			}
		}
	})
	if err != nil {
		return nil, err
	}
	a.warnOfLosses(f)
	return a.printable(f, found), nil
}

// printable also notes the errors among the findings, for the exit status.
func (a *app) printable(f *input.File, found []lint.Finding) []finding {
	findings := make([]finding, len(found))
	for i, one := range found {
		if one.Severity == lint.Error {
			a.found()
		}
		if one.Rule == lint.Sealed && strings.Contains(one.Message, "encrypted") {
			// The file knows better than the rule why there is no key.
			if _, why := f.Key(); why != nil {
				one.Fix = input.Cure(why)
			}
		}
		findings[i] = finding{one.Rule, one.Severity, f.Name, a.text(string(one.Resource)), a.path(one.Path), a.text(one.Message), one.Fix}
	}
	return findings
}

var severityStyles = map[lint.Severity]render.Style{lint.Error: render.Red, lint.Warning: render.Yellow, lint.Info: render.Cyan}

// printFinding writes a finding with the labelled lines that are not empty.
func (a *app) printFinding(f finding, lines ...[2]string) {
	heading := a.Paint(severityStyles[f.Severity], string(f.Severity)) + " " + string(f.Rule)
	if f.Path != "" {
		heading += " at " + a.Paint(render.Bold, f.Path)
	}
	a.printf("%s\n", heading)
	for _, line := range append(lines, [2]string{"Cause", f.Message}, [2]string{"Cure", f.Fix}) {
		a.printLabelled(line[0], line[1])
	}
}

func (a *app) printLabelled(label, text string) {
	if text != "" {
		a.printf("%s", a.Paragraph("  "+render.Pad(a.Paint(render.Faint, label), len("Resource  ")), render.Safe(text)))
	}
}
