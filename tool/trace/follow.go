package trace

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Journey is the calls about one resource.
type Journey struct {
	URN resourceref.URN
	// Gaps say what the log does not show, such as an end that is cut off.
	Gaps []pvfile.Gap

	// hops is a function, so that printing a Journey cannot reach the records.
	hops iter.Seq[Hop]
}

// Follow reads the calls about the resource with a name or URN. within picks the properties
// to follow, and may have wildcards. The empty path picks all.
func Follow(log *pvfile.File, nameOrURN string, within codec.Path) (*Journey, error) {
	file := secrets.FileOf(log)
	takers := secretTakers{}
	see := takers.add
	var runs runs
	if file.Form.Is(form.HasDecisions) {
		see = runs.add
	}
	urn, calls, err := callsOf(file, nameOrURN, see)
	if err == nil {
		within, err = resolve(within, urn, calls)
	}
	m, learnErr := file.Finder().Masker()
	if err = cmp.Or(file.Explain(err), learnErr); err != nil {
		return nil, file.Finder().Safe(err)
	}
	return &Journey{m.URN(urn), gapsOf(file), func(yield func(Hop) bool) {
		f := follower{masker: m, within: within, takers: takers, isRedacted: file.IsRedacted(), last: map[form.Role]codec.Value{}}
		if file.Form.Is(form.HasDecisions) {
			f.decisionHops(calls, runs, yield)
			return
		}
		for _, h := range hopsOf(calls) {
			if !yield(f.step(h)) {
				return
			}
		}
	}}, nil
}

// Hops yields the requests and responses in the order in which they were sent.
func (j *Journey) Hops() iter.Seq[Hop] { return j.hops }

// resolve returns a pattern that starts at the properties. The other packages return paths
// that start with the side, so it takes those too.
func resolve(within codec.Path, urn resourceref.URN, calls []*form.Record) (codec.Path, error) {
	if within.Len() == 0 || anyHas(calls, within) {
		return within, nil
	}
	steps := within.Steps()
	if rest := codec.PathOf(steps[1:]...); (steps[0].Key == string(form.Inputs) || steps[0].Key == string(form.Outputs)) && anyHas(calls, rest) {
		return rest, nil
	}
	return within, fmt.Errorf("no call about %s has a value at %s", urn.Name(), within)
}

func anyHas(calls []*form.Record, pattern codec.Path) bool {
	return slices.ContainsFunc(calls, func(r *form.Record) bool {
		return slices.ContainsFunc(r.Fields, func(f form.Field) bool { return f.Role.IsProperty() && mayHave(inspect.Of(f.Value), pattern.Steps()) })
	})
}

// mayHave is true of an unknown on the way, and of any secret, so that the answer tells nothing
// of its keys.
func mayHave(n inspect.Node, steps []codec.Step) bool {
	if len(steps) == 0 || n.IsSecret() || n.Data().Tag() == inspect.Unknown {
		return true
	}
	for i, child := range n.Data().Children() {
		if codec.PathOf(steps[:1]...).Covers(n.Data().ChildPath(codec.Path{}, i)) && mayHave(child, steps[1:]) {
			return true
		}
	}
	return false
}

// Hop is one message on its way: the request of a call, or its response.
type Hop struct {
	Line int `json:"line"`
	// From and To are "program", "engine", "provider", "policy" or "plugin". In a log of the CLI
	// they are "state", "planner" or "engine".
	From   string `json:"from"`
	To     string `json:"to"`
	Method string `json:"method"`
	// Message is "request" or "response".
	Message string `json:"message"`
	Preview bool   `json:"preview,omitempty"`
	// Verdict and Causes are set on the response of a Diff.
	Verdict string `json:"verdict,omitempty"`
	// Engine is as in [Resource].
	Engine *Decision `json:"engine,omitempty"`
	Errors []string  `json:"errors,omitempty"`
	Notes  []string  `json:"notes,omitempty"`
	Causes []Cause   `json:"causes,omitempty"`
	Bags   []Bag     `json:"-"`
}

// Bag is how one bag of values in a message differs from the last one like it.
type Bag struct {
	// Of is "inputs", "outputs", "arguments" or "result".
	Of string
	// IsFirst says that there was none before, so that all of it counts as added.
	IsFirst bool
	// Changes tells a new order of a list's items as one change. InPlace tells the same changes
	// without looking for items that moved.
	Changes, InPlace iter.Seq[compare.Change]
}

// directed yields the changes between two values, and says which way each went.
func directed(m secrets.Masker, before, after changes.Masked, view changes.View) iter.Seq[compare.Change] {
	view.Directed = true
	return func(yield func(compare.Change) bool) {
		view.Between(m, before, after)(func(c changes.Change) bool { return yield(compare.Change(c)) })
	}
}

// follower remembers the values that were last seen on the way.
type follower struct {
	masker secrets.Masker
	within codec.Path
	// isRedacted says that all secrets in the log look alike.
	isRedacted bool
	last       map[form.Role]codec.Value
	// registered is what the program sent in the run before, if the log has several.
	registered       *codec.Value
	takers           secretTakers
	replaceOnChanges []pattern
}

func (f *follower) step(h hop) Hop {
	s := Hop{Line: h.Piece.Line, Method: f.masker.Text(h.Call.Method), Message: string(h.message), Preview: isPreview(h.Record)}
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
			s.Bags = append(s.Bags, f.changes(h, role, bag))
		}
	}
	return s
}

func (f *follower) request(h hop, s *Hop) {
	if isRegistration(h.Record) {
		clear(f.last)
		f.replaceOnChanges = patternsAt(h.Record, "replaceOnChanges")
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
		s.Notes = append(s.Notes, f.masker.Text(inspect.Of(message).Text()))
	}
	if ignored := h.Message(form.Request).Field("ignoreChanges"); ignored.Len() > 0 && isRegistration(h.Record) {
		s.Notes = append(s.Notes, "ignoreChanges: "+f.masker.Plain(ignored.Value()).String())
	}
	if h.Call.Completed < 0 {
		s.Errors = append(s.Errors, neverReturned)
	}
}

func (f *follower) response(h hop, s *Hop) {
	for _, failure := range failures(h.Record) {
		s.Errors = append(s.Errors, readable(f.masker, failure))
	}
	if isDiff(h.Record) && s.Errors == nil {
		v := verdictOf(h.Record)
		forecast := forecastOf(h.Record, v)
		s.Verdict, s.Causes = v.word, f.causes(h.Record, forecast)
		s.Engine = forecast.decision(f.masker, f.replaceOnChanges, f.isRedacted)
		s.Notes = f.masker.Texts(unmatched(h.Record))
	}
}

var emptyBag = inspect.NewMap(nil).Value()

func (f *follower) changes(h hop, role form.Role, bag codec.Value) Bag {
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
	return f.bag(role, before, bag, !seen, changes.View{Within: f.within, Unwraps: !bag.ContainsSecret() && f.takers.mayUnwrap(h)})
}

func (f *follower) bag(role form.Role, before, after codec.Value, isFirst bool, view changes.View) Bag {
	a, b := changes.Mask(f.masker, before), changes.Mask(f.masker, after)
	inPlace := view
	inPlace.IgnoresMoves = true
	return Bag{string(role), isFirst, directed(f.masker, a, b, view), directed(f.masker, a, b, inPlace)}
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
