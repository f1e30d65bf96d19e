package check

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/lint"
)

// Finding is a lint.Finding that is safe to print.
type Finding struct {
	Rule     lint.Rule     `json:"rule"`
	Severity lint.Severity `json:"severity"`
	File     string        `json:"file"`
	Resource string        `json:"resource"`
	Path     string        `json:"path"`
	Message  string        `json:"message"`
	Fix      string        `json:"fix"`
}

// Printable masks a finding in a file.
func Printable(p *render.Printer, file *secrets.File, f lint.Finding) Finding {
	if f.NeedsKey {
		// The file knows better than the rule why there is no key.
		if _, why := file.Key(); why != nil {
			f.Fix = secrets.Cure(why)
		}
	}
	return Finding{f.Rule, f.Severity, file.Name, p.Text(string(f.Resource)), p.Path(f.Path), p.Text(f.Message), f.Fix}
}

var severityStyles = map[lint.Severity]render.Style{lint.Error: render.Red, lint.Warning: render.Yellow, lint.Info: render.Cyan}

// Print prints a finding, with more lines of a label and text before its cause.
func (f Finding) Print(p *render.Printer, lines ...[2]string) {
	heading := p.Paint(severityStyles[f.Severity], string(f.Severity)) + " " + string(f.Rule)
	if f.Path != "" {
		heading += " at " + p.Paint(render.Bold, f.Path)
	}
	p.Printf("%s\n", heading)
	for _, line := range lines {
		p.Labelled(line[0], line[1])
	}
	p.Labelled("Cause", f.Message)
	p.Labelled("Cure", f.Fix)
}

// PrintText prints the findings for people, and a last line that sums them up.
func (r *Report) PrintText(p *render.Printer) {
	for _, result := range r.Results {
		for i := 0; i < len(result.Findings) && p.Err() == nil; i++ {
			f := Printable(p, result.File, result.Findings[i])
			f.Print(p, [2]string{"File", f.File}, [2]string{"Resource", f.Resource})
			p.Printf("\n")
		}
	}
	p.Printf("%s", p.Paragraph("", r.lastLine()))
}

// PrintJSON prints the findings for scripts.
func (r *Report) PrintJSON(p *render.Printer) error {
	list := p.JSONList("findings")
	for _, result := range r.Results {
		for _, finding := range result.Findings {
			if !list.Add(Printable(p, result.File, finding)) {
				break
			}
		}
	}
	return list.End()
}
