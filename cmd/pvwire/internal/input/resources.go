package input

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Resource is the last that a file says of one resource.
type Resource struct {
	URN     resourceref.URN
	Copy    string
	IsStack bool
	Sides   map[Side]codec.Value
}

// Value returns the resource as a map of its sides.
func (r Resource) Value() codec.Value {
	entries := make([]tree.Entry, 0, len(r.Sides))
	for side, v := range r.Sides {
		entries = append(entries, tree.NewEntry(string(side), tree.Node(v)))
	}
	return codec.Value(tree.NewMap(entries...))
}

// HasResources reports whether the file's values belong to resources.
func (f *File) HasResources() bool { return f.Form != Fragment && f.Form != Protobuf }

// PrintsMasks reports whether the form may have the text "[secret]" in place of a secret.
func (f *File) PrintsMasks() bool { return f.Form == Fragment || f.Form == Preview }

// Resources groups a file's bags by resource, in order of first appearance.
func (f *File) Resources(bags iter.Seq2[Bag, error]) ([]Resource, error) {
	type identity struct {
		urn  resourceref.URN
		copy string
	}
	var resources []Resource
	index := map[identity]int{}
	for bag, err := range bags {
		if err != nil {
			return nil, err
		}
		if bag.Side == "" || bag.Resource == "" {
			continue
		}
		i, seen := index[identity{bag.Resource, bag.Copy}]
		var earlier codec.Value
		var repeats bool
		if seen {
			earlier, repeats = resources[i].Sides[bag.Side]
		}
		// A state file lists each copy once, while a log comes back to a resource.
		if !seen || repeats && f.Form == State {
			i, index[identity{bag.Resource, bag.Copy}] = len(resources), len(resources)
			resources = append(resources, Resource{URN: bag.Resource, Copy: bag.Copy, Sides: map[Side]codec.Value{}})
		} else if length, isBag := bag.Value.Len(); repeats && isBag && length == 0 {
			bag.Value = earlier
		}
		resources[i].Sides[bag.Side] = bag.Value
		resources[i].IsStack = resources[i].IsStack || bag.Role == lint.StackOutputs
	}
	return resources, nil
}

// Stack returns the root resource. In a file that has no resources, its outputs are
// the whole file.
func (f *File) Stack() (Resource, error) {
	if !f.HasResources() {
		return Resource{IsStack: true, Sides: map[Side]codec.Value{Outputs: f.Root}}, nil
	}
	resources, err := f.Resources(f.Bags(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackType }))
	switch i := slices.IndexFunc(resources, func(r Resource) bool { return r.IsStack }); {
	case err != nil:
		return Resource{}, err
	case i >= 0:
		return resources[i], nil
	case f.Form != State:
		return Resource{}, f.Explain(fmt.Errorf("this is %s, and holds no outputs of the stack", f.Form))
	}
	return Resource{IsStack: true, Sides: map[Side]codec.Value{Outputs: codec.Value(tree.NewMap())}}, nil
}

const mostListed = 20

// Find returns the one resource with a name or URN. A live copy goes before others.
func (f *File) Find(nameOrURN string) (Resource, error) {
	if !f.HasResources() {
		return Resource{}, f.Explain(fmt.Errorf("this is %s and has no resources, so --resource does not apply", f.Form))
	}
	var names []string
	matches, err := f.Resources(f.Bags(func(urn resourceref.URN) bool {
		if len(names) <= mostListed && urn != "" && !slices.Contains(names, urn.Name()) {
			names = append(names, urn.Name())
		}
		return string(urn) == nameOrURN || urn != "" && urn.Name() == nameOrURN
	}))
	if err != nil {
		return Resource{}, err
	}
	var urns []string
	for _, r := range matches {
		urns = append(urns, string(r.URN))
	}
	switch urns = slices.Compact(slices.Sorted(slices.Values(urns))); {
	case len(urns) == 1:
		return matches[max(slices.IndexFunc(matches, func(r Resource) bool { return r.Copy == "" }), 0)], nil
	case len(urns) > 1:
		err = fmt.Errorf("the name %q is ambiguous; give one of these URNs: %s", nameOrURN, List(urns))
	case len(names) == 0:
		err = errors.New("it has no resources")
	default:
		err = fmt.Errorf("no resource has the name or URN %q; there are %s", nameOrURN, List(names))
	}
	// The names may hold copies of secrets.
	return Resource{}, errors.Join(f.LearnSecrets(), f.Explain(err))
}

// List joins names for a message, and cuts a long list short.
func List(names []string) string {
	if len(names) > mostListed {
		return strings.Join(names[:mostListed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
