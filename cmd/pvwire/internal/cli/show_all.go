package cli

import (
	"cmp"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/locate"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
)

// showAll prints every resource, sorted by URN, because the engine's order changes from one
// run to the next.
func showAll(q *query) error {
	p, err := q.finder.Printer()
	if err != nil {
		return err
	}
	resources, err := q.file.HoldResources(nil)
	if err != nil {
		return err
	}
	slices.SortStableFunc(resources, func(a, b form.Resource) int { return cmp.Or(cmp.Compare(a.URN, b.URN), cmp.Compare(a.Copy, b.Copy)) })
	if len(resources) == 0 {
		q.Note(q.file.Name + " has the values of no resource")
	}
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("values")
	}
	for i, r := range resources {
		whole := compare.WithOptions(r)
		v, err := openToShow(q, locate.Target{File: q.file, Whole: whole, Part: whole})
		if err = cmp.Or(err, p.Err()); err != nil {
			return err
		}
		if title := p.Text(r.Title()); list != nil {
			p.FlatOf(list, title, codec.Path{}, q.mask(p, v))
		} else {
			p.Section(i, title, q.mask(p, v))
		}
	}
	if list == nil {
		return nil
	}
	return list.End()
}

// noteOtherResources tells the user who got {} for a stack's outputs what else there is.
func noteOtherResources(q *query) error {
	resources, err := q.file.List()
	var names []string
	for _, r := range resources[:min(len(resources), render.MostListed+1)] {
		names = append(names, cmp.Or(r.URN.Name(), string(r.URN)))
	}
	if names == nil {
		q.Note("the stack has no outputs and no resources")
	} else {
		q.Note("the stack has no outputs; it has " + render.Count(len(resources), "resource") + ": " + render.List(names) +
			"; see them with --all, or one with --resource")
	}
	return err
}
