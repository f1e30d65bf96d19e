package view

import (
	"cmp"
	"strings"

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
	resource, showsIncidental := "", false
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
			if change.Resource != "" || table != nil {
				p.Printf("%s\n", p.Paint(render.Bold, render.Safe(cmp.Or(change.Resource, "the file as a whole"))))
			}
			table, resource = p.Table("  "), change.Resource
		}
		table.AddRow(changeRow(p, "", change))
		showsIncidental = showsIncidental || change.Incidental
	}
	endResource()
	summary, err := c.Summary()
	if names := c.AlsoDiffer(); names != nil && !showsIncidental {
		p.Printf("%s\n", p.Paragraph("", "Also differ, as two runs of one program may: "+render.Safe(strings.Join(names, ", "))+" (--all shows them)"))
	}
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
	Resource   string       `json:"resource"`
	Path       codec.Path   `json:"path"`
	Change     []string     `json:"change"`
	Old        *codec.Value `json:"old,omitempty"`
	New        *codec.Value `json:"new,omitempty"`
	Incidental bool         `json:"incidental,omitempty"`
}

func diffJSON(p *render.Printer, c *compare.Comparison) (compare.Summary, error) {
	list := p.JSONListAfter(struct {
		AlsoDiffer []string `json:"alsoDiffer,omitempty"`
	}{c.AlsoDiffer()}, "changes")
	for change, err := range c.Changes() {
		if err != nil {
			return compare.Summary{}, err
		}
		if !list.Add(diffRow{change.Resource, change.Path, change.Words, change.Old, change.New, change.Incidental}) {
			return compare.Summary{}, list.End()
		}
	}
	summary, err := c.Summary()
	if err != nil || summary.NotCompared == nil {
		return summary, cmp.Or(err, list.End())
	}
	return summary, list.EndWith("notCompared", summary.NotCompared)
}
