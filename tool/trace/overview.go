package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// Overview sums up the calls about each resource in a log.
type Overview struct {
	Resources []Resource
	// FromPlanner says that the log has no calls, and that the verdicts are the planner's.
	FromPlanner bool
	// Gaps say what the log does not show, such as an end that is cut off.
	Gaps []pvfile.Gap
}

// Resource is what happened to one resource, or to a call that failed and concerns none.
type Resource struct {
	// URN and Type are empty for such a call, and Name is then its function or provider.
	URN   resourceref.URN  `json:"resource"`
	Name  string           `json:"name"`
	Type  resourceref.Type `json:"type"`
	Calls []Tally          `json:"calls"`
	// Verdict is "create", "read", "no changes", "update", "replace", "delete", "left to the
	// engine", "failed", "unfinished", or empty if no provider was asked.
	Verdict string `json:"verdict"`
	// Properties are those that the last Diff blamed. If it left the verdict to the engine, Engine has them.
	Properties []string `json:"properties,omitempty"`
	// Engine is set if the last Diff left the verdict to the engine, or if replaceOnChanges
	// overrules it. It is nil if the log does not have what the engine compares.
	Engine *Decision `json:"engine,omitempty"`
	// Notes say how ignoreChanges bears on a change.
	Notes []string `json:"notes,omitempty"`
	Error string   `json:"error,omitempty"`
}

// Tally counts the calls of one of a provider's methods.
type Tally struct {
	Method string `json:"method"`
	Count  int    `json:"count"`
}

// Summarize reads a log, and holds none of its values.
func Summarize(log *pvfile.File) (Overview, error) {
	file, o := secrets.FileOf(log), summaries{byOwner: map[string]*summary{}}
	err := eachCall(file, func(urn resourceref.URN, r *form.Record) error {
		if r.Call != nil && isBetweenRuns(r) {
			o.run++
		}
		switch {
		case r.Call == nil && urn == "":
		case r.Call == nil:
			o.of(urn, "", r.Index).addDecision(r, file.IsRedacted())
		case urn != "":
			o.of(urn, "", r.Call.Started).add(r, o.run)
		case r.Call.Service == form.Provider && r.Call.Method != "Cancel" && len(failures(r)) > 0:
			o.of("", strings.Clone(cmp.Or(r.Message(form.Request).Field("tok").Text(), r.Call.Plugin, "provider")), r.Call.Started).add(r, o.run)
		}
		return nil
	})
	m, learnErr := file.Finder().Masker()
	if err = cmp.Or(err, learnErr); err != nil {
		return Overview{}, file.Finder().Safe(err)
	}
	slices.SortStableFunc(o.resources, func(a, b *summary) int { return a.started - b.started })
	overview := Overview{Gaps: gapsOf(file), FromPlanner: file.Form.Is(form.HasDecisions)}
	for _, s := range o.resources {
		overview.Resources = append(overview.Resources, s.masked(m, file.IsRedacted()))
	}
	return overview, nil
}

type summaries struct {
	resources []*summary
	byOwner   map[string]*summary
	// run grows between two runs of the engine, of which a log may have several.
	run int
}

// isBetweenRuns reports whether the engine is stopping its plugins, or starting a language's.
func isBetweenRuns(r *form.Record) bool {
	return r.Call.Method == "Cancel" || r.Call.Service == form.Language && r.Call.Method == "GetPluginInfo"
}

// summary is what happened to one resource. Nothing in it has been masked.
type summary struct {
	urn resourceref.URN
	// name stands in for the URN of a call that failed and concerns no resource.
	name    string
	started int
	calls   []Tally
	verdict string
	// properties are those that the last Diff blamed.
	properties []string
	// forecast and notes are about the last Diff.
	forecast         forecast
	notes            []string
	replaceOnChanges []pattern
	// existed says that a Check had old inputs.
	existed    bool
	lastMethod string
	// createdID and createdInRun are from the last Create.
	createdID    string
	createdInRun int
	// failure is the last error, and failedIn the method that had it.
	failure, failedIn string
}

func (o *summaries) of(urn resourceref.URN, name string, started int) *summary {
	s := o.byOwner[string(urn)+name]
	if s == nil {
		s = &summary{urn: urn, name: name, started: started}
		o.byOwner[string(urn)+name], o.resources = s, append(o.resources, s)
	}
	s.started = min(s.started, started)
	return s
}

func (s *summary) add(r *form.Record, run int) {
	if r.Call.Service == form.Provider && (!isUnimplemented(r) || isDiff(r)) {
		i := slices.IndexFunc(s.calls, func(t Tally) bool { return t.Method == r.Call.Method })
		if i < 0 {
			i, s.calls = len(s.calls), append(s.calls, Tally{Method: strings.Clone(r.Call.Method)})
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
		s.forecast, s.notes = forecastOf(r, v), append(unheeded(r, v), unmatched(r)...)
	case isRegistration(r):
		s.replaceOnChanges, s.existed = patternsAt(r, "replaceOnChanges"), false
	case r.Call.Service != form.Provider:
	case s.showsReplacement(r, run):
		if s.verdict != replace && s.forecast.word == "" {
			s.notes = []string{"no Diff asked for this, so the cause is a flag such as --replace, or an option such as replacementTrigger"}
		}
		s.verdict = replace
	case method == "Delete" && s.verdict != replace, method == "Create" && s.verdict != replace, method == "Read" && s.verdict == "",
		method == "Update" && s.verdict != update:
		s.verdict, s.properties = strings.ToLower(method), nil
	}
}

// showsReplacement is given each of the provider's calls in turn. It reports whether a Create or
// Delete is part of a replacement, also of one that no Diff asked for.
func (s *summary) showsReplacement(r *form.Record, run int) (is bool) {
	method, id := r.Call.Method, r.Message(form.Request).Field("id").Text()
	switch method {
	case "Check":
		old, _ := r.Bag(form.Request, form.OldInputs)
		s.existed = s.existed || inspect.Of(old).Len() > 0
	case "Create":
		is = s.existed || s.lastMethod == "Delete"
		s.existed, s.createdID, s.createdInRun = false, strings.Clone(r.Message(form.Response).Field("id").Text()), run
	case "Delete":
		// A replacement may get the old ID again. A Delete in the same run is still of the old resource.
		is = s.createdID != "" && (id != s.createdID || run == s.createdInRun)
		s.existed = false
	}
	s.lastMethod = strings.Clone(method)
	return is
}

const neverReturned = "the log ends before the reply"

func (s *summary) masked(m secrets.Masker, isRedacted bool) Resource {
	urn := m.URN(s.urn)
	line := Resource{
		URN: urn, Name: cmp.Or(urn.Name(), string(urn), m.Text(s.name)), Type: urn.Type(),
		Calls: []Tally{}, Verdict: s.verdict,
	}
	for _, call := range s.calls {
		line.Calls = append(line.Calls, Tally{m.Text(call.Method), call.Count})
	}
	line.Properties, line.Engine = topProperties(m, pathsOf(s.properties)), s.forecast.decision(m, s.replaceOnChanges, isRedacted)
	if s.forecast.word != noChanges && (line.Engine == nil || line.Engine.Verdict != noChanges) {
		line.Notes = m.Texts(s.notes)
	}
	if s.failure != "" {
		line.Verdict, line.Properties, line.Error = "failed", nil, m.Text(s.failedIn)+": "+readable(m, s.failure)
	}
	if s.failure == neverReturned {
		line.Verdict = "unfinished"
	}
	return line
}
