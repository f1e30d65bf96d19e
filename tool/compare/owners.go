package compare

import (
	"cmp"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// owner is what a record is about: a resource, a function, a provider, or the file itself.
// The records of an owner are compared with those of the same owner in the other file.
type owner struct {
	// key is the same in both files, and title is what the result calls the owner. Both are
	// empty for the file itself.
	key, title string
	// urn is set if the owner is a resource.
	urn resourceref.URN
	// hasProviderCalls tells the provider calls that carry values from the owner's other records.
	// Those calls are compared even between two forms.
	hasProviderCalls bool
}

// ownerOf takes the URN of the record before, in whose stack a failed registration is.
func ownerOf(r *form.Record, sibling resourceref.URN) owner {
	isProviders := r.Call != nil && r.Call.Service == form.Provider
	urn := r.URN
	if !isProviders {
		urn = r.About(sibling)
	}
	o := owner{hasProviderCalls: isProviders && r.IsCall() && (urn != "" || len(r.Fields) > 0)}
	switch token := r.Message(form.Request).Field("tok").Text(); {
	case urn != "" && (!isProviders || r.Call.Method != "Configure"):
		o.key, o.title, o.urn = nameOf(urn)+r.Copy, form.Resource{URN: urn, Copy: r.Copy}.Title(), urn
		if urn.Type() == resourceref.StackType {
			o.key = "stack"
		}
		return o
	case r.Call != nil && token != "":
		o.title = "function " + token
	case isProviders && r.IsCall():
		// Older engines do not say which instance of a provider they configure.
		o.title = strings.TrimSpace("provider " + r.Call.Plugin)
	}
	o.key = o.title
	return o
}

// slot is where a record stands among those of its owner. Paths in the result start there.
type slot struct {
	// section is empty except for calls. name is empty for a resource that has only one record.
	section, name string
}

const (
	providerCalls = "calls"
	otherEntries  = "entries"
)

func (s *side) slotOf(r *form.Record, o owner) slot {
	switch {
	case !s.Form.Is(form.HasResources), s.Form.Is(form.ListsEachOnce) && o.urn != "":
		return slot{}
	case o.hasProviderCalls:
		return slot{providerCalls, r.Call.Method}
	case r.IsRepeated():
		return slot{"started", r.Call.Method}
	case r.Call != nil:
		return slot{cmp.Or(r.Call.Service, providerCalls), r.Call.Method}
	case s.IsList:
		return slot{name: kindOf(inspect.Of(r.Value))}
	}
	return slot{name: headerName(r)}
}

// kindOf names an event by the member that has its details, such as summaryEvent.
func kindOf(event inspect.Node) string {
	for i := range event.Children() {
		if strings.HasSuffix(event.Key(i), "Event") {
			return event.Key(i)
		}
	}
	return otherEntries
}

// headerName is the last key that leads to a record, because an export and a checkpoint wrap
// the same members differently.
func headerName(r *form.Record) (name string) {
	for _, step := range r.Path.Steps() {
		name = cmp.Or(step.Key, name)
	}
	return cmp.Or(name, otherEntries)
}

// hasNoOrder is true of calls and events that come side by side.
func (at slot) hasNoOrder(o owner) bool {
	return o.urn == "" || at.name == "Call" || at.name == "Log"
}
