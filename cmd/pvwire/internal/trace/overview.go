package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
)

// Overview sums up the calls about each resource. It holds none of their values.
type Overview struct {
	resources []*summary
	byOwner   map[string]*summary
}

// summary is what happened to one resource. Nothing in it has been masked.
type summary struct {
	urn resourceref.URN
	// name stands in for the URN of a call that failed and concerns no resource.
	name    string
	started int
	calls   []tally
	verdict string
	// properties are those that the last Diff blamed.
	properties []string
	// failure is the last error, and failedIn the method that had it.
	failure, failedIn string
}

type tally struct {
	Method string `json:"method"`
	Count  int    `json:"count"`
}

// Summarize reads a log.
func Summarize(file *secrets.File) (*Overview, error) {
	o := &Overview{byOwner: map[string]*summary{}}
	err := eachCall(file, func(urn resourceref.URN, r *form.Record) error {
		switch {
		case urn != "":
			o.of(urn, "", r).add(r)
		case r.Call.Service == form.Provider && r.Call.Method != "Cancel" && len(failures(r)) > 0:
			o.of("", strings.Clone(cmp.Or(r.Message(form.Request).Field("tok").Text(), r.Call.Plugin, "provider")), r).add(r)
		}
		return nil
	})
	slices.SortStableFunc(o.resources, func(a, b *summary) int { return a.started - b.started })
	return o, err
}

func (o *Overview) of(urn resourceref.URN, name string, r *form.Record) *summary {
	s := o.byOwner[string(urn)+name]
	if s == nil {
		s = &summary{urn: urn, name: name, started: r.Call.Started}
		o.byOwner[string(urn)+name], o.resources = s, append(o.resources, s)
	}
	s.started = min(s.started, r.Call.Started)
	return s
}

func (s *summary) add(r *form.Record) {
	if r.Call.Service == form.Provider && (!isUnimplemented(r) || isDiff(r)) {
		i := slices.IndexFunc(s.calls, func(t tally) bool { return t.Method == r.Call.Method })
		if i < 0 {
			i, s.calls = len(s.calls), append(s.calls, tally{Method: strings.Clone(r.Call.Method)})
		}
		s.calls[i].Count++
	}
	failed := failures(r)
	if r.Call.Completed < 0 {
		failed = append(failed, neverReturned)
	}
	switch method := r.Call.Method; {
	case len(failed) > 0:
		// The engine's reply only passes on what went wrong in the provider.
		if r.Call.Service == form.Provider || s.failure == "" {
			s.failure, s.failedIn = failed[0], strings.Clone(method)
		}
	case isDiff(r):
		v := verdictOf(r)
		s.verdict, s.properties = v.word, v.properties()
	case r.Call.Service != form.Provider:
	case method == "Delete" && s.verdict != replace, method == "Create" && s.verdict != replace, method == "Read" && s.verdict == "",
		method == "Update" && s.verdict != update:
		s.verdict, s.properties = strings.ToLower(method), nil
	}
}

const neverReturned = "the log ends before the reply"

// resourceLine is a summary that is safe to print.
type resourceLine struct {
	Resource   string   `json:"resource"`
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Calls      []tally  `json:"calls"`
	Verdict    string   `json:"verdict"`
	Properties []string `json:"properties,omitempty"`
	Error      string   `json:"error,omitempty"`
}

func (s *summary) printable(p *render.Printer) resourceLine {
	urn := resourceref.URN(p.Text(string(s.urn)))
	line := resourceLine{
		Resource: string(urn), Name: cmp.Or(urn.Name(), string(urn), p.Text(s.name)), Type: string(urn.Type()),
		Calls: []tally{}, Verdict: s.verdict,
	}
	for _, call := range s.calls {
		line.Calls = append(line.Calls, tally{p.Text(call.Method), call.Count})
	}
	for _, property := range s.properties {
		// The rest of a provider's path may be a key inside a secret.
		steps := pathOf(property).Steps()
		if !p.ShowSecrets {
			steps = steps[:min(len(steps), 1)]
		}
		line.Properties = append(line.Properties, p.Path(codec.PathOf(steps...)))
	}
	line.Properties = slices.Compact(line.Properties)
	if s.failure != "" {
		line.Verdict, line.Properties, line.Error = "failed", nil, p.Text(s.failedIn)+": "+readable(p, s.failure)
	}
	if s.failure == neverReturned {
		line.Verdict = "unfinished"
	}
	return line
}

// Print prints one line for each resource.
func (o *Overview) Print(p *render.Printer) error {
	if p.WantsJSON() {
		list := p.JSONList("resources")
		for _, s := range o.resources {
			if !list.Add(s.printable(p)) {
				break
			}
		}
		return list.End()
	}
	table := p.Table("")
	for _, s := range o.resources {
		table.AddRow(s.printable(p).row(p))
	}
	table.End()
	if len(o.resources) == 0 {
		p.Printf("no call in this log is about a resource\n")
	}
	return nil
}

func (l resourceLine) row(p *render.Printer) render.Row {
	var calls []string
	for _, call := range l.Calls {
		if calls = append(calls, render.Safe(call.Method)); call.Count > 1 {
			calls[len(calls)-1] += fmt.Sprintf("×%d", call.Count)
		}
	}
	outcome := p.Paint(styleOf(l.Verdict), l.Verdict)
	switch {
	case l.Error != "":
		start, suffix := p.Shorten(l.Error)
		outcome += " in " + render.Safe(start) + suffix
	case l.Properties != nil:
		outcome += ": " + render.List(l.Properties)
	}
	return render.Row{
		Cells: []string{p.Paint(render.Bold, render.Safe(l.Name)), p.Paint(render.Faint, render.Safe(resourceref.Type(l.Type).Name()))},
		Tail:  []string{cmp.Or(strings.Join(calls, " "), p.Paint(render.Faint, "no provider calls")), arrow(outcome)},
	}
}

func arrow(outcome string) string {
	if outcome == "" {
		return ""
	}
	return "→ " + outcome
}

func styleOf(verdict string) render.Style {
	switch verdict {
	case noChanges, undecided:
		return render.Plain
	case replace, "delete", "failed":
		return render.Red
	}
	return render.Yellow
}
