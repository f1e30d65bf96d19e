package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/refs"
)

// counts says how many references have each verdict, and what was not looked at.
func (o *FolderOverview) counts() (text string) {
	var counts []string
	s := o.summary
	verdicts := []refs.Verdict{refs.IsStale, refs.IsBroken, refs.IsElided, refs.IsOrphan, refs.IsAmbiguous, refs.IsUnchecked, refs.IsCurrent}
	for i, count := range []int{s.Stale, s.Broken, s.Elided, s.Absent, s.Ambiguous, s.Unchecked, s.Current} {
		if count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, verdicts[i]))
		}
	}
	if counts != nil {
		text = ": " + strings.Join(counts, ", ")
	}
	if count := s.Unreadable; count > 0 {
		text += ". " + render.Count(count, "more stack") + " could not be read"
	}
	return text + "."
}

// Print prints a summary, and then each reference that is not up to date.
func (o *FolderOverview) Print(p *render.Printer) {
	p.Printf("%s", p.Paragraph("", render.Count(len(o.entries), "reference")+" in "+render.Count(o.summary.Stacks, "stack")+o.counts()))
	var sealed []string
	for _, e := range o.entries {
		// With no key this would be most references, so each gets only its name.
		if e.verdicts[0] == refs.IsUnchecked && e.lines == nil && !p.Full {
			sealed = append(sealed, render.Safe(e.consumer))
		} else if e.verdicts[0] != refs.IsCurrent {
			e.print(p)
		}
	}
	if sealed != nil {
		p.Printf("\n%s", p.Paragraph("", "Plain outputs are up to date, but secrets were not compared, in: "+render.List(slices.Compact(sealed))))
	}
	o.printKeyAdvice(p)
}

// PrintReaders prints all the references, which are those to one stack.
func (o *FolderOverview) PrintReaders(p *render.Printer, producer string) {
	p.Printf("%s", p.Paragraph("", render.Count(len(o.entries), "reference")+" to "+p.Paint(render.Bold, render.Safe(producer))+
		" in "+render.Count(o.summary.Stacks, "stack")+o.counts()))
	if len(o.entries) == 0 {
		return
	}
	p.Printf("\n")
	table := p.Table("  ")
	for _, e := range o.entries {
		table.Add(render.Safe(e.consumer), e.paintVerdicts(p))
	}
	table.End()
	p.Printf("\n%s", p.Paragraph("", "These are the stacks that may use an output. State records all the outputs of a reference, "+
		"and not which of them the program reads."))
	for _, e := range o.entries {
		if e.verdicts[0] != refs.IsCurrent {
			e.print(p)
		}
	}
	o.printKeyAdvice(p)
}

func (o *FolderOverview) printKeyAdvice(p *render.Printer) {
	if slices.ContainsFunc(o.entries, func(e entry) bool { return e.sealed != "" }) {
		p.Printf("\n%s", p.Paragraph("", "To compare sealed secrets, set PULUMI_CONFIG_PASSPHRASE, and a second one in the file named by "+
			"PULUMI_CONFIG_PASSPHRASE_FILE; for a KMS, give --key-command."))
	}
}

func (e entry) print(p *render.Printer) {
	p.Printf("\n%s reads %s: %s\n", p.Paint(render.Bold, render.Safe(e.consumer)), render.Safe(e.producer), e.paintVerdicts(p))
	printRows(p, e.rows, e.moreRows)
	for _, line := range e.lines {
		p.Labelled(line[0], line[1])
	}
	p.Labelled("Sealed", e.sealed)
}

func (e entry) paintVerdicts(p *render.Printer) string {
	style := render.Yellow
	if e.hasFault() {
		style = render.Red
	} else if e.verdicts[0] == refs.IsCurrent {
		style = render.Green
	}
	return p.Paint(style, e.words())
}

func (e entry) words() string {
	words := make([]string, len(e.verdicts))
	for i, v := range e.verdicts {
		words[i] = string(v)
	}
	return strings.Join(words, ", ")
}
