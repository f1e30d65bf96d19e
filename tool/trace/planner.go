package trace

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// A log of the CLI has no calls. It has what the engine's planner decided for each resource.

// eachDecision calls f for each record that has one of the planner's decisions.
func eachDecision(file *secrets.File, f func(resourceref.URN, *form.Record) error) error {
	found := false
	for r, err := range file.Learn() {
		if err != nil {
			return err
		}
		if r.URN == "" {
			continue
		}
		found = true
		if err := f(r.URN, r); err != nil {
			return file.Explain(err)
		}
	}
	if !found {
		return file.Explain(errors.New("this log has none of the planner's decisions; " +
			"take the log of a preview, an update or a destroy, or of pulumi -v 7"))
	}
	return nil
}

// planned is one decision of the planner. Nothing in it has been masked.
type planned struct{ form.Decision }

func plannedIn(r *form.Record) planned {
	d, _ := r.Decision() // In such a log, only decisions have a URN.
	return planned{d}
}

func (p planned) verdict() string {
	return cmp.Or(map[string]string{"same": noChanges, "delete-replaced": replace, "refresh": "read"}[p.Step], p.Step)
}

func (p planned) hasBothInputs() bool { return isLogged(p.OldInputs) && isLogged(p.Inputs) }

// changed returns the inputs that differ in the engine's eyes.
func (p planned) changed() (paths []codec.Path) {
	if p.hasBothInputs() {
		eachInputChange(inspect.Reveal(p.OldInputs), inspect.Reveal(p.Inputs), codec.Path{}, func(c inputChange) { paths = append(paths, c.path) })
	}
	return paths
}

// blamed returns the properties that force a replacement, or else the inputs that changed.
func (p planned) blamed() (properties []string) {
	for _, key := range p.ReplaceKeys {
		properties = append(properties, strings.Clone(key))
	}
	if properties == nil {
		for _, path := range p.changed() {
			properties = append(properties, path.String())
		}
	}
	return properties
}

// notes say what the inputs do not.
func (p planned) notes(isRedacted bool) (notes []string) {
	if p.Why != "" {
		notes = append(notes, strings.Clone(strings.TrimSpace(p.Why)))
	}
	mayHideChange := isRedacted && holdsMaskText(inspect.Reveal(p.Inputs))
	if (p.Step == update || p.Step == replace) && p.hasBothInputs() && p.changed() == nil && !mayHideChange {
		notes = append(notes, "no input changed, so the cause is a flag, an option, the provider's version or what it stored")
	}
	return notes
}

// addDecision keeps the last decision. The deletion of a replaced resource adds nothing to it.
func (s *summary) addDecision(r *form.Record, isRedacted bool) {
	if p := plannedIn(r); p.Step != "delete-replaced" || s.verdict != replace {
		s.verdict, s.properties, s.notes = p.verdict(), p.blamed(), p.notes(isRedacted)
	}
}

// decisionHops yields the old inputs of each decision, and then the decision with what changed
// in them. An update's log has the decisions of its preview too, so a repeated one is left out.
func (f *follower) decisionHops(records []*form.Record, yield func(Hop) bool) {
	var last planned
	for _, r := range records {
		p := plannedIn(r)
		if p.Step == last.Step && p.Why == last.Why && p.OldInputs.Equal(last.OldInputs) && p.Inputs.Equal(last.Inputs) {
			continue
		}
		last = p
		before, view := emptyBag, changes.View{Within: f.within}
		if isLogged(p.OldInputs) {
			old := Hop{Line: r.Piece.Line, From: "state", To: "planner", Method: "Plan", Message: string(form.Request)}
			old.Bags, before = []Bag{f.bag(form.Inputs, emptyBag, p.OldInputs, true, view)}, p.OldInputs
			if !yield(old) {
				return
			}
		}
		hop := f.decisionHop(r, p)
		if isLogged(p.Inputs) {
			hop.Bags = []Bag{f.bag(form.Inputs, before, p.Inputs, !isLogged(p.OldInputs), view)}
		}
		if !yield(hop) {
			return
		}
	}
}

func (f *follower) decisionHop(r *form.Record, p planned) Hop {
	hop := Hop{Line: r.Piece.Line, From: "planner", To: "engine", Method: "Plan", Message: string(form.Response), Verdict: p.verdict()}
	if p.Step == "delete-replaced" {
		hop.Verdict = "delete"
	}
	if p.ReplaceKeys != nil {
		hop.Notes = append(hop.Notes, "replaced because of "+strings.Join(topProperties(f.masker, pathsOf(p.ReplaceKeys)), ", "))
	}
	hop.Notes = append(hop.Notes, f.masker.Texts(p.notes(f.isRedacted))...)
	// pulumi -v has the inputs only as text in the message.
	if message := inspect.Of(r.Value).Field("msg").Text(); strings.Contains(message, "inputs=map[") {
		hop.Notes = append(hop.Notes, f.masker.Text(message))
	}
	return hop
}

func isLogged(inputs codec.Value) bool { return inputs.Kind() != codec.KindNull }
