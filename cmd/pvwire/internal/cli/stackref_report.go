package cli

import (
	"maps"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/consumer"
	"github.com/pvwire/pvwire/internal/tree"
)

// referenceReport is all that is said of one stack reference. It is safe to print.
type referenceReport struct {
	Stack    string `json:"stack"`
	Resource string `json:"resource"`
	// Known is false where the file does not have the outputs, as in a preview.
	Known    bool           `json:"known"`
	Outputs  []outputReport `json:"outputs"`
	Failures []failure      `json:"failures"`
	Findings []finding      `json:"findings"`
}

type outputReport struct {
	Name string `json:"name"`
	// Sent is the shape in the payload, and empty for an output that is missing from it.
	Sent  string       `json:"sent,omitempty"`
	Value *codec.Value `json:"value,omitempty"`
	// SecretPaths lead to the secrets that make the output secret.
	SecretPaths []string   `json:"secretPaths,omitempty"`
	Node        *receipt   `json:"node,omitempty"`
	Python      *receipt   `json:"python,omitempty"`
	Go          *receipt   `json:"go,omitempty"`
	Producer    comparison `json:"producer,omitempty"`
}

// receipt is what one language's program gets for one output.
type receipt struct {
	// Status is "ok", "raw-envelope", "elided", "sealed" or "fails".
	Status string `json:"status"`
	Secret bool   `json:"secret"`
	Shape  string `json:"shape,omitempty"`
	kind   string
}

// failure is why a language cannot read any output of the reference.
type failure struct {
	Language consumer.Language `json:"language"`
	Path     string            `json:"path"`
	Reason   string            `json:"reason"`
}

// comparison says how an output stands to what the producer exports now.
type comparison string

const (
	same          comparison = "same"
	stale         comparison = "stale"
	missing       comparison = "missing"
	removed       comparison = "removed"
	elided        comparison = "elided"
	notComparable comparison = "not comparable"
)

func (a *app) explain(f *input.File, r reference) referenceReport {
	outputs, _ := r.payload.Field("outputs")
	report := referenceReport{
		Stack: a.text(r.Name()), Resource: a.text(string(r.urn)), Known: outputs.Kind() == codec.KindMap,
		Outputs: []outputReport{}, Failures: []failure{},
	}
	findings, elidedNames := r.lint()
	report.Findings = a.printable(f, findings)
	fails, getOutput := map[consumer.Language]bool{}, map[consumer.Language]func(string) consumer.Receipt{}
	for _, language := range consumer.Languages {
		getOutput[language] = consumer.Receive(language, r.payload)
		if cause := consumer.Fails(language, r.payload); cause != nil {
			a.found()
			fails[language] = true
			report.Failures = append(report.Failures, failure{language, a.path(cause.Path), cause.Reason})
		}
	}
	if outputs.IsSecret() && !a.ShowSecrets {
		a.note("the outputs are secret as a whole, names included; --show-secrets lists them")
		return report
	}
	sent := maps.Collect(codec.Value(tree.Node(outputs).Data()).Entries())
	for _, name := range outputNames(sent, r.exported, report.Known) {
		output := outputReport{Name: a.text(name)}
		v, arrived := sent[name]
		if arrived {
			a.describeOutput(&output, name, v)
			predict := func(language consumer.Language) *receipt {
				return newReceipt(getOutput[language](name), fails[language], elidedNames[name])
			}
			output.Node, output.Python, output.Go = predict(consumer.Node), predict(consumer.Python), predict(consumer.Go)
		}
		if r.exported != nil {
			output.Producer = compareOutput(forComparing(f, v, ""), arrived, *r.exported, name)
		}
		if !slices.Contains([]comparison{"", same, notComparable}, output.Producer) {
			a.found()
		}
		report.Outputs = append(report.Outputs, output)
	}
	return report
}

// lint returns the findings, with paths that start at the outputs, and the outputs that were elided.
func (r reference) lint() (findings []lint.Finding, elidedNames map[string]bool) {
	findings = lint.CheckAll(slices.Values([]lint.Bag{{Resource: r.urn, Value: withNames(r.payload), Role: lint.StackOutputs}}))
	// A secret that the producer exports as {} was not elided.
	findings = slices.DeleteFunc(findings, func(one lint.Finding) bool {
		if one.Rule != lint.ElidedSecret || r.exported == nil {
			return false
		}
		current, err := r.exported.Get(pathOf(one.Path.Steps()[1:]))
		return err == nil && tree.Node(current).IsEmptyMap()
	})
	elidedNames = map[string]bool{}
	for i, one := range findings {
		if steps := one.Path.Steps(); len(steps) > 1 && steps[0].Key == "outputs" {
			findings[i].Path = pathOf(steps[1:])
			elidedNames[steps[1].Key] = elidedNames[steps[1].Key] || one.Rule == lint.ElidedSecret && one.Severity == lint.Error
		}
	}
	return findings, elidedNames
}

// withNames makes sure that lint knows a pasted payload by its shape.
func withNames(payload codec.Value) codec.Value {
	if _, ok := payload.Field("secretOutputNames"); ok {
		return payload
	}
	named, _ := payload.Set(codec.Path{}.Key("secretOutputNames"), codec.Value{}) // The payload is a map.
	return named
}

func pathOf(steps []codec.Step) (path codec.Path) {
	for _, step := range steps {
		if step.Kind == codec.StepIndex {
			path = path.Index(step.Index)
		} else {
			path = path.Key(step.Key)
		}
	}
	return path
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

func (a *app) describeOutput(output *outputReport, name string, v codec.Value) {
	output.Sent, output.Value = render.Shape(tree.Node(v)), new(a.plain(v))
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		output.SecretPaths = append(output.SecretPaths, a.path(codec.Path{}.Key(name).Join(path)))
	}
}

func newReceipt(got consumer.Receipt, fails, wasElided bool) *receipt {
	if fails {
		return &receipt{Status: "fails"}
	}
	r := &receipt{Status: "ok", Secret: got.Secret, Shape: render.RawShape(got.Data), kind: codec.Value(got.Data).Kind().String()}
	switch {
	case got.Data.Has(tree.HasOpenSecret):
		r.Status = "raw-envelope"
	case wasElided:
		r.Status = "elided"
	case got.Data.Has(tree.HasSealed):
		r.Status = "sealed"
	}
	return r
}

func compareOutput(sent codec.Value, arrived bool, exported codec.Value, name string) comparison {
	current, isExported := exported.Field(name)
	switch {
	case !arrived:
		return missing
	case !isExported:
		return removed
	}
	worst := same
	for _, c := range diffAcrossForms(sent, current) {
		switch {
		case tree.Node(c.Old).IsEmptyMap() && c.Old.IsSecret() && c.What&codec.SecrecyChanged == 0:
			return elided
		case c.What != codec.NotComparable:
			worst = stale
		case worst == same:
			worst = notComparable
		}
	}
	return worst
}
