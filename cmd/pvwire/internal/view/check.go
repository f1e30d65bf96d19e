package view

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/tool/check"
)

var severityStyles = map[lint.Severity]render.Style{lint.Error: render.Red, lint.Warning: render.Yellow, lint.Info: render.Cyan}

// forUsers words a finding's cure with the command's flags.
func forUsers(f check.Finding) check.Finding {
	f.Fix = render.WithFlags(f.Fix)
	return f
}

// printFinding prints a finding at a place, with more lines of a label and text before its cause.
func printFinding(p *render.Printer, f check.Finding, place string, lines ...[2]string) {
	heading := p.Paint(severityStyles[f.Severity], string(f.Severity)) + " " + string(f.Rule)
	if place != "" {
		heading += " at " + p.Paint(render.Bold, place)
	}
	p.Printf("%s\n", heading)
	for _, line := range lines {
		p.Labelled(line[0], line[1])
	}
	p.Labelled("Cause", f.Message)
	p.Labelled("Cure", forUsers(f).Fix)
}

// Check prints the findings. For people, a last line sums them up.
func Check(p *render.Printer, report *check.Report) error {
	if p.WantsJSON() {
		list := p.JSONList("findings")
		for f := range report.Findings() {
			if !list.Add(forUsers(f)) {
				break
			}
		}
		return list.End()
	}
	for f := range report.Findings() {
		printFinding(p, f, f.Path.String(), [2]string{"File", f.File}, [2]string{"Resource", string(f.Resource)})
		if p.Printf("\n"); p.Err() != nil {
			return p.Err()
		}
	}
	p.Printf("%s", p.Paragraph("", report.String()))
	return nil
}
