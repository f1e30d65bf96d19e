package pvfile

import (
	"cmp"
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Resource is the last that a file says of one resource.
type Resource struct {
	URN resourceref.URN
	// Copy is empty for a live resource. State may also have one that is "superseded", or one
	// such as "pending: creating".
	Copy string
	// Line is where the file first has its values.
	Line int
	// Part is a map of the "id", "inputs", "outputs", "replacementTrigger" and "options", as far
	// as the file has them. Options are spelled so that two runs that did the same give the same.
	Part
}

// Resources yields each resource as soon as the file has no more to say of it, and holds no
// others. An error is the last thing yielded.
func (f *File) Resources() iter.Seq2[Resource, error] {
	return streamed(f, func(file *secrets.File, m secrets.Masker, emit func(Resource) bool) error {
		for r, err := range file.Resources(nil) {
			if err != nil || !emit(maskedResource(file, m, r)) {
				return err
			}
		}
		return nil
	})
}

// SortedResources is [File.Resources] in the order of their URNs, which unlike the engine's is
// the same in every run. It holds them all, and fails if they take more than 1 GiB.
func (f *File) SortedResources() iter.Seq2[Resource, error] {
	return streamed(f, func(file *secrets.File, m secrets.Masker, emit func(Resource) bool) error {
		all, err := file.HoldResources(nil)
		slices.SortStableFunc(all, func(a, b form.Resource) int { return cmp.Or(cmp.Compare(a.URN, b.URN), cmp.Compare(a.Copy, b.Copy)) })
		for _, r := range all {
			if !emit(maskedResource(file, m, r)) {
				break
			}
		}
		return err
	})
}

func maskedResource(file *secrets.File, m secrets.Masker, r form.Resource) Resource {
	return Resource{m.URN(r.URN), m.Text(r.Copy), r.Line, maskedPart(file, m, codec.Path{}, changes.WithOptions(r))}
}

// Listed is a resource without its values.
type Listed struct {
	// URN, Copy and Line are as in [Resource].
	URN  resourceref.URN
	Copy string
	Line int
	// Inputs and Outputs count its properties.
	Inputs, Outputs int
	// Steps are what a plan, a preview or an event log says is done to it, in the engine's
	// words: "same", "create", "update", "replace", "delete" and so on.
	Steps []string
}

// List returns every resource that the file speaks of, in the file's order. Unlike
// [File.Resources] that includes one that is only deleted, or only in a provider's calls.
func (f *File) List() ([]Listed, error) {
	file := secrets.FileOf(f)
	all, err := file.List()
	m, learnErr := file.Finder().Masker()
	if err = cmp.Or(err, learnErr); err != nil {
		return nil, file.Finder().Safe(err)
	}
	masked := make([]Listed, len(all))
	for i, r := range all {
		masked[i] = Listed{m.URN(r.URN), m.Text(r.Copy), r.Line, r.Sizes[form.Inputs], r.Sizes[form.Outputs], m.Texts(r.Steps)}
	}
	return masked, nil
}
