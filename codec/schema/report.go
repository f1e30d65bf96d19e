package schema

import (
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// Report is the result of [Shape.Check].
type Report struct {
	// Faults are in the order of their paths.
	Faults []Fault
	// Foreign holds the tokens, sorted, of the types that the value reached but no given schema
	// defines. Values of those types were not checked.
	Foreign []string
	// Sealed counts the values that were not checked because they are encrypted or malformed.
	Sealed int
}

// Fault is one place where a value does not fit its schema. It quotes nothing of the value but
// the keys in its path.
type Fault struct {
	Kind FaultKind
	// Path leads to the fault. It stops at a secret, and at a property that the schema calls secret.
	Path codec.Path
	// Inside says that the fault is somewhere within the secret at Path. Only the first fault
	// in a secret is reported, because even their number would tell something about it.
	Inside bool
	// Expected and Found are phrases such as "an integer" and "a string". Their wording is not API.
	Expected, Found string
}

// Reason returns the fault in words, without its path.
func (f Fault) Reason() string {
	reason := "expected " + f.Expected + ", found " + f.Found
	if f.Inside {
		return "inside the secret, " + reason
	}
	return reason
}

// String returns the path and the reason.
func (f Fault) String() string {
	if f.Path.Len() == 0 {
		return f.Reason()
	}
	return f.Path.String() + ": " + f.Reason()
}

// FaultKind says which rule of a schema a value breaks.
type FaultKind uint8

// The kinds of fault. [Stored] reports only WrongType and NotSecret.
const (
	// WrongType is a value of another kind, such as a list in place of an object.
	WrongType FaultKind = iota + 1
	// NotSecret is plain data in a property that the schema calls secret.
	NotSecret
	// WrongValue is a value of the right kind that an enum or a constant does not allow, or a
	// reference to a resource of another type.
	WrongValue
	// Missing is a required property that is absent or null.
	Missing
	// Undeclared is a property that the schema does not have.
	Undeclared
)

var faultKindNames = map[FaultKind]string{
	WrongType: "wrong type", NotSecret: "not secret", WrongValue: "wrong value", Missing: "missing", Undeclared: "undeclared",
}

// String returns the kind's name, such as "wrong type".
func (k FaultKind) String() string {
	if name, ok := faultKindNames[k]; ok {
		return name
	}
	return "FaultKind(" + strconv.Itoa(int(k)) + ")"
}

// reporter turns findings into a Report. Findings know nothing of what is around them, so this is
// the one place that keeps the inside of secrets out of the faults.
type reporter struct {
	set     *Set
	mode    Mode
	report  Report
	foreign map[string]bool
	// These say what has been reported for the secret that the reporter is in.
	reportedMisfit, reportedPlain bool
}

// position is where a part stands.
type position struct {
	path codec.Path
	// marked is the part as [Shape.MarkSecrets] returns it.
	marked tree.Node
	// inside says that path has stopped at a secret, or at what should be one, around the part.
	inside bool
	// secrecySettled says that something around the part is secret, or has been checked for plain data.
	secrecySettled bool
}

func (r *reporter) add(p part, at position) {
	if !at.inside {
		r.reportedMisfit, r.reportedPlain = false, false
	}
	if p.mustBeSecret && !at.secrecySettled && !r.reportedPlain && holdsPlainData(p.node) {
		r.reportedPlain = true
		r.report.Faults = append(r.report.Faults, Fault{NotSecret, at.path, at.inside, "a secret", "a plain value"})
	}
	f := p.finding
	switch {
	case f == nil:
		return
	case f.sealed:
		r.report.Sealed++
	case f.foreign != "":
		r.foreign[f.foreign] = true
	case f.fault != 0 && r.mode.reports(f.fault) && !r.reportedMisfit:
		r.reportedMisfit = true
		expected := "no such property"
		if f.expected != nil {
			expected = r.set.describe(f.expected)
		}
		r.report.Faults = append(r.report.Faults, Fault{f.fault, at.path, at.inside, expected, f.found})
	}
	isSecret := p.node.IsSecret() || f.isSecret
	at.inside = at.inside || isSecret || at.marked.IsSecret()
	at.secrecySettled = at.secrecySettled || isSecret || p.mustBeSecret
	for _, child := range f.parts {
		r.add(child, at.next(child.step))
	}
}

func (at position) next(step codec.Step) position {
	switch data := at.marked.Data(); {
	case at.inside:
	case step.Kind == codec.StepKey:
		// The key is copied so that a fault keeps no message alive.
		at.path = at.path.Key(strings.Clone(step.Key))
		at.marked, _ = data.Field(step.Key)
	case data.Tag() == tree.List:
		at.path, at.marked = at.path.Index(step.Index), data.Child(step.Index)
	default: // The list was read from JSON text.
		at.path = at.path.Index(step.Index)
	}
	return at
}

// holdsPlainData reports whether anything in a value could leak. Null, an unknown and an empty
// string cannot, and neither can a list or map of those and of secrets.
func holdsPlainData(n tree.Node) bool {
	switch data := n.Data(); {
	case n.IsSecret(), data.Tag() == tree.Null, data.Tag() == tree.Unknown:
		return false
	case data.Tag() == tree.String:
		return data.Raw() != ""
	case data.Tag() == tree.List, data.Tag() == tree.Map:
		for _, child := range data.Children() {
			if holdsPlainData(child) {
				return true
			}
		}
		return false
	}
	return true
}
