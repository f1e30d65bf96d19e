package cli

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

func (a *app) diffCommand() *cobra.Command {
	return a.resourceFlag(command(&cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the changes between two files, by resource and path",
		Long: `List the changes between two files of any form, by resource and path. Resources
are matched by type and name, so two stacks can be compared. A file with one
property bag is compared with the other's stack outputs.

Secrets are compared by their contents where there is a key. Otherwise they are
"not comparable", which does not count as a difference for the exit status.

` + twoPassphrasesHelp,
		Example: `  pvwire diff before.json after.json
  pvwire diff dev.json prod.json --resource db
  pulumi stack output --json | pvwire diff export.json -`,
	}, 2, 2, a.diff))
}

// change is a codec.Change that is safe to print.
type change struct {
	Resource string       `json:"resource"`
	Path     string       `json:"path"`
	Change   []string     `json:"change"`
	Old      *codec.Value `json:"old,omitempty"`
	New      *codec.Value `json:"new,omitempty"`
	what     codec.Difference
}

// compared is one resource, or one bag, on one side.
type compared struct {
	key, title string
	sides      map[input.Side]codec.Value
}

func (a *app) diff(args []string) error {
	files, err := a.openPair(args)
	if err != nil {
		return err
	}
	var sides [2][]compared
	for i, f := range files {
		if sides[i], err = a.toCompare(f, files[0].HasResources() && files[1].HasResources()); err != nil {
			return err
		}
		for _, c := range sides[i] {
			for side, v := range c.sides {
				c.sides[side] = forComparing(f, v, fmt.Sprint(i))
			}
		}
		a.warnOfLosses(f)
	}
	changes := a.changes(sides[0], sides[1], files[0].Form == input.State && files[1].Form == input.State)
	if a.wantsJSON() {
		return a.printJSON(struct {
			Changes []change `json:"changes"`
		}{changes})
	}
	a.printChanges(changes)
	return nil
}

// wholeBag is the side of a comparison that is one bag and no resource.
const wholeBag input.Side = ""

func (a *app) toCompare(f *input.File, byResource bool) ([]compared, error) {
	if byResource && a.resource == "" {
		resources, err := f.Resources(f.OpenBags())
		return keyed(resources), err
	}
	find := f.Stack
	if a.resource != "" && (f.HasResources() || byResource) {
		find = func() (input.Resource, error) { return f.Find(a.resource) }
	}
	r, err := find()
	if err != nil {
		return nil, err
	}
	for side, v := range r.Sides {
		if r.Sides[side], err = f.Unseal(v); err != nil {
			return nil, f.Explain(err)
		}
	}
	if !byResource {
		r = input.Resource{Sides: map[input.Side]codec.Value{wholeBag: r.Sides[input.Outputs]}}
	}
	return []compared{{title: string(r.URN), sides: r.Sides}}, f.LearnSecrets()
}

// keyed names resources without their stack and project.
func keyed(resources []input.Resource) []compared {
	all, seen := make([]compared, len(resources)), map[string]int{}
	for i, r := range resources {
		key := fmt.Sprintf("%q %q %q %q", r.URN.ParentTypes(), r.URN.Type(), cmp.Or(r.URN.Name(), string(r.URN)), r.Copy)
		if r.IsStack {
			key = "stack"
		}
		seen[key]++
		all[i] = compared{fmt.Sprint(key, seen[key]), string(r.URN), r.Sides}
		if r.Copy != "" {
			all[i].title += " (" + r.Copy + ")"
		}
	}
	return all
}

// changes compares all sides of two state files, and else those that both files have.
func (a *app) changes(before, after []compared, allSides bool) []change {
	changes, left := []change{}, map[string]compared{}
	for _, c := range before {
		left[c.key] = c
	}
	for _, now := range after {
		then, existed := left[now.key]
		delete(left, now.key)
		if !existed {
			changes = append(changes, a.change(now.title, codec.Change{What: codec.Added}))
			continue
		}
		for _, c := range diffAcrossForms(then.value(now, allSides), now.value(then, allSides)) {
			changes = append(changes, a.change(now.title, c))
		}
	}
	for _, c := range before {
		if _, gone := left[c.key]; gone {
			changes = append(changes, a.change(c.title, codec.Change{What: codec.Removed}))
		}
	}
	return changes
}

func (c compared) value(other compared, allSides bool) codec.Value {
	if bag, ok := c.sides[wholeBag]; ok {
		return bag
	}
	shared := maps.Clone(c.sides)
	maps.DeleteFunc(shared, func(side input.Side, _ codec.Value) bool {
		_, inBoth := other.sides[side]
		return !inBoth && !allSides
	})
	return input.Resource{Sides: shared}.Value()
}

func (a *app) change(resource string, c codec.Change) change {
	if c.What&^codec.NotComparable != 0 {
		a.found()
	}
	result := change{Resource: a.text(resource), Path: a.path(c.Path), Change: strings.Split(c.What.String(), ", "), what: c.What}
	before, after := a.plain(c.Old), a.plain(c.New)
	if masked := !tree.Node(before).Same(tree.Node(c.Old)) || !tree.Node(after).Same(tree.Node(c.New)); masked && !a.ShowSecrets {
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

func (a *app) printChanges(changes []change) {
	var rows [][]string
	incomparable := 0
	for i, c := range changes {
		if c.what == codec.NotComparable {
			incomparable++
		}
		if rows = append(rows, a.changeRow(c)); i+1 < len(changes) && changes[i+1].Resource == c.Resource {
			continue
		}
		if c.Resource != "" {
			a.printf("%s\n", a.Paint(render.Bold, render.Safe(c.Resource)))
		}
		a.printf("%s\n", render.Table("  ", rows))
		rows = nil
	}
	summary := count(len(changes)-incomparable, "difference")
	if incomparable > 0 {
		summary += ", and " + count(incomparable, "secret") + " not comparable without the key"
	}
	a.printf("%s\n", summary)
}

func (a *app) changeRow(c change) []string {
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
			values = append(values, a.Line(*v))
		}
	}
	return []string{a.Paint(style, sign) + " " + cmp.Or(c.Path, "(all of it)"), a.Paint(style, c.what.String()), strings.Join(values, " → ")}
}
