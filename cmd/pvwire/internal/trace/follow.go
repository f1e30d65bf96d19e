package trace

import (
	"fmt"
	"iter"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
)

// Journey is the calls about one resource.
type Journey struct {
	urn  resourceref.URN
	hops []hop
	// within picks the properties to follow.
	within codec.Path
	// isRedacted says that all secrets in the log look alike.
	isRedacted bool
}

// Follow reads the calls about the resource with a name or URN. within is a property path,
// which may have wildcards.
func Follow(file *secrets.File, nameOrURN string, within codec.Path) (*Journey, error) {
	urn, calls, err := callsOf(file, nameOrURN)
	if err != nil {
		return nil, err
	}
	j := &Journey{urn, hopsOf(calls), within, file.IsRedacted()}
	if within.Len() == 0 || anyHas(calls, within) {
		return j, nil
	}
	// The other commands print paths that start with the side.
	steps := within.Steps()
	if j.within = codec.PathOf(steps[1:]...); (steps[0].Key == string(form.Inputs) || steps[0].Key == string(form.Outputs)) && anyHas(calls, j.within) {
		return j, nil
	}
	return nil, file.Explain(fmt.Errorf("no call about %s has a value at %s", urn.Name(), within))
}

func anyHas(calls []*form.Record, pattern codec.Path) bool {
	return slices.ContainsFunc(calls, func(r *form.Record) bool {
		return slices.ContainsFunc(r.Fields, func(f form.Field) bool { return f.Role.IsProperty() && mayHave(inspect.Of(f.Value), pattern.Steps()) })
	})
}

// mayHave is true of any secret on the way, so that the answer tells nothing of its keys.
func mayHave(n inspect.Node, steps []codec.Step) bool {
	if len(steps) == 0 || n.IsSecret() {
		return true
	}
	for i, child := range n.Data().Children() {
		if codec.PathOf(steps[:1]...).Covers(n.Data().ChildPath(codec.Path{}, i)) && mayHave(child, steps[1:]) {
			return true
		}
	}
	return false
}

// step is what there is to say about one hop. All of it is masked.
type step struct {
	Line    int      `json:"line"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Method  string   `json:"method"`
	Message string   `json:"message"`
	Preview bool     `json:"preview,omitempty"`
	Verdict string   `json:"verdict,omitempty"`
	Errors  []string `json:"errors,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	Causes  []cause  `json:"causes,omitempty"`

	bags []bagChanges
}

// bagChanges is how one bag in a message differs from the last one like it.
type bagChanges struct {
	role form.Role
	// isFirst says that there was none before, so that all of it counts as added.
	isFirst bool
	details iter.Seq[compare.Detail]
}

// follower remembers the values that were last seen on the way.
type follower struct {
	*Journey
	printer *render.Printer
	last    map[form.Role]codec.Value
	// registered is what the program sent in the run before, if the log has several.
	registered *codec.Value
}

func (j *Journey) steps(p *render.Printer) iter.Seq[step] {
	return func(yield func(step) bool) {
		f := follower{Journey: j, printer: p, last: map[form.Role]codec.Value{}}
		for _, h := range j.hops {
			if p.Err() != nil || !yield(f.step(h)) {
				return
			}
		}
	}
}

func (f *follower) step(h hop) step {
	s := step{Line: h.Piece.Line, Method: f.printer.Text(h.Call.Method), Message: string(h.message), Preview: isPreview(h.Record)}
	s.From, s.To = h.ends()
	if h.message == form.Request {
		f.request(h, &s)
	} else {
		f.response(h, &s)
	}
	// A policy is shown inputs and outputs under one name, and hands on neither.
	if h.Call.Service != form.Monitor && h.Call.Service != form.Provider {
		return s
	}
	for _, role := range []form.Role{form.Inputs, form.Outputs, form.Arguments, form.Result} {
		if bag, has := h.Bag(h.message, role); has {
			s.bags = append(s.bags, f.changes(h, role, bag))
		}
	}
	return s
}

func (f *follower) request(h hop, s *step) {
	if isRegistration(h.Record) {
		clear(f.last)
		if f.registered != nil {
			f.last[form.Inputs] = *f.registered
			s.Notes = append(s.Notes, "in another run; compared with what the program sent before")
		}
		if inputs, has := h.Bag(form.Request, form.Inputs); has {
			f.registered = &inputs
		}
	}
	if h.Call.Service == form.Monitor {
		delete(f.last, form.Arguments)
		delete(f.last, form.Result)
	}
	if stored, has := h.Bag(form.Request, form.OldOutputs); has {
		f.last[form.Outputs] = stored
	} else if h.Call.Method == "Create" {
		delete(f.last, form.Outputs)
	}
	if inputs, has := h.Bag(form.Request, form.OldInputs); has && h.Call.Method == "Read" {
		f.last[form.Inputs] = inputs
	}
	if message, has := h.Bag(form.Request, form.Prose); has {
		s.Notes = append(s.Notes, f.printer.Text(inspect.Of(message).Text()))
	}
	if ignored := h.Message(form.Request).Field("ignoreChanges"); ignored.Len() > 0 && isRegistration(h.Record) {
		s.Notes = append(s.Notes, "ignoreChanges: "+f.printer.Plain(ignored.Value()).String())
	}
	if h.Call.Completed < 0 {
		s.Errors = append(s.Errors, neverReturned)
	}
}

func (f *follower) response(h hop, s *step) {
	for _, failure := range failures(h.Record) {
		s.Errors = append(s.Errors, readable(f.printer, failure))
	}
	if isDiff(h.Record) && s.Errors == nil {
		v := verdictOf(h.Record)
		s.Verdict, s.Causes = v.word, f.causes(h.Record, v)
	}
}

var emptyBag = inspect.NewMap(nil).Value()

func (f *follower) changes(h hop, role form.Role, bag codec.Value) bagChanges {
	before, seen := f.last[role]
	if !seen {
		before = emptyBag
	}
	// A provider's outputs mostly repeat its inputs, and it matters where they do not.
	if sent, has := h.Bag(form.Request, form.Inputs); has && role == form.Outputs && (h.Call.Service == form.Provider || !seen) {
		before, seen = overlay(before, sent, bag), true
	}
	if role == form.Arguments {
		// A method's receiver is the resource that is being followed.
		bag, _ = bag.Delete(codec.Path{}.Key("__self__")) // Only calls that have it are followed.
	}
	f.last[role] = bag
	return bagChanges{role, !seen, compare.Details(f.printer, compare.Mask(f.printer, before), compare.Mask(f.printer, bag), f.within)}
}

// overlay returns the old outputs, with each input that is also one of the new outputs.
func overlay(oldOutputs, inputs, outputs codec.Value) codec.Value {
	fields := map[string]inspect.Node{}
	old, sent := inspect.Of(oldOutputs), inspect.Of(inputs)
	if old.Tag() != inspect.Map || sent.Tag() != inspect.Map {
		return inputs
	}
	for i, output := range old.Children() {
		fields[old.Key(i)] = output
	}
	for i, input := range sent.Children() {
		if inspect.Of(outputs).Has(sent.Key(i)) {
			fields[sent.Key(i)] = input
		}
	}
	return inspect.NewMap(fields).Value()
}
