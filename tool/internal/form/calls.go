package form

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// The services whose calls the tools tell apart.
const (
	// Monitor is the engine, as a program calls it.
	Monitor  = "ResourceMonitor"
	Provider = "ResourceProvider"
	Language = "LanguageRuntime"
)

// Message is one half of a call.
type Message string

// The messages.
const (
	Request  Message = "request"
	Response Message = "response"
)

// IsCall reports whether the record is a call's most complete entry: the one with the response, or
// the request if the call never returned.
func (r *Record) IsCall() bool { return r.Call != nil && !r.IsRepeated() }

// Message returns a call's request or response, which is null if the log lacks it.
func (r *Record) Message(m Message) inspect.Node { return inspect.Of(r.Value).Field(string(m)) }

// Bag returns the top-level value of a request or response that has a role. For example,
// Bag(Request, Inputs) of a Check is its "news".
func (r *Record) Bag(m Message, role Role) (v codec.Value, ok bool) {
	for _, field := range r.Fields {
		if field.Role == role && field.within.Len() == 2 && field.within.Steps()[0].Key == string(m) {
			return field.Value, true
		}
	}
	return v, false
}

// HasBagAt reports whether a member of a call's request or response is one of its fields.
func (r *Record) HasBagAt(m Message, key string) bool {
	return slices.ContainsFunc(r.Fields, func(f Field) bool { return f.within.Equal(codec.Path{}.Key(string(m)).Key(key)) })
}

// About returns the resource that a record is about. A registration that failed or never returned
// has no URN in the log. About then builds the URN as the engine would. It takes the stack and
// project from the parent, or else from sibling, which is any URN of the same run.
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

func (r *Record) checkedInputs() (inputs codec.Value, ok bool) {
	if r.Call == nil || r.URN == "" || !strings.HasPrefix(r.Call.Method, "Check") {
		return inputs, false
	}
	return r.Bag(Response, Inputs)
}

// withSecretsOf marks the checked inputs as the engine does for a provider that accepts no secrets.
// A property that held a secret becomes secret as a whole. In a map, each key is treated so by
// itself.
func withSecretsOf(checked, sent inspect.Node) inspect.Node {
	if checked.Value().ContainsSecret() {
		return checked
	}
	return rewriteMap(checked, func(key string, property inspect.Node) inspect.Node {
		switch before := sent.Field(key); {
		case !before.Value().ContainsSecret():
			return property
		case before.Tag() == inspect.Map && property.Tag() == inspect.Map:
			return withSecretsOf(property, before)
		}
		return inspect.Of(property.Value().WithSecret())
	})
}

// Deletes reports whether the record is a step that deletes its resource for good.
func (r *Record) Deletes() bool {
	return r.URN != "" && inspect.Of(r.Value).Field("op").Text() == "delete"
}

// ShowsFailedRun reports whether the record shows that the program did not run to its end,
// so that it may have resources that it never registered.
func (r *Record) ShowsFailedRun() bool {
	if !r.IsCall() || r.Call.Method != "Run" && r.Call.Method != "RegisterResource" {
		return false
	}
	bailed, _ := r.Message(Response).Field("bail").Value().AsBool()
	return bailed || r.Call.Completed < 0 || len(r.Call.Errors) > 0 || r.Message(Response).Field("error").Text() != ""
}

// Holder estimates the memory of the records that a caller keeps.
type Holder struct{ held budget }

// Hold counts a record. It returns an error once the records would take too much memory.
func (h *Holder) Hold(r *Record) error { return h.held.spend(r.weight()) }

// Release subtracts the records that part has counted.
func (h *Holder) Release(part Holder) { h.held -= part.held }
