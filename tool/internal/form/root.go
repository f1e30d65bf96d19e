package form

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

// Root returns the whole file as one value. It decodes only the records on the way to a path, and
// those below it. The other records are null.
func (f *File) Root(toward codec.Path) (codec.Value, error) {
	var root assembly
	var held budget
	type part struct {
		path  codec.Path
		value codec.Value
	}
	var decoded []part
	// The filter adds a null for every record. It runs at the same time as the loop below, so the
	// decoded values are put in only after that loop.
	wanted := func(r *Record) bool {
		root.at(r.Path.Steps())
		return r.Path.Covers(toward) || toward.Covers(r.Path)
	}
	for r, err := range f.Records(wanted) {
		if err != nil {
			return codec.Value{}, err
		}
		if err := held.spend(r.weight()); err != nil {
			return codec.Value{}, f.Explain(err)
		}
		decoded = append(decoded, part{r.Path, r.Value})
	}
	for _, p := range decoded {
		root.at(p.path.Steps()).value = p.value
	}
	return root.build().Value(), nil
}

// assembly is a value that is put together from records.
type assembly struct {
	value  codec.Value
	fields map[string]*assembly
	items  []assembly
}

func (a *assembly) at(steps []codec.Step) *assembly {
	if len(steps) == 0 {
		return a
	}
	step := steps[0]
	if step.Kind == codec.StepIndex {
		for len(a.items) <= step.Index {
			a.items = append(a.items, assembly{})
		}
		return a.items[step.Index].at(steps[1:])
	}
	if a.fields == nil {
		a.fields = map[string]*assembly{}
	}
	if a.fields[step.Key] == nil {
		a.fields[step.Key] = &assembly{}
	}
	return a.fields[step.Key].at(steps[1:])
}

func (a *assembly) build() inspect.Node {
	switch {
	case a.items != nil:
		items := make([]inspect.Node, len(a.items))
		for i := range items {
			items[i] = a.items[i].build()
		}
		return inspect.NewList(items...)
	case a.fields != nil:
		fields := make(map[string]inspect.Node, len(a.fields))
		for key, field := range a.fields {
			fields[key] = field.build()
		}
		return inspect.NewMap(fields)
	}
	return inspect.Of(a.value)
}

// Count returns the number of records, and decodes none.
func (f *File) Count() (count int, err error) {
	err = f.split(func(*Record) error { count++; return nil })
	return count, f.Explain(err)
}
