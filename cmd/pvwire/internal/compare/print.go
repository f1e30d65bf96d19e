package compare

import (
	"cmp"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// change is a codec.Change that is safe to print.
type change struct {
	Resource string       `json:"resource"`
	Path     string       `json:"path"`
	Change   []string     `json:"change"`
	Old      *codec.Value `json:"old,omitempty"`
	New      *codec.Value `json:"new,omitempty"`
	what     codec.Difference
}

// Print prints the changes as they are found, and returns how many are differences. A secret
// that is not comparable is none.
func (c *Files) Print(p *render.Printer) (differences int, err error) {
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("changes")
	}
	incomparable := 0
	err = c.Each(func(group Group) error {
		for _, one := range group.Changes {
			if one.What == codec.NotComparable {
				incomparable++
			} else {
				differences++
			}
			if list != nil && !list.Add(printable(p, group.Title, one)) {
				return list.End()
			}
		}
		if list == nil {
			printGroup(p, group)
		}
		return p.Err()
	})
	switch {
	case err != nil:
		return differences, err
	case list != nil:
		return differences, list.End()
	}
	summary := render.Count(differences, "difference")
	if incomparable > 0 {
		summary += ", and " + render.Count(incomparable, "secret") + " not comparable without the key"
	}
	p.Printf("%s\n", summary)
	return differences, nil
}

func printable(p *render.Printer, resource string, c codec.Change) change {
	result := change{Resource: p.Text(resource), Path: p.Path(c.Path), Change: strings.Split(c.What.String(), ", "), what: c.What}
	before, after := p.Plain(c.Old), p.Plain(c.New)
	if masked := !inspect.Of(before).Same(inspect.Of(c.Old)) || !inspect.Of(after).Same(inspect.Of(c.New)); masked && !p.ShowSecrets {
		// The other side is likely an older or newer secret.
		before, after = before.WithSecret(), after.WithSecret()
	}
	wholeResource := c.Path.Len() == 0 && c.What&(codec.Added|codec.Removed) != 0
	if c.What != codec.Added && !wholeResource {
		result.Old = &before
	}
	if c.What != codec.Removed && !wholeResource {
		result.New = &after
	}
	return result
}

func printGroup(p *render.Printer, group Group) {
	if len(group.Changes) == 0 {
		return
	}
	if group.Title != "" {
		p.Printf("%s\n", p.Paint(render.Bold, render.Safe(p.Text(group.Title))))
	}
	table := p.Table("  ")
	for _, c := range group.Changes {
		if p.Err() == nil {
			table.Add(row(p, printable(p, "", c))...)
		}
	}
	table.End()
	p.Printf("\n")
}

func row(p *render.Printer, c change) []string {
	sign, style := "~", render.Yellow
	switch c.what {
	case codec.Added:
		sign, style = "+", render.Green
	case codec.Removed:
		sign, style = "-", render.Red
	case codec.NotComparable:
		sign, style = "?", render.Faint
	}
	var values []string
	for _, v := range []*codec.Value{c.Old, c.New} {
		if v != nil && c.what&(codec.Added|codec.Removed|codec.DataChanged) != 0 {
			values = append(values, p.Line(*v))
		}
	}
	return []string{p.Paint(style, sign) + " " + cmp.Or(c.Path, "(all of it)"), p.Paint(style, c.what.String()), strings.Join(values, " → ")}
}
