package refs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/stackref"
)

// Print prints the report for people.
func (r Report) Print(p *render.Printer) {
	p.Printf("Stack reference to %s\n\n", p.Paint(render.Bold, render.Safe(cmp.Or(r.Stack, "a stack whose name is not known"))))
	switch {
	case !r.Known:
		p.Printf("  This file does not have the reference's outputs. An export or a gRPC log does.\n")
	case len(r.Outputs) > 0:
		printOutputs(p, r.Outputs)
	}
	gap := "\n"
	for _, output := range r.Outputs {
		if inner := output.SecretPaths; len(inner) > 0 && !output.Value.IsSecret() && !p.ShowSecrets {
			p.Printf("%s%s", gap, p.Paragraph("  ", render.KeyName(output.Name)+" is secret as a whole because of "+render.List(inner)))
			gap = ""
		}
	}
	for _, note := range receiptNotes(r.Outputs) {
		p.Printf("%s%s", gap, p.Paragraph("  ", note))
		gap = ""
	}
	for _, f := range r.Failures {
		p.Printf("\n%s", p.Paragraph("", f.describe(p)+"."))
	}
	printFindingsOnce(p, r)
	printProducerAdvice(p, r)
}

func (f failure) describe(p *render.Printer) string {
	verb := " fails"
	if f.Language.Panics(f.Reason) {
		verb = " panics"
	}
	return p.Paint(render.Red, string(f.Language)+verb) + " on the whole reference, whichever output it reads: " +
		cmp.Or(f.Path, "it") + " holds " + string(f.Reason)
}

// receiptNotes says what the table of outputs has no room for.
func receiptNotes(outputs []outputReport) (notes []string) {
	var withRefs, unknownIn []string
	for _, o := range outputs {
		if o.holdsRef {
			withRefs = append(withRefs, render.KeyName(o.Name))
		}
	}
	if withRefs != nil {
		notes = append(notes, "In "+render.List(withRefs)+", Node and Python get a resource's ID, or a component's URN, as a string, "+
			"unless the program imports that resource's package")
	}
	for i, language := range stackref.Languages() {
		if slices.ContainsFunc(outputs, func(o outputReport) bool { r := o.receipts()[i]; return r != nil && r.Preview != nil }) {
			unknownIn = append(unknownIn, string(language))
		}
	}
	if unknownIn != nil {
		notes = append(notes, "The table is for an update. In a preview, every output is unknown in "+strings.Join(unknownIn, " and "))
	}
	return notes
}

func printOutputs(p *render.Printer, outputs []outputReport) {
	heading := []string{"OUTPUT", "SENT AS", "NODE", "PYTHON", "GO", "", ""}
	if outputs[0].Producer != "" {
		heading[5] = "PRODUCER"
	}
	if p.ShowSecrets {
		heading[6] = "VALUE"
	}
	for i, title := range heading {
		heading[i] = p.Paint(render.Faint, title)
	}
	table := p.Table("  ")
	table.Add(heading...)
	for _, o := range outputs {
		row := []string{render.KeyName(o.Name), shortShape(p, o.Sent), cell(p, o.Node), cell(p, o.Python), cell(p, o.Go), string(o.Producer), ""}
		if o.Producer.differs() {
			row[5] = p.Paint(render.Red, row[5])
		}
		if p.ShowSecrets && o.Value != nil {
			row[6] = p.Line(*o.Value)
		}
		table.Add(row...)
	}
	table.End()
}

func shortShape(p *render.Printer, shape string) string {
	const widest = 36
	if runes := []rune(shape); len(runes) > widest && !p.Full {
		return string(runes[:widest-1]) + "…"
	}
	return cmp.Or(shape, "-")
}

func cell(p *render.Printer, r *receipt) string {
	switch {
	case r == nil:
		return "-"
	case r.panics:
		return p.Paint(render.Red, "PANICS")
	case r.Status == arrivesNil && r.kind == codec.KindNull.String():
		return p.Paint(render.Red, "NIL")
	case r.Status == arrivesNil:
		return p.Paint(render.Red, "PARTLY NIL")
	case r.Status == fails:
		return p.Paint(render.Red, "FAILS")
	case r.Status == rawEnvelope:
		return p.Paint(render.Red, "RAW ENVELOPE")
	case r.Status == arrivesElided:
		return p.Paint(render.Red, "ELIDED")
	case r.Status == staysSealed:
		return "secret ?"
	case r.Secret:
		return "secret " + r.kind
	}
	return r.kind
}

