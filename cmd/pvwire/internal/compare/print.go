package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// changes returns the group's changes as scripts get them: those of [Values], and then one
// with no [codec.Difference] for each secret whose nesting differs.
func (g group) changes() []codec.Change {
	if g.whole != 0 {
		return []codec.Change{{What: g.whole}}
	}
	return append(Values(g.before, g.after), nestingChanges(codec.Path{}, inspect.Reveal(g.before), inspect.Reveal(g.after))...)
}

// Print prints the changes as they are found, and reports whether any is a difference. A
// secret that is not comparable is none.
func (c *Files) Print(p *render.Printer) (differ bool, err error) {
	var out interface {
		add(group, []codec.Change) error
		end(skipped []string) error
	} = &textReport{Printer: p}
	if p.WantsJSON() {
		out = jsonReport{p, p.JSONList("changes")}
	}
	err = c.each(func(g group) error {
		changes := g.changes()
		if len(changes) == 0 {
			return nil
		}
		differ = differ || slices.ContainsFunc(changes, func(c codec.Change) bool { return c.What != codec.NotComparable })
		return out.add(g, changes)
	})
	if err != nil {
		return differ, err
	}
	return differ, out.end(c.skipped.sentences())
}

type jsonReport struct {
	*render.Printer
	list *render.JSONList
}

// change is a codec.Change that is safe to print.
type change struct {
	Resource string       `json:"resource"`
	Path     string       `json:"path"`
	Change   []string     `json:"change"`
	Old      *codec.Value `json:"old,omitempty"`
	New      *codec.Value `json:"new,omitempty"`
}

func (r jsonReport) add(g group, changes []codec.Change) error {
	title, before := r.Text(g.title), Mask(r.Printer, g.before)
	after := Mask(r.Printer, alignAssets(inspect.Reveal(g.before), inspect.Reveal(g.after)).Value())
	var lastCut *codec.Path
	for _, c := range changes {
		// The keys inside a plain copy of a secret are as secret as its values.
		if visible := min(before.Visible(c.Path), after.Visible(c.Path)); visible < c.Path.Len() {
			c = codec.Change{Path: codec.PathOf(c.Path.Steps()[:visible]...), What: codec.DataChanged}
			if lastCut != nil && lastCut.Equal(c.Path) {
				continue
			}
			lastCut = &c.Path
		}
		if !r.list.Add(r.row(title, c, before, after)) {
			return r.list.End()
		}
	}
	return nil
}

func (r jsonReport) row(title string, c codec.Change, before, after Masked) change {
	row := change{Resource: title, Path: r.Path(c.Path), Change: strings.Split(cmp.Or(c.What.String(), nestingChanged), ", ")}
	if c.Path.Len() == 0 && c.What&addedOrRemoved != 0 {
		return row
	}
	before, _ = before.At(c.Path) // A side that is absent is null.
	after, _ = after.At(c.Path)
	both := Together(before, after)
	if c.What&addedOrRemoved != 0 && !before.hasCopy() && !after.hasCopy() {
		both = []codec.Value{before.Shown(), after.Shown()}
	} else if before.hidesAnything() || after.hidesAnything() {
		both = []codec.Value{both[0].WithSecret(), both[1].WithSecret()}
	}
	if c.What != codec.Added {
		row.Old = &both[0]
	}
	if c.What != codec.Removed {
		row.New = &both[1]
	}
	return row
}

func (r jsonReport) end(skipped []string) error {
	if skipped == nil {
		return r.list.End()
	}
	return r.list.EndWith("notCompared", skipped)
}

type textReport struct {
	*render.Printer
	differences, incomparable int
}

func (r *textReport) add(g group, _ []codec.Change) error {
	if g.title != "" {
		r.Printf("%s\n", r.Paint(render.Bold, render.Safe(r.Text(g.title))))
	}
	table := r.Table("  ")
	if g.whole != 0 {
		row := Detail{What: g.whole}.Row(r.Printer, []string{g.whole.String()})
		table.Add(row.Cells...)
		r.differences++
	}
	for d := range Details(r.Printer, Mask(r.Printer, g.before), Mask(r.Printer, g.after), codec.Path{}) {
		if table.AddRow(d.Row(r.Printer, d.Words())); d.IsDifference() {
			r.differences++
		} else {
			r.incomparable++
		}
		if r.Err() != nil {
			break
		}
	}
	table.End()
	r.Printf("\n")
	return r.Err()
}

func (r *textReport) end(skipped []string) error {
	if skipped != nil {
		r.Printf("%s\n", r.Paint(render.Bold, "Not compared"))
		for _, sentence := range skipped {
			r.Printf("%s", r.Paragraph("  ? ", render.Safe(sentence)))
		}
		r.Printf("\n")
	}
	summary := render.Count(r.differences, "difference")
	if r.incomparable > 0 {
		summary += ", and " + render.Count(r.incomparable, "secret") + " not comparable without the key"
	}
	r.Printf("%s\n", summary)
	return nil
}
