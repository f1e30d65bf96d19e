package trace

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
)

// Print prints each hop, with what changed in it.
func (j *Journey) Print(p *render.Printer) error {
	if p.WantsJSON() {
		return j.printJSON(p)
	}
	p.Printf("%s\n", p.Paint(render.Bold, render.Safe(p.Text(string(j.urn)))))
	for s := range j.steps(p) {
		s.print(p)
	}
	return nil
}

type change struct {
	Of     form.Role    `json:"of"`
	Path   string       `json:"path"`
	InJSON string       `json:"inJSON,omitempty"`
	Change []string     `json:"change"`
	Old    *codec.Value `json:"old,omitempty"`
	New    *codec.Value `json:"new,omitempty"`
}

// printJSON streams the changes, because each repeats its path, and one hop may have millions.
func (j *Journey) printJSON(p *render.Printer) error {
	list := p.JSONListAfter(map[string]string{"resource": p.Text(string(j.urn))}, "hops")
	for s := range j.steps(p) {
		changes := list.ListAfter(s, "changes")
		for _, bag := range s.bags {
			for d := range bag.details {
				before, after := d.Values()
				if !changes.Add(change{bag.role, d.Path, d.InJSON, wordsFor(d), before, after}) {
					break
				}
			}
		}
		if err := changes.End(); err != nil {
			return err
		}
	}
	return list.End()
}

// wordsFor says which way a change of secrecy or of being known went.
func wordsFor(d compare.Detail) []string {
	words := d.Words()
	if i := slices.Index(words, codec.SecrecyChanged.String()); i >= 0 {
		if words[i] = "became secret"; d.LostSecrecy() {
			words[i] = "lost secrecy"
		}
	}
	switch wasUnknown, isUnknown := d.Unknowns(); {
	case d.What&codec.DataChanged == 0:
	case isUnknown:
		words[0] = "became unknown"
	case wasUnknown:
		words[0] = "became known"
	}
	return words
}

func (s step) print(p *render.Printer) {
	heading := render.Pad(s.From+" → "+s.To, len("provider - engine")) + "  " + p.Paint(render.Bold, render.Safe(s.Method))
	if s.Preview && s.Message == string(form.Request) {
		heading += " (preview)"
	}
	if s.Verdict != "" {
		heading += ": " + p.Paint(styleOf(s.Verdict), s.Verdict)
	}
	p.Printf("%s\n", heading)
	for _, note := range s.Notes {
		printLines(p, "    ", note)
	}
	for _, failure := range s.Errors {
		printLines(p, "    "+p.Paint(render.Red, "error")+"  ", failure)
	}
	for _, c := range s.Causes {
		c.print(p)
	}
	table := p.Table("    ")
	for _, bag := range s.bags {
		for d := range bag.details {
			if p.Err() != nil {
				return
			}
			if len(s.bags) > 1 {
				d.Path = string(bag.role) + ": " + d.Path
			}
			row := d.Row(p, wordsFor(d))
			if bag.isFirst {
				row.Cells = []string{d.Place()}
			}
			table.AddRow(row)
		}
	}
	table.End()
}

func printLines(p *render.Printer, label, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		p.Printf("%s", p.Paragraph(label, render.Safe(strings.TrimRight(line, "\r\n"))))
		label = render.Pad("", render.Width(label))
	}
}

// longestPlain is the length up to which a cause's values are easy to compare by eye.
const longestPlain = 56

const causeIndent = "      "

func (c cause) print(p *render.Printer) {
	p.Printf("    %s\n", strings.TrimSpace(c.Path+"  "+p.Paint(render.Yellow, render.Safe(c.Kind))))
	values := []*codec.Value{c.OldInput, c.Stored, c.NewInput}
	isLong := c.differ && slices.ContainsFunc(values, func(v *codec.Value) bool { return v != nil && len(v.String()) > longestPlain })
	table := p.Table(causeIndent)
	if !isLong || p.Full {
		for i, label := range []string{"old input", "provider stored", "new input"} {
			text := p.Paint(render.Faint, "none")
			if values[i] != nil {
				text = p.Line(*values[i])
			}
			table.AddRow(render.Row{Cells: []string{p.Paint(render.Faint, label)}, Tail: []string{text}})
		}
		table.End()
	}
	if !isLong {
		p.Printf("%s", p.Paragraph(causeIndent, c.Reason))
		return
	}
	p.Printf("%s", p.Paragraph(causeIndent, c.Reason+"; from "+c.fromName+" to the new input:"))
	table = p.Table(causeIndent)
	for d := range compare.Details(p, c.from, c.to, codec.Path{}) {
		if p.Err() != nil {
			return
		}
		d.Path = render.JoinPath(c.Path, d.Path)
		table.AddRow(d.Row(p, wordsFor(d)))
	}
	table.End()
}
