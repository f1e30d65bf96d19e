package form

import (
	"cmp"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// The services that a resource's values pass through.
const (
	// Monitor is the engine, as a program calls it.
	Monitor  = "ResourceMonitor"
	Provider = "ResourceProvider"
)

// Message is one half of a call.
type Message string

// The messages.
const (
	Request  Message = "request"
	Response Message = "response"
)

// IsCall reports whether the record is the one that says the most about a call.
func (r *Record) IsCall() bool { return r.Call != nil && !r.IsRepeated() }

// Message returns a call's request or response, which is null if the log lacks it.
func (r *Record) Message(m Message) inspect.Node { return inspect.Of(r.Value).Field(string(m)) }

// Bag returns the value in a role that a call's request or response has at its top.
func (r *Record) Bag(m Message, role Role) (v codec.Value, ok bool) {
	for _, field := range r.Fields {
		if field.Role == role && field.within.Len() == 2 && field.within.Steps()[0].Key == string(m) {
			return field.Value, true
		}
	}
	return v, false
}

// About returns the resource that a record is about. A registration that failed or never
// returned has no URN in the log, so it gets the one that the engine would have given it,
// in the stack of its parent or else of the sibling.
func (r *Record) About(sibling resourceref.URN) resourceref.URN {
	request := r.Message(Request)
	if r.URN != "" || r.Call == nil || request.Field("type").Text() == "" || request.Field("name").Text() == "" {
		return r.URN
	}
	parent := urnAt(request, "parent")
	if parent != "" {
		sibling = parent
	}
	urn, _ := resourceref.NewURN(cmp.Or(sibling.Stack(), "?"), cmp.Or(sibling.Project(), "?"), parent,
		resourceref.Type(request.Field("type").Text()), request.Field("name").Text()) // Without a URN it is nobody's.
	return urn
}

// Holder counts the records that a command keeps.
type Holder struct{ held budget }

// Hold returns an error once they would take too much memory.
func (h *Holder) Hold(r *Record) error { return h.held.spend(r.weight()) }
