package form

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Listed is one copy of a resource, without its values.
type Listed struct {
	URN  resourceref.URN
	Copy string
	// Line is where the file first speaks of it.
	Line int
	// Sizes has the number of its inputs and of its outputs, as far as the file has them.
	Sizes map[Role]int
	// Steps are what a plan, a preview or an event log says is done to it.
	Steps []string
}

// List returns every resource that the file speaks of, in the file's order. Unlike
// [File.Resources] that includes one that is only deleted, or only in a provider's calls.
func (f *File) List() (all []Listed, err error) {
	if err := f.checkHasResources("there is nothing to list; show prints its values"); err != nil {
		return nil, err
	}
	positions := map[resourceref.URN]int{}
	var last resourceref.URN
	for r, err := range f.Records(nil) {
		if err != nil {
			return nil, err
		}
		urn := r.About(last)
		if urn == "" || r.IsRepeated() {
			continue
		}
		last = urn
		if _, isKnown := positions[urn]; !isKnown || f.Form.Is(ListsEachOnce) {
			positions[urn], all = len(all), append(all, Listed{urn, r.Copy, r.Piece.Line, map[Role]int{}, nil})
		}
		for _, step := range r.Steps() {
			if listed := &all[positions[urn]]; !slices.Contains(listed.Steps, step) {
				listed.Steps = append(listed.Steps, strings.Clone(step))
			}
		}
		sizes := all[positions[urn]].Sizes
		for _, field := range r.Fields {
			// A log writes an empty bag where a message has nothing to say about it.
			if size := inspect.Of(field.Value).Len(); field.Final && (field.Role == Inputs || field.Role == Outputs) && size > 0 {
				sizes[field.Role] = size
			}
		}
	}
	return all, nil
}

// checkHasResources returns an error if the file is one value, or is damaged.
func (f *File) checkHasResources(consequence string) error {
	if f.Form.Is(HasResources) {
		return nil
	}
	// A damaged file passes for plain JSON until it is read.
	if _, err := f.Count(); err != nil {
		return err
	}
	return f.Explain(fmt.Errorf("this is %s and has no resources, so %s", f.Form.Name, consequence))
}

// Steps returns what the record says is done to its resource, such as "update" or "replace".
func (r *Record) Steps() []string {
	if decision, is := r.Decision(); is {
		return []string{decision.Step}
	}
	if r.Call != nil || len(r.options) == 0 {
		return nil
	}
	// A step stands beside the resource's new state, or its goal.
	step := fieldAt(inspect.Of(r.Value), r.options[:len(r.options)-1]...)
	if op := step.Field("op").Text(); op != "" {
		return []string{op}
	}
	return textsOf(step.Field("steps"))
}
