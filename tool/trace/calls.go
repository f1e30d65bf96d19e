// Package trace follows resources through the calls in a gRPC log: from the program to the
// engine, to the provider and back. It answers why a resource changes. Of a log that the CLI
// wrote by itself, it gives the planner's decisions.
//
// What it returns holds no secret or copy of one, unless the log was opened with
// [pvfile.ShowSecrets].
package trace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
	"github.com/pvwire/pvwire/tool/pvfile"
)

// eachCall calls f for each call, with the resource that it is about, if any. In a log of the
// CLI, the planner's decisions stand in for the calls.
func eachCall(file *secrets.File, f func(resourceref.URN, *form.Record) error) error {
	if file.Form.Is(form.HasDecisions) {
		return eachDecision(file, f)
	}
	var last resourceref.URN
	for r, err := range file.Calls() {
		if err != nil {
			return err
		}
		urn := r.About(last)
		if err := f(urn, r); err != nil {
			return file.Explain(err)
		}
		last = cmp.Or(urn, last)
	}
	return nil
}

// gapsOf returns what a trace of the file does not show.
func gapsOf(file *secrets.File) []pvfile.Gap {
	if file.IsRedacted() {
		file.Finder().AddGap(file.Name, file.Name+" is a redacted copy, so a change inside a secret does not show")
	}
	return secrets.Gaps[pvfile.Gap](file.Finder(), secrets.NotMasked)
}

// callsOf returns the calls about the one resource with a name or URN. It shows every call to see.
func callsOf(file *secrets.File, nameOrURN string, see func(*form.Record)) (urn resourceref.URN, calls []*form.Record, err error) {
	var matches []resourceref.URN
	var names []string
	var holder form.Holder
	err = eachCall(file, func(urn resourceref.URN, r *form.Record) error {
		see(r)
		if len(names) <= words.MostListed && urn != "" && !slices.Contains(names, urn.Name()) {
			names = append(names, urn.Name())
		}
		if urn == "" || !form.IsNamed(urn, nameOrURN) {
			return nil
		}
		matches, calls = append(matches, urn), append(calls, r)
		return holder.Hold(r)
	})
	if err == nil {
		err = file.Explain(form.CheckOneMatch(nameOrURN, matches, names))
	}
	if err != nil {
		return "", nil, err
	}
	return matches[0], calls, nil
}

// isUnimplemented reports whether a plugin merely lacks the method, which is no failure:
// the engine goes on with an older one, or with a default.
func isUnimplemented(r *form.Record) bool {
	return len(r.Call.Errors) == 1 && strings.Contains(r.Call.Errors[0], "code = Unimplemented") &&
		!slices.Contains([]string{"Create", "Update", "Delete", "Read", "Construct", "Call", "Invoke"}, r.Call.Method)
}

func isPreview(r *form.Record) bool {
	preview, _ := r.Message(form.Request).Field("preview").Value().AsBool()
	return preview
}

func isRegistration(r *form.Record) bool {
	return r.Call.Service == form.Monitor && (r.Call.Method == "RegisterResource" || r.Call.Method == "ReadResource")
}

// failures returns why a call failed, or the inputs that it refused. The texts are whole,
// so that they can be masked.
func failures(r *form.Record) (all []string) {
	if isUnimplemented(r) {
		return nil
	}
	for _, message := range r.Call.Errors {
		all = append(all, strings.Clone(message))
	}
	response := r.Message(form.Response)
	for _, failure := range response.Field("failures").Children() {
		all = append(all, strings.TrimPrefix(failure.Field("property").Text()+": "+failure.Field("reason").Text(), ": "))
	}
	if result := response.Field("result").Text(); result == "FAIL" || result == "SKIP" {
		all = append(all, "the engine's result is "+result)
	}
	return all
}

// readable masks an error, and takes off what gRPC puts before every one.
func readable(m secrets.Masker, failure string) string {
	return strings.TrimPrefix(m.Text(failure), "rpc error: code = Unknown desc = ")
}
