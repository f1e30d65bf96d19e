package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/trace"
)

// Overview prints one line for each resource in a log.
func Overview(p *render.Printer, o trace.Overview) error {
	if p.WantsJSON() {
		list := p.JSONList("resources")
		for _, r := range o.Resources {
			if !list.Add(r) {
				break
			}
		}
		return list.End()
	}
	table := p.Table("")
	for _, r := range o.Resources {
		row := overviewRow(p, r)
		if o.FromPlanner {
			row.Tail = row.Tail[1:]
		}
		table.AddRow(row)
	}
	table.End()
	if len(o.Resources) == 0 {
		p.Printf("no call in this log is about a resource\n")
	}
	return nil
}

func overviewRow(p *render.Printer, r trace.Resource) render.Row {
	var calls []string
	for _, call := range r.Calls {
		if calls = append(calls, render.Safe(call.Method)); call.Count > 1 {
			calls[len(calls)-1] += fmt.Sprintf("×%d", call.Count)
		}
	}
	outcome := p.Paint(styleOf(r.Verdict), r.Verdict)
	switch {
	case r.Error != "":
		start, suffix := p.Shorten(r.Error)
		outcome += " in " + render.Safe(start) + suffix
	case r.Engine != nil:
		outcome = withDecision(p, r.Verdict, r.Engine)
	case r.Properties != nil:
		outcome += ": " + render.List(r.Properties)
	}
	if outcome != "" {
		outcome = "→ " + outcome
	}
	var notes []string
	for _, note := range r.Notes {
		notes = append(notes, render.Safe(note))
	}
	return render.Row{
		Below: notes,
		Cells: []string{p.Paint(render.Bold, render.Safe(r.Name)), p.Paint(render.Faint, render.Safe(r.Type.Name()))},
		Tail:  []string{cmp.Or(strings.Join(calls, " "), p.Paint(render.Faint, "no provider calls")), outcome},
	}
}

// withDecision puts what the engine will do before the reason why it has the last word.
func withDecision(p *render.Printer, verdict string, d *trace.Decision) string {
	text := p.Paint(styleOf(d.Verdict), d.Verdict)
	if d.Properties != nil {
		text += ": " + render.List(d.Properties)
	}
	switch {
	case verdict == d.Verdict:
		return text
	case verdict == "left to the engine":
		return text + " (" + verdict + ")"
	case d.Verdict == "replace":
		return text + " (by replaceOnChanges)"
	}
	// The calls that followed show that the engine had another reason.
	return p.Paint(styleOf(verdict), verdict)
}

func styleOf(verdict string) render.Style {
	switch verdict {
	case "same", "no changes", "left to the engine":
		return render.Plain
	case "replace", "delete", "failed":
		return render.Red
	}
	return render.Yellow
}

// Journey prints each hop, with what changed in it.
func Journey(p *render.Printer, j *trace.Journey) error {
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONListAfter(map[string]resourceref.URN{"resource": j.URN}, "hops")
	} else {
		p.Printf("%s\n", p.Paint(render.Bold, render.Safe(string(j.URN))))
	}
	for hop := range j.Hops() {
		for i := range hop.Causes {
			hop.Causes[i].Reason = render.WithFlags(hop.Causes[i].Reason)
		}
		if list == nil {
			printHop(p, hop)
		} else if err := hopJSON(list, hop); err != nil {
			return err
		}
		if p.Err() != nil {
			return p.Err()
		}
	}
	if list == nil {
		return nil
	}
	return list.End()
}

type hopChange struct {
	Of     string       `json:"of"`
	Path   codec.Path   `json:"path"`
	InJSON string       `json:"inJSON,omitempty"`
	Change []string     `json:"change"`
	Old    *codec.Value `json:"old,omitempty"`
	New    *codec.Value `json:"new,omitempty"`
}

// hopJSON streams the changes, because each repeats its path, and one hop may have millions.
func hopJSON(list *render.JSONList, hop trace.Hop) error {
	changes := list.ListAfter(hop, "changes")
	for _, bag := range hop.Bags {
		for c := range bag.InPlace {
			if !changes.Add(hopChange{bag.Of, c.Path, c.InJSON.String(), c.Words, c.Old, c.New}) {
				break
			}
		}
	}
	return changes.End()
}

func printHop(p *render.Printer, hop trace.Hop) {
	heading := render.Pad(hop.From+" → "+hop.To, len("provider - engine")) + "  " + p.Paint(render.Bold, render.Safe(hop.Method))
	if hop.Preview && (hop.Message == "request" || hop.From == "planner") {
		heading += " (preview)"
	}
	if hop.Engine != nil {
		heading += ": " + withDecision(p, hop.Verdict, hop.Engine)
	} else if hop.Verdict != "" {
		heading += ": " + p.Paint(styleOf(hop.Verdict), hop.Verdict)
	}
	p.Printf("%s\n", heading)
	for _, note := range hop.Notes {
		printLines(p, "    ", note)
	}
	for _, failure := range hop.Errors {
		printLines(p, "    "+p.Paint(render.Red, "error")+"  ", failure)
	}
	isPrinted := map[*trace.Cause]bool{}
	for _, c := range hop.Causes {
		if whole := cmp.Or(c.List, &c); !isPrinted[whole] {
			isPrinted[whole] = true
			printCause(p, *whole)
			if whole.IgnoredBy != nil {
				p.Printf("%s", p.Paragraph(causeIndent, "ignoreChanges covers this path ("+render.Safe(strings.Join(whole.IgnoredBy, ", "))+"), and the provider reported it all the same"))
			}
		}
	}
	table := p.Table("    ")
	for _, bag := range hop.Bags {
		prefix := ""
		if len(hop.Bags) > 1 {
			prefix = bag.Of + ": "
		}
		for c := range bag.Changes {
			if p.Err() != nil {
				return
			}
			row := changeRow(p, prefix, c)
			if bag.IsFirst {
				row.Cells = []string{placeOf(prefix, c)}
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

func printCause(p *render.Printer, c trace.Cause) {
	p.Printf("    %s\n", strings.TrimSpace(c.Path.String()+"  "+p.Paint(render.Yellow, render.Safe(c.Kind))))
	values := []*codec.Value{c.OldInput, c.Stored, c.NewInput}
	isLong := c.Changes != nil && slices.ContainsFunc(values, func(v *codec.Value) bool { return v != nil && len(v.String()) > longestPlain })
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
	from := "what is stored"
	if c.FromOldInput {
		from = "the old"
	}
	p.Printf("%s", p.Paragraph(causeIndent, c.Reason+"; from "+from+" to the new input:"))
	table = p.Table(causeIndent)
	for change := range c.Changes {
		if p.Err() != nil {
			return
		}
		change.Path = c.Path.Join(change.Path)
		table.AddRow(changeRow(p, "", change))
	}
	table.End()
}
