package view

import (
	"cmp"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/compare"
)

// Diff prints the changes as they are found, and returns their summary.
func Diff(p *render.Printer, c *compare.Comparison) (compare.Summary, error) {
	if p.WantsJSON() {
		return diffJSON(p, c)
	}
	var table *render.Table
	resource := ""
	endResource := func() {
		if table != nil {
			table.End()
			p.Printf("\n")
		}
	}
	for change, err := range c.Changes() {
		if err = cmp.Or(err, p.Err()); err != nil {
			return compare.Summary{}, err
		}
		if table == nil || change.Resource != resource {
			endResource()
			if table, resource = p.Table("  "), change.Resource; resource != "" {
				p.Printf("%s\n", p.Paint(render.Bold, render.Safe(resource)))
			}
		}
		table.AddRow(changeRow(p, "", change))
	}
	endResource()
	summary, err := c.Summary()
	printSummary(p, summary)
	return summary, err
}

func printSummary(p *render.Printer, s compare.Summary) {
	if s.NotCompared != nil {
		p.Printf("%s\n", p.Paint(render.Bold, "Not compared"))
		for _, sentence := range s.NotCompared {
			p.Printf("%s", p.Paragraph("  ? ", render.Safe(sentence)))
		}
		p.Printf("\n")
	}
	line := render.Count(s.Differences, "difference")
	if s.Incomparable > 0 {
		line += ", and " + render.Count(s.Incomparable, "secret") + " not comparable without the key"
	}
	p.Printf("%s\n", line)
}

type diffRow struct {
	Resource string       `json:"resource"`
	Path     codec.Path   `json:"path"`
	Change   []string     `json:"change"`
	Old      *codec.Value `json:"old,omitempty"`
	New      *codec.Value `json:"new,omitempty"`
}

func diffJSON(p *render.Printer, c *compare.Comparison) (compare.Summary, error) {
	list := p.JSONList("changes")
	for change, err := range c.Changes() {
		if err != nil {
			return compare.Summary{}, err
		}
		if !list.Add(diffRow{change.Resource, change.Path, change.Words, change.Old, change.New}) {
			return compare.Summary{}, list.End()
		}
	}
	summary, err := c.Summary()
	if err != nil || summary.NotCompared == nil {
		return summary, cmp.Or(err, list.End())
	}
	return summary, list.EndWith("notCompared", summary.NotCompared)
}
