package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
)

func (a *app) printReference(r referenceReport) {
	a.printf("Stack reference to %s\n\n", a.Paint(render.Bold, render.Safe(cmp.Or(r.Stack, "a stack whose name is not known"))))
	switch {
	case !r.Known:
		a.printf("  This file does not have the reference's outputs. An export or a gRPC log does.\n")
	case len(r.Outputs) > 0:
		a.printf("%s", render.Table("  ", a.outputRows(r.Outputs)))
	}
	gap := "\n"
	for _, output := range r.Outputs {
		if inner := output.SecretPaths; len(inner) > 0 && !output.Value.IsSecret() && !a.ShowSecrets {
			a.printf("%s%s", gap, a.Paragraph("  ", render.KeyName(output.Name)+" is secret as a whole because of "+input.List(inner)))
			gap = ""
		}
	}
	for _, f := range r.Failures {
		a.printf("\n%s", a.Paragraph("", a.Paint(render.Red, string(f.Language)+" fails")+" on the whole reference, whichever output it reads: "+
			cmp.Or(f.Path, "it")+" holds "+f.Reason+"."))
	}
	a.printFindingsOnce(r)
	a.printProducerAdvice(r.Outputs)
}

func (a *app) outputRows(outputs []outputReport) [][]string {
	heading := []string{"OUTPUT", "SENT AS", "NODE", "PYTHON", "GO", "", ""}
	if outputs[0].Producer != "" {
		heading[5] = "PRODUCER"
	}
	if a.ShowSecrets {
		heading[6] = "VALUE"
	}
	for i, title := range heading {
		heading[i] = a.Paint(render.Faint, title)
	}
	rows := [][]string{heading}
	for _, o := range outputs {
		row := []string{render.KeyName(o.Name), a.shortShape(o.Sent), a.cell(o.Node), a.cell(o.Python), a.cell(o.Go), string(o.Producer), ""}
		if o.Producer != same && o.Producer != notComparable {
			row[5] = a.Paint(render.Red, row[5])
		}
		if a.ShowSecrets && o.Value != nil {
			row[6] = a.Line(*o.Value)
		}
		rows = append(rows, row)
	}
	return rows
}

func (a *app) shortShape(shape string) string {
	const widest = 36
	if runes := []rune(shape); len(runes) > widest && !a.Full {
		return string(runes[:widest-1]) + "…"
	}
	return cmp.Or(shape, "-")
}

func (a *app) cell(r *receipt) string {
	switch {
	case r == nil:
		return "-"
	case r.Status == "fails":
		return a.Paint(render.Red, "FAILS")
	case r.Status == "raw-envelope":
		return a.Paint(render.Red, "RAW ENVELOPE")
	case r.Status == "elided":
		return a.Paint(render.Red, "ELIDED")
	case r.Status == "sealed":
		return "secret ?"
	case r.Secret:
		return "secret " + r.kind
	}
	return r.kind
}

// printFindingsOnce gives one cause and cure for all the places that share them.
func (a *app) printFindingsOnce(r referenceReport) {
	type kind struct {
		severity lint.Severity
		message  string
	}
	var order []finding
	paths := map[kind][]string{}
	for _, f := range r.Findings {
		key := kind{f.Severity, f.Message}
		if paths[key] = append(paths[key], f.Path); len(paths[key]) == 1 {
			order = append(order, f)
		}
	}
	slices.SortStableFunc(order, func(x, y finding) int { return cmp.Compare(severityRank[x.Severity], severityRank[y.Severity]) })
	for _, f := range order {
		f.Path = strings.Join(paths[kind{f.Severity, f.Message}], ", ")
		var lines [][2]string
		for _, o := range r.Outputs {
			if f.Rule == lint.NestedSecret && o.Node != nil && o.Node.Status == "raw-envelope" {
				lines = append(lines, [2]string{"Node", "getOutput(" + codec.String(o.Name).String() + ") gives " + o.Node.Shape})
			}
		}
		a.printf("\n")
		a.printFinding(f, lines...)
	}
}

var severityRank = map[lint.Severity]int{lint.Error: 0, lint.Warning: 1, lint.Info: 2}

func (a *app) printProducerAdvice(outputs []outputReport) {
	const updateCure = "update the consumer, which reads the reference anew"
	for _, advice := range []struct {
		status      comparison
		cause, cure string
	}{
		{stale, "the producer exports another value now", updateCure},
		{missing, "the producer exports it now, but did not when the consumer last ran", updateCure},
		{removed, "the producer no longer exports it, so the consumer will get nothing", "export it again, or stop reading it"},
		{elided, "the producer's secret has contents, but the consumer got {}", "give the consumer the producer's key, and update it"},
		{notComparable, "a secret is sealed or masked on one side", "give the passphrases of both stacks, or exports that show secrets"},
	} {
		var names []string
		for _, o := range outputs {
			if o.Producer == advice.status {
				names = append(names, render.KeyName(o.Name))
			}
		}
		if names != nil {
			a.printf("\n%s", a.Paragraph(a.Paint(render.Yellow, string(advice.status))+": ", strings.Join(names, ", ")))
			a.printLabelled("Cause", advice.cause)
			a.printLabelled("Cure", advice.cure)
		}
	}
}