// printFindingsOnce gives one cause and cure for all the places that share them.
func printFindingsOnce(p *render.Printer, r Report) {
	type kind struct {
		severity     lint.Severity
		message, fix string
	}
	var order []check.Finding
	paths := map[kind][]string{}
	for _, f := range r.Findings {
		key := kind{f.Severity, f.Message, f.Fix}
		if paths[key] = append(paths[key], f.Path); len(paths[key]) == 1 {
			order = append(order, f)
		}
	}
	slices.SortStableFunc(order, func(x, y check.Finding) int { return cmp.Compare(severityRank[x.Severity], severityRank[y.Severity]) })
	for _, f := range order {
		f.Path = strings.Join(paths[kind{f.Severity, f.Message, f.Fix}], ", ")
		var lines [][2]string
		if f.Rule == lint.NestedSecret {
			lines = rawEnvelopeLines(r.Outputs)
		}
		p.Printf("\n")
		f.Print(p, lines...)
	}
}

func rawEnvelopeLines(outputs []outputReport) (lines [][2]string) {
	for _, o := range outputs {
		if o.Node != nil && o.Node.Status == rawEnvelope {
			lines = append(lines, [2]string{"Node", "getOutput(" + codec.String(o.Name).String() + ") gives " + o.Node.Shape})
		}
	}
	return lines
}

var severityRank = map[lint.Severity]int{lint.Error: 0, lint.Warning: 1, lint.Info: 2}

const (
	updateCure  = "update the consumer, which reads the reference anew"
	mendedCure  = "the producer has been mended, so " + updateCure
	removedCure = "export it again, or stop reading it"
	elidedCure  = "give the consumer the producer's key, and update it"
)

func printProducerAdvice(p *render.Printer, r Report) {
	if r.whyNotFound != "" {
		p.Printf("\n%s", p.Paragraph(p.Paint(render.Yellow, "not compared")+": ", render.Safe(r.whyNotFound)))
	}
	for _, advice := range []struct {
		status      comparison
		cause, cure string
	}{
		{stale, "the producer exports another value now", updateCure},
		{missing, "the producer exports it now, but did not when the consumer last ran", "none is needed; the consumer gets it with its next update"},
		{removed, "the producer no longer exports it, so the consumer will get nothing", removedCure},
		{elided, "the producer's secret has contents, but the consumer got {}", elidedCure},
		{notComparable, "a secret is sealed or masked on one side", "give the passphrases of both stacks, or exports that show secrets"},
	} {
		if r.comparisons[advice.status] {
			p.Printf("\n%s", p.Paragraph(p.Paint(render.Yellow, string(advice.status))+": ", strings.Join(r.namesOf(advice.status), ", ")))
			if advice.status == stale {
				rows, more := r.changeRows(p, stale)
				printRows(p, rows, more)
			}
			p.Labelled("Cause", advice.cause)
			p.Labelled("Cure", advice.cure)
		}
	}
}

// namesOf returns the outputs that stand to their producer in one way.
func (r Report) namesOf(status comparison) (names []string) {
	if r.NamesHidden {
		return []string{"outputs whose names are secret"}
	}
	for _, o := range r.Outputs {
		if o.Producer == status {
			names = append(names, render.KeyName(o.Name))
		}
	}
	return names
}

// changeRows returns the changes of some outputs, and how many more there are than are worth listing.
func (r Report) changeRows(p *render.Printer, statuses ...comparison) (rows []render.Row, more int) {
	for _, o := range r.Outputs {
		if slices.Contains(statuses, o.Producer) {
			rows, more = append(rows, o.rows...), more+o.moreChanges
		}
	}
	if len(rows) > render.MostListed && !p.Full {
		return slices.Clone(rows[:render.MostListed]), more + len(rows) - render.MostListed
	}
	return rows, more
}

func printRows(p *render.Printer, rows []render.Row, more int) {
	table := p.Table("  ")
	for _, row := range rows {
		table.AddRow(row)
	}
	if table.End(); more > 0 {
		p.Printf("  %s\n", p.More(more, "change"))
	}
}
