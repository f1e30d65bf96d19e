package refs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/compare"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// Report is all that is said of one stack reference.
type Report struct {
	// Stack is the producer as the reference names it, and Resource the reference's own URN.
	Stack    string
	Resource resourceref.URN
	// Consumer and Producer are the full names of the stacks. The first is empty for a pasted payload.
	Consumer, Producer string
	// Presence is "found", "absent", "ambiguous", or empty if no producer was looked for.
	Presence string
	// WhyNotCompared says why the producer's outputs could not be had.
	WhyNotCompared string
	// Known is false where the file does not have the outputs, as in a preview.
	Known bool
	// NamesHidden says that the outputs are secret as a whole, and so are not listed.
	NamesHidden bool
	Outputs     []Output
	// Standings has those that any output has, even if their names are hidden.
	Standings map[Standing]bool
	Failures  []Failure
	// Findings have paths that start at the outputs.
	Findings []check.Finding
	// Untraced are the inputs that depend on the reference and hold something that is in no output.
	// The program may have computed that from any output. It is nil where Output.UsedBy is.
	Untraced []Use
	// Supposed says that the producer is the file given to [Folder.Suppose]. The values, receipts,
	// failures and findings are then those of the consumer's next update.
	Supposed bool
	// Verdicts has one or more of "stale", "broken", "elided", "without a producer", "ambiguous",
	// "may change", "not compared in full" and "up to date", in that order.
	Verdicts []string
	// Faulty says that something is known to be wrong. If Supposed, it says that the consumer would
	// break: an output is gone, cannot be read, or has changed while an input may be made from it.
	Faulty bool
}

// Output is one output of a reference.
type Output struct {
	Name string `json:"name"`
	// Sent is the shape in the payload, and empty for an output that is missing from it.
	Sent  string       `json:"sent,omitempty"`
	Value *codec.Value `json:"value,omitempty"`
	// SecretPaths lead to the secrets that make the output secret.
	SecretPaths []codec.Path `json:"secretPaths,omitempty"`
	// HoldsReference says that a resource stands somewhere in it.
	HoldsReference bool     `json:"-"`
	Node           *Receipt `json:"node,omitempty"`
	Python         *Receipt `json:"python,omitempty"`
	Go             *Receipt `json:"go,omitempty"`
	// Producer is empty if there is none to compare with.
	Producer Standing `json:"producer,omitempty"`
	// Changes lead from what the consumer has to what the producer exports now.
	Changes []compare.Change `json:"-"`
	// UsedBy are the inputs that depend on the reference and hold the output, or a part of it. An
	// output with none may still be used. It is nil if they were not looked for, as in a log.
	UsedBy []Use `json:"usedBy,omitzero"`
}

// Failure is why a language cannot read any output of a reference.
type Failure struct {
	Language stackref.Language `json:"language"`
	Path     codec.Path        `json:"path"`
	Reason   stackref.Obstacle `json:"reason"`
}

// report builds a reference's Report. Each output's value and receipts are left out unless they are
// wanted.
func (r reference) report(m secrets.Masker, describe bool) (_ Report, err error) {
	outputs, _ := r.payload.Field("outputs")
	report := Report{
		Stack: m.Text(r.Name()), Resource: m.URN(r.urn), Known: outputs.Kind() == codec.KindMap,
		Outputs: []Output{}, Failures: []Failure{}, Findings: []check.Finding{},
		NamesHidden: outputs.IsSecret() && !m.ShowSecrets, Supposed: r.producer.isSupposed,
		Consumer: m.Text(r.consumer.String()), Presence: string(r.producer.presence),
		Producer: m.Text(cmp.Or(r.producer.name, r.target())), WhyNotCompared: m.Text(r.producer.whyNotFound), Standings: map[Standing]bool{},
	}
	held := entriesOf(outputs)
	names, mask := outputNames(held, r.producer.exported, report.Known), form.Mask("")
	all := make([]Output, len(names))
	for i, name := range names {
		v, arrived := held[name]
		if all[i].Name = m.Text(name); r.producer.exported != nil {
			all[i].compare(m, name, r.file.Form.ForComparing(v, mask), arrived, r.producer)
			report.Standings[all[i].Producer] = true
		}
	}
	if r.dependents != nil && (describe || report.Standings[Stale] || report.Standings[Removed] || report.Standings[MayChange]) {
		dependents, err := r.dependents()
		if err != nil {
			return Report{}, err
		}
		var usedBy map[string][]Use
		usedBy, report.Untraced = trace(m, held, dependents[r.urn])
		for i, name := range names {
			all[i].UsedBy = append([]Use{}, usedBy[name]...)
		}
	}
	if r.producer.isSupposed {
		r.payload = nextPayload(r.target(), *r.producer.exported)
		r.asSent = func() (codec.Value, error) { return r.payload, nil }
	}
	elidedNames := r.addFaults(m, &report)
	if describe && !report.NamesHidden {
		err = r.describe(m, names, all, held, elidedNames)
	}
	if report.judge(all); !report.NamesHidden {
		report.Outputs = all
	}
	return report, err
}

