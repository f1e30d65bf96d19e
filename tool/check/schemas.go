package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/schema"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// misfits is what the schemas have found in one file.
type misfits struct {
	findings []misfit
	// blamed has the origins that each fault has been reported for. A log has one value many times.
	blamed map[fault][]*origin
	// uncovered has the resources that no schema describes, and foreign the types of properties.
	uncovered map[form.Subject]bool
	foreign   map[string]bool
	// err says that a schema is broken.
	err error
}

type misfit struct {
	lint.Finding
	// unlessRegistered is set if the finding holds only for a log that lacks the program's side.
	unlessRegistered form.Subject
}

type fault struct {
	owner form.Subject
	side  form.Role
	path  uint64
	kind  schema.FaultKind
	// isProvisional keeps a finding that may be dropped from standing in for a later one.
	isProvisional bool
}

// origin is where a value came from.
type origin struct {
	// subject starts a finding's cause, and cure is that of a value of the wrong type.
	subject, cure string
}

const otherVersion = "; if it is meant for another version of the provider, check against that version's schema"

var (
	fromFile = &origin{"this value", "correct the value in the program or the config" + otherVersion}
	// State keeps the outputs that an older provider returned.
	fromState    = &origin{"the stored value", "if an older version of the provider stored it, run `pulumi refresh`, or upgrade one major version at a time"}
	fromProgram  = &origin{"the program sent a value that", "correct the value in the program" + otherVersion}
	fromProvider = &origin{"the provider returned a value that", "report it to the provider's authors" + otherVersion}
)

// originOf also says whether the field mostly repeats what an earlier call had.
func originOf(r *form.Record, field form.Field) (from *origin, isPassedOn bool) {
	switch {
	case field.Role == form.OldInputs || field.Role == form.OldOutputs, r.Call == nil && field.Role == form.Outputs:
		return fromState, false
	case r.Call == nil:
		return fromFile, false
	case field.Within().Steps()[0].Key == string(form.Request):
		return fromProgram, r.Call.Service != form.Monitor && !strings.HasPrefix(r.Call.Method, "Check")
	}
	return fromProvider, r.Call.Service != form.Provider || field.Role == form.Inputs
}

// fitSchemas compares a record's values with the schemas, if there are any.
func fitSchemas(e *examination, r *form.Record) {
	if e.file.Schemas == nil {
		return
	}
	if e.misfits == nil {
		e.misfits = &misfits{blamed: map[fault][]*origin{}, uncovered: map[form.Subject]bool{}, foreign: map[string]bool{}}
	}
	for d := range e.file.Describe(r) {
		isResource := sideOf(d.Field) == form.Inputs || sideOf(d.Field) == form.Outputs
		// The engine's own types, such as the stack's, are in no provider's schema.
		if !d.IsCovered && isResource && !strings.HasPrefix(d.Token, "pulumi:pulumi:") {
			if owner := ownerOf(r, d); owner.Name != "" {
				e.misfits.uncovered[owner] = true
			}
		}
		report, err := d.Shape.Check(d.Value, schema.Stored)
		e.misfits.err = cmp.Or(e.misfits.err, err)
		for _, token := range report.Foreign {
			e.misfits.foreign[token] = true
		}
		for _, found := range report.Faults {
			if len(e.misfits.findings) <= e.run.findingsRoom {
				e.noteFault(r, d, found)
			}
		}
	}
}

// ownerOf names a resource by its URN, or by its name where the file has no URN.
func ownerOf(r *form.Record, d secrets.Described) form.Subject {
	return form.Subject{Type: strings.Clone(d.Token), Name: strings.Clone(cmp.Or(string(d.Resource), r.SubjectOf(d.Field).Name))}
}

func (e *examination) noteFault(r *form.Record, d secrets.Described, found schema.Fault) {
	from, isPassedOn := originOf(r, d.Field)
	subject := r.SubjectOf(d.Field)
	at := fault{ownerOf(r, d), sideOf(d.Field), hashOfSteps(found.Path.Steps()), found.Kind, false}
	if subject == form.ProviderSettings {
		// Not every call about a provider has its URN.
		at.owner.Name = ""
	}
	m := misfit{Finding: lint.Finding{
		Rule: SchemaType, Severity: lint.Warning, Resource: resourceref.URN(strings.Clone(string(d.Resource))), Path: d.Path.Join(found.Path),
		Message: from.subject + " does not fit the schema of " + d.Token + ": " + found.Reason(), Fix: from.cure,
	}}
	if found.Kind == schema.NotSecret {
		// On its way to and from a provider that accepts no secrets, every secret is plain.
		switch isReply := r.Call != nil && from == fromProvider && !d.Final; {
		case isKept(r, d.Field), isReply && d.Role == form.Result && r.Call.Service == form.Monitor:
		case isReply && d.Role == form.Outputs && subject != form.ProviderSettings:
			m.unlessRegistered, at.isProvisional = form.Subject{Type: strings.Clone(subject.Type), Name: strings.Clone(subject.Name)}, true
		default:
			return
		}
		m.Rule, m.Fix = SchemaSecret, cureOfLeak(d.Field)
		m.Message = from.subject + " is plain, but the schema of " + d.Token + " calls it secret"
		e.leaks.explain(d.Field, m.Path)
	}
	earlier := e.misfits.blamed[at]
	if slices.Contains(earlier, from) || earlier != nil && (isPassedOn || r.Call == nil) {
		return
	}
	e.misfits.blamed[at], e.misfits.findings = append(earlier, from), append(e.misfits.findings, m)
}

// addMisfits runs when it is known which resources a log has registered.
func addMisfits(e *examination) error {
	if e.misfits == nil {
		return nil
	}
	if e.misfits.err != nil {
		return e.file.Explain(e.misfits.err)
	}
	for _, m := range e.misfits.findings {
		if !e.leaks.registered[m.unlessRegistered] {
			e.leaks.findings = append(e.leaks.findings, m.Finding)
		}
	}
	e.misfits.findings, e.misfits.blamed = nil, nil
	return nil
}

// sumUpSchemas says what the schemas did not cover.
func (r *run) sumUpSchemas() {
	types, foreign := map[string]bool{}, map[string]bool{}
	for _, e := range r.examined {
		if r.hasSchemas = r.hasSchemas || e.file.Schemas != nil; e.misfits == nil {
			continue
		}
		r.WithoutSchema += len(e.misfits.uncovered)
		for subject := range e.misfits.uncovered {
			types[subject.Type] = true
		}
		maps.Copy(foreign, e.misfits.foreign)
	}
	if r.WithoutSchema > 0 {
		r.Notes = append(r.Notes, "no schema covers "+words.Count(r.WithoutSchema, "resource")+", of the types "+words.List(slices.Sorted(maps.Keys(types))))
	}
	if len(foreign) > 0 {
		r.Notes = append(r.Notes, "values of these types were not checked, because no schema defines them: "+words.List(slices.Sorted(maps.Keys(foreign))))
	}
}
