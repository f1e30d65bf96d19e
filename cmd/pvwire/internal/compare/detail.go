package compare

import (
	"cmp"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Detail is one change that [Details] found. It gives out nothing that is not masked.
type Detail struct {
	Path string
	// InJSON is the path within the JSON text that the string at Path holds.
	InJSON string
	What   codec.Difference
	// Nesting says that a secret holds other secrets in different places than before.
	Nesting bool
	// Respelled says that two different strings hold the same JSON.
	Respelled bool

	before, after Masked
}

// IsDifference is false for secrets that could not be compared.
func (d Detail) IsDifference() bool { return d.What != codec.NotComparable }

// Words names the ways in which the value changed.
func (d Detail) Words() (words []string) {
	if d.What != 0 {
		words = strings.Split(d.What.String(), ", ")
	}
	if d.Respelled {
		words[0] = "same JSON, spelled differently"
	}
	if d.Nesting {
		words = append(words, nestingChanged)
	}
	return words
}

// LostSecrecy reports whether a secret became plain, or has fewer secret parts.
func (d Detail) LostSecrecy() bool {
	return d.What&codec.SecrecyChanged != 0 && !d.after.raw.IsSecret()
}

// Unknowns reports which sides are unknown.
func (d Detail) Unknowns() (before, after bool) {
	return d.before.raw.Data().Tag() == inspect.Unknown, d.after.raw.Data().Tag() == inspect.Unknown
}

// Values returns the two sides, and nil for one that does not exist.
func (d Detail) Values() (before, after *codec.Value) {
	switch d.What {
	case codec.Added:
		return nil, new(d.after.Shown())
	case codec.Removed:
		return new(d.before.Shown()), nil
	}
	if a, b, ok := printableTexts(d.before, d.after); ok {
		return new(codec.String(a)), new(codec.String(b))
	}
	both := Together(d.before, d.after)
	return &both[0], &both[1]
}

// Place returns the path for people.
func (d Detail) Place() string {
	if d.InJSON != "" {
		return strings.TrimSpace(d.Path + " » " + d.InJSON)
	}
	return cmp.Or(d.Path, "(all of it)")
}

// Row returns the change as a row of a table, with the given words for it.
func (d Detail) Row(p *render.Printer, words []string) render.Row {
	sign, style := "~", render.Yellow
	switch d.What {
	case codec.Added:
		sign, style = "+", render.Green
	case codec.Removed:
		sign, style = "-", render.Red
	case codec.NotComparable:
		sign, style = "?", render.Faint
	}
	row := render.Row{Cells: []string{p.Paint(style, sign) + " " + d.Place(), p.Paint(style, strings.Join(words, ", "))}}
	switch before, after := d.Values(); {
	case before == nil || after == nil:
		row.Tail = []string{p.Line(*cmp.Or(before, after))}
	case d.What&codec.DataChanged != 0 && !d.Respelled:
		row.Tail, row.Below = contrast(p, *before, *after)
	case d.What&codec.SecrecyChanged != 0:
		row.Tail = []string{render.Shape(d.before.raw), "→ " + render.Shape(d.after.raw)}
	case d.What&codec.DependenciesChanged != 0:
		row.Tail = []string{dependencies(p, d.before), "→ " + dependencies(p, d.after)}
	}
	if d.Nesting {
		row.Below = append(row.Below, render.Shape(d.before.raw)+" → "+render.Shape(d.after.raw),
			p.Paint(render.Faint, "a Node program gets each inner secret as a raw envelope"))
	}
	return row
}

func contrast(p *render.Printer, before, after codec.Value) (tail, below []string) {
	a, aIsText := before.AsString()
	b, bIsText := after.AsString()
	if aIsText && bIsText && (hasLines(a) || hasLines(b)) {
		return nil, changedLines(p, a, b)
	}
	a, b = p.Contrast(before, after)
	return []string{a, "→ " + b}, nil
}

func hasLines(text string) bool { return strings.Contains(strings.TrimSuffix(text, "\n"), "\n") }

func dependencies(p *render.Printer, m Masked) string {
	var names []string
	for _, urn := range m.shown.Value().AllDependencies() {
		names = append(names, render.Safe(p.Text(cmp.Or(urn.Name(), string(urn)))))
	}
	return cmp.Or(render.List(names), "none")
}
