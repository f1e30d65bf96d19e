package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/refs"
)

// References prints what each reference gives a program.
func References(p *render.Printer, reports []refs.Report) error {
	if p.WantsJSON() {
		list := p.JSONList("references")
		for _, r := range reports {
			list.Add(referenceJSON(r))
		}
		return list.End()
	}
	for i, r := range reports {
		if i > 0 {
			p.Printf("\n")
		}
		printReference(p, r)
	}
	return nil
}

func printReference(p *render.Printer, r refs.Report) {
	p.Printf("Stack reference to %s\n\n", p.Paint(render.Bold, render.Safe(cmp.Or(r.Stack, "a stack whose name is not known"))))
	switch {
	case !r.Known:
		p.Printf("  This file does not have the reference's outputs. An export or a gRPC log does.\n")
	case len(r.Outputs) > 0:
		printOutputs(p, r)
	}
	gap := "\n"
	for _, output := range r.Outputs {
		var inner []string
		for _, path := range output.SecretPaths {
			inner = append(inner, path.String())
		}
		if len(inner) > 0 && !output.Value.IsSecret() && !p.ShowSecrets {
			p.Printf("%s%s", gap, p.Paragraph("  ", render.KeyName(output.Name)+" is secret as a whole because of "+render.List(inner)))
			gap = ""
		}
	}
	for _, note := range receiptNotes(r.Outputs) {
		p.Printf("%s%s", gap, p.Paragraph("  ", note))
		gap = ""
	}
	for _, f := range r.Failures {
		p.Printf("\n%s", p.Paragraph("", describeFailure(p, f)+"."))
	}
	printFindingsOnce(p, r)
	printProducerAdvice(p, r)
}

func describeFailure(p *render.Printer, f refs.Failure) string {
	verb := " fails"
	if f.Language.Panics(f.Reason) {
		verb = " panics"
	}
	return p.Paint(render.Red, string(f.Language)+verb) + " on the whole reference, whichever output it reads: " +
		cmp.Or(f.Path.String(), "it") + " holds " + string(f.Reason)
}

// receiptNotes says what the table of outputs has no room for.
func receiptNotes(outputs []refs.Output) (notes []string) {
	var withRefs, unknownIn []string
	for _, o := range outputs {
		if o.HoldsReference {
			withRefs = append(withRefs, render.KeyName(o.Name))
		}
	}
	for _, o := range outputs {
		if o.Go != nil && o.Node != nil && o.Node.Secret && !o.Go.Secret && o.Go.Status == "ok" && !strings.Contains(o.Sent, "secret") {
			notes = append(notes, render.KeyName(o.Name)+" is listed in secretOutputNames but holds no secret, so Go gets it as plain")
		}
	}
	if withRefs != nil {
		notes = append(notes, "In "+render.List(withRefs)+", Node and Python get a resource's ID, or a component's URN, as a string, "+
			"unless the program imports that resource's package")
	}
	for i, language := range stackref.Languages() {
		if slices.ContainsFunc(outputs, func(o refs.Output) bool { r := receipts(o)[i]; return r != nil && r.Preview != nil }) {
			unknownIn = append(unknownIn, string(language))
		}
	}
	if unknownIn != nil {
		notes = append(notes, "The table is for an update. In a preview, every output is unknown in "+strings.Join(unknownIn, " and "))
	}
	return notes
}

// receipts are in the order of stackref.Languages.
func receipts(o refs.Output) []*refs.Receipt { return []*refs.Receipt{o.Node, o.Python, o.Go} }

