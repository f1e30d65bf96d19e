package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

const unchecked = "not compared in full"

// counts says how many references have each verdict, and what was not looked at.
func (o *FolderOverview) counts() (text string) {
	var counts []string
	s := o.summary
	verdicts := []string{"stale", "broken", "elided", "without a producer", "ambiguous", "may change", unchecked, "up to date"}
	for i, count := range []int{s.Stale, s.Broken, s.Elided, s.Absent, s.Ambiguous, s.MayChange, s.Unchecked, s.Current} {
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
	for _, e := range o.worstFirst() {
		// With no key this would be most references, so each gets only its name.
		if e.verdicts[0] == unchecked && e.lines == nil && !p.Full {
			sealed = append(sealed, render.Safe(e.consumer))
		} else if !e.isCurrent() {
			e.print(p)
		}
	}
	if sealed != nil {
		p.Printf("\n%s", p.Paragraph("", "Plain outputs are up to date, but secrets were not compared, in: "+render.List(slices.Compact(sealed))))
	}
	o.printKeyAdvice(p)
}

// worstFirst puts first the references in which an input holds an output that has changed.
func (o *FolderOverview) worstFirst() []entry {
	used := slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return !e.isUsed })
	return append(used, slices.DeleteFunc(slices.Clone(o.entries), func(e entry) bool { return e.isUsed })...)
}

// PrintReaders prints all the references, which are those to one stack.
func (o *FolderOverview) PrintReaders(p *render.Printer, producer string) {
	o.printReaders(p, producer, "", "These are the stacks that may use an output. State records all the outputs of a reference, "+
		"and not which of them the program reads.")
}

// PrintSupposed is PrintReaders for a producer whose outputs were taken from a file.
func (o *FolderOverview) PrintSupposed(p *render.Printer, producer string) {
	s := o.summary
	outcome := "no reader would break"
	switch {
	case s.Faulty > 0:
		outcome = p.Paint(render.Red, render.Count(s.Faulty, "reference")+" would break")
	case s.Stale+s.Ambiguous+s.MayChange+s.Unchecked+s.Unreadable > 0:
		outcome = "no reader is known to break"
	}
	p.Printf("%s\n", p.Paragraph("", "With this change, "+outcome+"."))
	remark := ""
	if o.anyUnheld {
		remark = "An output that no input holds may still be used. The program may test it, or export it again."
	}
	o.printReaders(p, producer, "would break", remark)
}

// printReaders puts alarm beside each reference that is faulty, and remark below them all.
func (o *FolderOverview) printReaders(p *render.Printer, producer, alarm, remark string) {
	p.Printf("%s", p.Paragraph("", render.Count(len(o.entries), "reference")+" to "+p.Paint(render.Bold, render.Safe(producer))+
		" in "+render.Count(o.summary.Stacks, "stack")+o.counts()))
	if len(o.entries) == 0 {
		return
	}
	p.Printf("\n")
	table := p.Table("  ")
	for _, e := range o.entries {
		cells := []string{render.Safe(e.consumer), e.paintVerdicts(p)}
		if e.isFaulty && alarm != "" {
			cells = append(cells, p.Paint(render.Red, alarm))
		}
		table.Add(cells...)
	}
	if table.End(); remark != "" {
		p.Printf("\n%s", p.Paragraph("", remark))
	}
	for _, e := range o.worstFirst() {
		if !e.isCurrent() {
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
	if e.isFaulty {
		style = render.Red
	} else if e.isCurrent() {
		style = render.Green
	}
	return p.Paint(style, strings.Join(e.verdicts, ", "))
}
