package cli

import (
	"cmp"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/codec"
)

// showAll prints every resource, sorted, because the engine's order changes from one run to the next.
func showAll(q *query) error {
	p, count := q.valuePrinter(), 0
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("values")
	}
	for r, err := range q.file.SortedResources() {
		var v codec.Value
		if err == nil {
			v, err = openToShow(q, r.Part)
		}
		if err = cmp.Or(err, p.Err()); err != nil {
			return err
		}
		title := string(r.URN)
		if r.Copy != "" {
			title += " (" + r.Copy + ")"
		}
		if list != nil {
			p.FlatOf(list, title, codec.Path{}, v)
		} else {
			p.Section(count, title, v)
		}
		count++
	}
	if count == 0 {
		q.Note(q.info.Name + " has the values of no resource")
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
		names = append(names, view.NameOf(r.URN))
	}
	if names == nil {
		q.Note("the stack has no outputs and no resources")
	} else {
		q.Note("the stack has no outputs; it has " + render.Count(len(resources), "resource") + ": " + render.List(names) +
			"; see them with --all, or one with --resource")
	}
	return err
}