func printOutputs(p *render.Printer, r refs.Report) {
	heading := []string{"OUTPUT", "SENT AS", "NODE", "PYTHON", "GO", "", ""}
	if r.Outputs[0].Producer != "" {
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
	for _, o := range r.Outputs {
		row := []string{render.KeyName(o.Name), shortShape(p, o.Sent), "", "", "", string(o.Producer), ""}
		for i, language := range stackref.Languages() {
			panics := slices.ContainsFunc(r.Failures, func(f refs.Failure) bool { return f.Language == language && language.Panics(f.Reason) })
			row[2+i] = cell(p, receipts(o)[i], panics)
		}
		if o.Producer == refs.Stale || o.Producer == refs.Removed || o.Producer == refs.Elided {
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

// alarms has the word for each status of a receipt that means trouble.
var alarms = map[string]string{"nil": "PARTLY NIL", "fails": "FAILS", "raw-envelope": "RAW ENVELOPE", "elided": "ELIDED"}

func cell(p *render.Printer, r *refs.Receipt, panics bool) string {
	switch {
	case r == nil:
		return "-"
	case panics:
		return p.Paint(render.Red, "PANICS")
	case r.Status == "nil" && r.Kind == codec.KindNull:
		return p.Paint(render.Red, "NIL")
	case alarms[r.Status] != "":
		return p.Paint(render.Red, alarms[r.Status])
	case r.Status == "sealed":
		return "secret ?"
	case r.Secret:
		return "secret " + r.Kind.String()
	}
	return r.Kind.String()
}

// printFindingsOnce gives one cause and cure for all the places that share them.
func printFindingsOnce(p *render.Printer, r refs.Report) {
	type kind struct {
		severity     lint.Severity
		message, fix string
	}
	var order []check.Finding
	paths := map[kind][]string{}
	for _, f := range r.Findings {
		key := kind{f.Severity, f.Message, f.Fix}
		if paths[key] = append(paths[key], f.Path.String()); len(paths[key]) == 1 {
			order = append(order, f)
		}
	}
	slices.SortStableFunc(order, func(x, y check.Finding) int { return cmp.Compare(severityRank[x.Severity], severityRank[y.Severity]) })
	for _, f := range order {
		var lines [][2]string
		if f.Rule == lint.NestedSecret {
			lines = rawEnvelopeLines(r.Outputs)
		}
		p.Printf("\n")
		printFinding(p, f, strings.Join(paths[kind{f.Severity, f.Message, f.Fix}], ", "), lines...)
	}
}

func rawEnvelopeLines(outputs []refs.Output) (lines [][2]string) {
	for _, o := range outputs {
		if o.Node != nil && o.Node.Status == "raw-envelope" {
			lines = append(lines, [2]string{"Node", "getOutput(" + codec.String(o.Name).String() + ") gives " + o.Node.Shape})
		}
	}
	return lines
}

var severityRank = map[lint.Severity]int{lint.Error: 0, lint.Warning: 1, lint.Info: 2}

const (
	updateCure  = "update the consumer, which reads the reference anew"
	removedCure = "export it again, or stop reading it"
	elidedCure  = "give the consumer the producer's key, and update it"
)

func printProducerAdvice(p *render.Printer, r refs.Report) {
	if r.WhyNotCompared != "" {
		p.Printf("\n%s", p.Paragraph(p.Paint(render.Yellow, "not compared")+": ", render.Safe(r.WhyNotCompared)))
	}
	for _, advice := range []struct {
		status      refs.Standing
		cause, cure string
	}{
		{refs.Stale, "the producer exports another value now", updateCure},
		{refs.Missing, "the producer exports it now, but did not when the consumer last ran", "none is needed; the consumer gets it with its next update"},
		{refs.Removed, "the producer no longer exports it, so the consumer will get nothing", removedCure},
		{refs.Elided, "the producer's secret has contents, but the consumer got {}", elidedCure},
		{refs.NotComparable, "a secret is sealed or masked on one side", "give the passphrases of both stacks, or exports that show secrets"},
	} {
		if r.Standings[advice.status] {
			p.Printf("\n%s", p.Paragraph(p.Paint(render.Yellow, string(advice.status))+": ", strings.Join(namesOf(r, advice.status), ", ")))
			if outputs := usedFirst(r, advice.status); advice.status == refs.Stale || advice.status == refs.Removed {
				// The heading already says all of a removed output that no input holds.
				rows, more := changeRows(p, slices.DeleteFunc(slices.Clone(outputs), func(o refs.Output) bool { return o.Producer == refs.Removed && len(o.UsedBy) == 0 }))
				printRows(p, rows, more)
				p.Labelled("Untraced", untracedLine(p, r, outputs))
			}
			p.Labelled("Cause", advice.cause)
			p.Labelled("Cure", advice.cure)
		}
	}
}

// namesOf returns the outputs that stand to their producer in one way.
func namesOf(r refs.Report, status refs.Standing) (names []string) {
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

// changeRows returns the changes of some outputs, each with the inputs that hold it, and how many
// more there are than are worth listing.
func changeRows(p *render.Printer, outputs []refs.Output) (rows []render.Row, more int) {
	for _, o := range outputs {
		var own []render.Row
		if o.Producer == refs.MayChange {
			own = append(own, render.Row{Cells: []string{"? " + codec.Path{}.Key(o.Name).String(), string(o.Producer)}, Tail: []string{"it is unknown in the plan"}})
		}
		for _, c := range o.Changes {
			if len(rows)+len(own) < render.MostListed || p.Full {
				own = append(own, changeRow(p, "", c))
			} else {
				more++
			}
		}
		if len(rows) >= render.MostListed && !p.Full {
			more += len(own)
			continue
		}
		if last := len(own) - 1; last >= 0 && len(o.UsedBy) > 0 {
			own[last].Below = append(own[last].Below, p.Paint(render.Bold, "used by")+" "+listUses(p, o.UsedBy))
		}
		rows = append(rows, own...)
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
