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
}

// Failure is why a language cannot read any output of a reference.
type Failure struct {
	Language stackref.Language `json:"language"`
	Path     codec.Path        `json:"path"`
	Reason   stackref.Obstacle `json:"reason"`
}

// report describes each output and what each language receives for it only if that is wanted.
func (r reference) report(m secrets.Masker, describe bool) Report {
	outputs, _ := r.payload.Field("outputs")
	report := Report{
		Stack: m.Text(r.Name()), Resource: m.URN(r.urn), Known: outputs.Kind() == codec.KindMap,
		Outputs: []Output{}, Failures: []Failure{}, Findings: []check.Finding{},
		NamesHidden: outputs.IsSecret() && !m.ShowSecrets,
		Consumer:    m.Text(r.consumer.String()), Presence: string(r.producer.presence),
		Producer: m.Text(cmp.Or(r.producer.name, r.target())), WhyNotCompared: m.Text(r.producer.whyNotFound), Standings: map[Standing]bool{},
	}
	findings, elidedNames := r.lint()
	for _, finding := range findings {
		report.Findings = append(report.Findings, check.Finding(r.file.Masked(m, finding)))
	}
	predict := map[stackref.Language]func(name string) *Receipt{}
	for _, language := range stackref.Languages() {
		if path, obstacle := language.Fails(r.payload); obstacle != "" {
			predict[language] = func(string) *Receipt { return &Receipt{Status: fails} }
			report.Failures = append(report.Failures, Failure{language, m.Path(path), obstacle})
		} else if describe {
			predict[language] = predictor(language, r.payload, elidedNames)
		}
	}
	sent := maps.Collect(inspect.Reveal(outputs).Data().Value().Entries())
	mask := form.Mask("")
	for _, name := range outputNames(sent, r.producer.exported, report.Known) {
		output := Output{Name: m.Text(name)}
		v, arrived := sent[name]
		if r.producer.exported != nil {
			output.compare(m, name, r.file.Form.ForComparing(v, mask), arrived, r.producer)
			report.Standings[output.Producer] = true
		}
		if report.NamesHidden {
			continue
		}
		if arrived && describe {
			output.describe(m, name, v)
			output.Value = new(m.Plain(r.producer.withItsSecrets(name, v)))
			output.Node, output.Python, output.Go = predict[stackref.Node](name), predict[stackref.Python](name), predict[stackref.Go](name)
		}
		report.Outputs = append(report.Outputs, output)
	}
	return report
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
	o.Sent = inspect.Of(v).Shape()
	inspect.Of(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		o.HoldsReference = o.HoldsReference || n.Data().Tag() == inspect.Ref
		return !o.HoldsReference
	})
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		o.SecretPaths = append(o.SecretPaths, m.Path(codec.Path{}.Key(name).Join(path)))
	}
}