// entriesOf returns the outputs in a map that may be secret as a whole.
func entriesOf(outputs codec.Value) map[string]codec.Value {
	return maps.Collect(inspect.Reveal(outputs).Data().Value().Entries())
}

// addFaults adds the findings and failures, and returns the outputs that were elided.
func (r reference) addFaults(m secrets.Masker, report *Report) (elidedNames map[string]bool) {
	findings, elidedNames := r.lint()
	for _, finding := range findings {
		report.Findings = append(report.Findings, check.Finding(r.file.Masked(m, finding)))
	}
	for _, language := range stackref.Languages() {
		if path, obstacle := language.Fails(r.payload); obstacle != "" {
			report.Failures = append(report.Failures, Failure{language, m.Path(path), obstacle})
		}
	}
	return elidedNames
}

// describe gives each named output its value, its shape and its receipts. held is what the consumer has.
func (r reference) describe(m secrets.Masker, names []string, all []Output, held map[string]codec.Value, elidedNames map[string]bool) error {
	// Go looks only at the envelopes, so the predictions need the payload as it was sent.
	payload, err := r.asSent()
	if err != nil {
		return err
	}
	outputs, _ := payload.Field("outputs")
	received, sent, other := held, entriesOf(outputs), map[string]codec.Value{}
	if r.producer.exported != nil {
		other = entriesOf(*r.producer.exported)
	}
	if r.producer.isSupposed {
		received, sent, other = other, other, held
	}
	node, python, golang := predictor(stackref.Node, payload), predictor(stackref.Python, payload), predictor(stackref.Go, payload)
	for i, name := range names {
		v, arrives := received[name]
		if !arrives {
			continue
		}
		o := &all[i]
		o.describe(m, name, v)
		// What is secret on one side is hidden on the other, where it is likely an older or newer secret.
		_, marks := other[name].RevealMarks()
		o.Sent, o.Value = inspect.Of(sent[name]).Shape(), new(m.Plain(marks.Apply(v)))
		wasElided, isUnknown := elidedNames[name] || r.producer.isSupposed && o.Producer == Elided, r.producer.isSupposed && holdsUnknown(v)
		o.Node, o.Python, o.Go = node(name, wasElided, isUnknown), python(name, wasElided, isUnknown), golang(name, wasElided, isUnknown)
	}
	return nil
}

const mendedCure = "the producer has been mended, so update the consumer, which reads the reference anew"

// lint returns the findings, with paths that start at the outputs, and the outputs that were elided.
func (r reference) lint() (findings []lint.Finding, elidedNames map[string]bool) {
	findings = lint.CheckAll(slices.Values([]lint.Bag{{Resource: r.urn, Value: r.payload, Role: lint.StackOutputs}}))
	// A secret that the producer exports as {} was not elided.
	findings = slices.DeleteFunc(findings, func(one lint.Finding) bool {
		if one.Rule != lint.ElidedSecret || r.producer.exported == nil {
			return false
		}
		current, err := r.producer.exported.Get(codec.PathOf(one.Path.Steps()[1:]...))
		return err == nil && stackref.LooksElided(current.WithSecret())
	})
	elidedNames = map[string]bool{}
	isMended := r.producer.mended()
	for i, one := range findings {
		if steps := one.Path.Steps(); len(steps) > 1 && steps[0].Key == "outputs" {
			findings[i].Path = codec.PathOf(steps[1:]...)
			if one.Severity == lint.Error && one.Rule != lint.ElidedSecret && isMended(steps[1].Key) {
				findings[i].Fix = mendedCure
			}
			elidedNames[steps[1].Key] = elidedNames[steps[1].Key] || one.Rule == lint.ElidedSecret && one.Severity == lint.Error
		}
	}
	return findings, elidedNames
}

func outputNames(sent map[string]codec.Value, exported *codec.Value, known bool) []string {
	names := slices.Collect(maps.Keys(sent))
	if exported != nil && known {
		for name := range exported.Entries() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (o *Output) describe(m secrets.Masker, name string, v codec.Value) {
	inspect.Of(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		o.HoldsReference = o.HoldsReference || n.Data().Tag() == inspect.Ref
		return !o.HoldsReference
	})
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		o.SecretPaths = append(o.SecretPaths, m.Path(codec.Path{}.Key(name).Join(path)))
	}
}
