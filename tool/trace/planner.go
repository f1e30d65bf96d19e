package trace

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/changes"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// A log of the CLI has no calls. It has what the engine's planner decided for each resource.

// eachDecision calls f for each record, with the resource if it has a decision or a failed step.
func eachDecision(file *secrets.File, f func(resourceref.URN, *form.Record) error) error {
	found := false
	for r, err := range file.Learn() {
		if err != nil {
			return err
		}
		failed, _, _ := r.FailedStep()
		found = found || r.URN != ""
		if err := f(cmp.Or(r.URN, failed), r); err != nil {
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
	d, _ := r.Decision() // A failed step has none.
	// The engine blames the ID if the user asked for the replacement.
	if slices.Equal(d.ReplaceKeys, []string{"id"}) {
		d.ReplaceKeys, d.Why = nil, "asked for, as by --replace or pulumi state taint"
	}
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
	if (p.Step == update || p.Step == replace) && p.hasBothInputs() && p.changed() == nil && !mayHideChange && p.Why == "" {
		notes = append(notes, "no input changed, so the cause is a flag, an option, the provider's version or what it stored")
	}
	return notes
}

// addDecision keeps the last decision. The deletion of a replaced resource adds nothing to it.
func (s *summary) addDecision(r *form.Record, isRedacted bool) {
	if urn, step, failure := r.FailedStep(); urn != "" {
		s.failure, s.failedIn = failure, step
	} else if p := plannedIn(r); p.Step != "delete-replaced" || s.verdict != replace {
		s.verdict, s.properties, s.notes = p.verdict(), p.blamed(), p.notes(isRedacted)
	}
}

// runs has the index of each record that starts a run, and whether that is a preview.
type runs []run

type run struct {
	start     int
	isPreview bool
}

func (all *runs) add(r *form.Record) {
	if isPreview, starts := r.StartsRun(); starts {
		*all = append(*all, run{r.Index, isPreview})
	}
}

func (all runs) isPreview(r *form.Record) (isPreview bool) {
	for _, one := range all {
		if one.start < r.Index {
			isPreview = one.isPreview
		}
	}
	return isPreview
}

func (p planned) equals(other planned) bool {
	return p.Step == other.Step && p.Why == other.Why && p.OldInputs.Equal(other.OldInputs) && p.Inputs.Equal(other.Inputs)
}

// decisionHops yields the old inputs of each decision, and then the decision with what changed
// in them. An update's log has the decisions of its preview too. Those are left out if the update
// repeats them.
func (f *follower) decisionHops(records []*form.Record, runs runs, yield func(Hop) bool) {
	for i, r := range records {
		if urn, step, failure := r.FailedStep(); urn != "" {
			hop := Hop{Line: r.Piece.Line, From: "provider", To: "engine", Method: step, Message: string(form.Response)}
			if hop.Errors = []string{readable(f.masker, failure)}; !yield(hop) {
				return
			}
			continue
		}
		p, isPreview := plannedIn(r), runs.isPreview(r)
		if isPreview && slices.ContainsFunc(records[i+1:], func(later *form.Record) bool { return p.equals(plannedIn(later)) }) {
			continue
		}
		before, view := emptyBag, changes.View{Within: f.within}
		if isLogged(p.OldInputs) {
			old := Hop{Line: r.Piece.Line, From: "state", To: "planner", Method: "Plan", Message: string(form.Request), Preview: isPreview}
			old.Bags, before = []Bag{f.bag(form.Inputs, emptyBag, p.OldInputs, true, view)}, p.OldInputs
			if !yield(old) {
				return
			}
		}
		hop := f.decisionHop(r, p)
		hop.Preview = isPreview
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
