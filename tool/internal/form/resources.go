package form

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// Resource is one copy of a resource, with the last values that the file has for it.
type Resource struct {
	URN  resourceref.URN
	Copy string
	// IsStack says that this is the root resource, whose outputs are the stack's.
	IsStack bool
	// Ordinal counts resources from 0, in the order of their first records, and Line is
	// where that record starts.
	Ordinal, Line int
	// Sides has the Final fields, by their roles.
	Sides map[Role]codec.Value
	// Options is null if no record has them. See [Record.Options].
	Options codec.Value
	// GivenID is the ID from a log's reply or from a step. It may be empty.
	GivenID string
	// Checked is the inputs as the provider's Check returned them, which is how state has
	// them. It is null unless the file has that call.
	Checked codec.Value
	// Step is what a plan, a preview or an event log says is done to it, or else empty. The
	// three steps of a replacement count as "replace".
	Step string

	weight int64
}

// Value returns the resource as a map of its sides.
func (r Resource) Value() codec.Value {
	sides := make(map[string]inspect.Node, len(r.Sides))
	for role, v := range r.Sides {
		sides[string(role)] = inspect.Of(v)
	}
	return inspect.NewMap(sides).Value()
}

// Title returns the URN, and which copy it is.
func (r Resource) Title() string {
	if r.Copy != "" {
		return string(r.URN) + " (" + r.Copy + ")"
	}
	return string(r.URN)
}

func (r *Resource) add(record *Record) {
	for _, field := range record.Fields {
		if !field.Final {
			continue
		}
		// A log has several records for a resource. An empty bag in a later one does not erase an
		// earlier one.
		_, hasEarlier := r.Sides[field.Role]
		if length, isBag := field.Value.Len(); !hasEarlier || !isBag || length > 0 {
			r.Sides[field.Role] = field.Value
		}
		r.IsStack = r.IsStack || field.Bag.Role == lint.StackOutputs
	}
	if options, ok := record.Options(); ok {
		r.Options = options
		for _, holder := range []inspect.Node{fieldAt(inspect.Of(record.Value), record.options...), record.Message(Response)} {
			r.GivenID = cmp.Or(holder.Field("id").Text(), r.GivenID)
		}
	}
	for _, step := range record.Steps() {
		if r.Step != "replace" && !strings.HasSuffix(step, "-replacement") && !strings.HasSuffix(step, "-replaced") {
			r.Step = step
		}
	}
	r.weight += record.weight()
}

// Gather returns the sides and options that the records of one resource end with.
func Gather(records []*Record) Resource {
	r := Resource{Sides: map[Role]codec.Value{}}
	for _, record := range records {
		if record.isFinal() {
			r.add(record)
		}
	}
	return r
}

// ListsResource reports whether the record puts its resource among [File.Resources].
func (r *Record) ListsResource() bool { return r.isFinal() }

// addCheck keeps the checked inputs apart only if they differ, which saves their memory.
func (r *Resource) addCheck(check *Record) {
	checked, _ := check.checkedInputs()
	if r.Checked = withSecretsOf(inspect.Of(checked), inspect.Of(r.Sides[Inputs])).Value(); r.Checked.Equal(r.Sides[Inputs]) {
		r.Checked = r.Sides[Inputs]
	} else {
		r.weight += check.weight()
	}
}

// isFinal reports whether the record has a resource's sides or options.
func (r *Record) isFinal() bool {
	return r.URN != "" && (slices.ContainsFunc(r.Fields, func(field Field) bool { return field.Final }) ||
		r.hasOptions && fieldAt(inspect.Of(r.Value), r.options...).Tag() == inspect.Map)
}

// Resources yields each resource after its last record. In a log, that may differ from the order of
// their ordinals. If wanted is not nil, it picks the resources. It is called by one goroutine at a
// time.
func (f *File) Resources(wanted func(resourceref.URN) bool) iter.Seq2[Resource, error] {
	return func(yield func(Resource, error) bool) {
		if err := f.gather(wanted, yield); err != nil && !errors.Is(err, errStopped) {
			yield(Resource{}, f.Explain(err))
		}
	}
}

func (f *File) gather(wanted func(resourceref.URN) bool, yield func(Resource, error) bool) error {
	listsOnce := f.Form.Is(ListsEachOnce)
	var filter Filter
	var last map[resourceref.URN]int
	var err error
	switch {
	case listsOnce && wanted != nil:
		filter = func(r *Record) bool { return r.Owner == OfResource && wanted(r.URN) }
	case !listsOnce && wanted == nil:
		if last, err = f.lastRecords(); err != nil {
			return err
		}
	}
	open, count := map[resourceref.URN]*Resource{}, 0
	checks := map[resourceref.URN]*Record{}
	var held budget
	for record, err := range f.Records(filter) {
		if err != nil {
			return err
		}
		if !listsOnce && wanted != nil && !wanted(record.URN) {
			continue
		}
		// A Check is logged before the registration that caused it is complete. Keep it until then.
		if _, isCheck := record.checkedInputs(); isCheck && (last == nil || last[record.URN] > record.Index) {
			if earlier := checks[record.URN]; earlier != nil {
				held -= budget(earlier.weight())
			}
			checks[record.URN] = record
			if err := held.spend(record.weight()); err != nil {
				return err
			}
		}
		if !record.isFinal() {
			continue
		}
		r := open[record.URN]
		if r == nil {
			r = &Resource{URN: record.URN, Copy: record.Copy, Ordinal: count, Line: record.Piece.Line, Sides: map[Role]codec.Value{}}
			open[record.URN], count = r, count+1
		}
		held -= budget(r.weight)
		r.add(record)
		if check := checks[r.URN]; check != nil {
			delete(checks, r.URN)
			held -= budget(check.weight())
			r.addCheck(check)
		}
		if index, known := last[r.URN]; !listsOnce && (!known || index != record.Index) {
			if err := held.spend(r.weight); err != nil {
				return err
			}
		} else if delete(open, r.URN); !yield(*r, nil) {
			return errStopped
		}
	}
	for _, r := range slices.SortedFunc(maps.Values(open), func(a, b *Resource) int { return a.Ordinal - b.Ordinal }) {
		if !yield(*r, nil) {
			return errStopped
		}
	}
	return nil
}

// lastRecords returns the index of the last record that gives each resource a side.
func (f *File) lastRecords() (map[resourceref.URN]int, error) {
	last := map[resourceref.URN]int{}
	for r, err := range f.Records(nil) {
		if err != nil {
			return nil, err
		}
		if r.isFinal() {
			last[r.URN] = r.Index
		}
	}
	return last, nil
}

// HoldResources returns all that [File.Resources] yields, in the order of their ordinals,
// or an error if they would take too much memory.
func (f *File) HoldResources(wanted func(resourceref.URN) bool) ([]Resource, error) {
	var all []Resource
	var held budget
	for r, err := range f.Resources(wanted) {
		if err == nil {
			err = held.spend(r.weight)
		}
		if err != nil {
			return nil, f.Explain(err)
		}
		all = append(all, r)
	}
	slices.SortFunc(all, func(a, b Resource) int { return a.Ordinal - b.Ordinal })
	return all, nil
}

// Stack returns the root resource. In a file that has no resources, its outputs are the
// whole file.
func (f *File) Stack() (Resource, error) {
	withOutputs := func(v codec.Value) Resource { return Resource{IsStack: true, Sides: map[Role]codec.Value{Outputs: v}} }
	if !f.Form.Is(HasResources) {
		root, err := f.Root(codec.Path{})
		return withOutputs(root), err
	}
	resources, err := f.HoldResources(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackType })
	switch i := slices.IndexFunc(resources, func(r Resource) bool { return r.IsStack }); {
	case err != nil:
		return Resource{}, err
	case i >= 0:
		return resources[i], nil
	case f.Form.Omits(SomeSides):
		return Resource{}, f.Explain(fmt.Errorf("this is %s, and holds no outputs of the stack", f.Form.Name))
	}
	return withOutputs(emptyBag), nil
}

var emptyBag = inspect.NewMap(nil).Value()

// IsNamed reports whether nameOrURN is the URN, or its resource's name.
func IsNamed(urn resourceref.URN, nameOrURN string) bool {
	return string(urn) == nameOrURN || urn != "" && urn.Name() == nameOrURN
}

// Find returns the one resource with a name or URN. A live copy goes before others.
func (f *File) Find(nameOrURN string) (Resource, error) {
	if err := f.checkHasResources("none can be picked"); err != nil {
		return Resource{}, err
	}
	var names []string
	matches, err := f.HoldResources(func(urn resourceref.URN) bool {
		if len(names) <= words.MostListed && urn != "" && !slices.Contains(names, urn.Name()) {
			names = append(names, urn.Name())
		}
		return IsNamed(urn, nameOrURN)
	})
	if err != nil {
		return Resource{}, err
	}
	var urns []resourceref.URN
	for _, r := range matches {
		urns = append(urns, r.URN)
	}
	if err := CheckOneMatch(nameOrURN, urns, names); err != nil {
		return Resource{}, f.Explain(err)
	}
	return matches[max(slices.IndexFunc(matches, func(r Resource) bool { return r.Copy == "" }), 0)], nil
}

// ErrNoSuchResource is in the error for a name that no resource has.
var ErrNoSuchResource = errors.New("no resource has the name or URN")

// CheckOneMatch returns an error unless the matches for a user's name are all one resource. The
// error suggests some of names, which are those of the file's resources.
func CheckOneMatch(nameOrURN string, matches []resourceref.URN, names []string) error {
	var urns []string
	for _, urn := range matches {
		urns = append(urns, string(urn))
	}
	switch urns = slices.Compact(slices.Sorted(slices.Values(urns))); {
	case len(urns) == 1:
		return nil
	case len(urns) > 1:
		return fmt.Errorf("the name %q is ambiguous; give one of these URNs: %s", nameOrURN, words.List(urns))
	case len(names) == 0:
		return fmt.Errorf("%w %q; it has no resources", ErrNoSuchResource, nameOrURN)
	}
	return fmt.Errorf("%w %q; there are %s", ErrNoSuchResource, nameOrURN, words.List(names))
}
