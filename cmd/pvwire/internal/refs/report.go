package refs

import (
	"maps"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/compare"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/codec/stackref"
)

// Report is all that is said of one stack reference. It is safe to print.
type Report struct {
	Stack    string `json:"stack"`
	Resource string `json:"resource"`
	// Known is false where the file does not have the outputs, as in a preview.
	Known    bool            `json:"known"`
	Outputs  []outputReport  `json:"outputs"`
	Failures []failure       `json:"failures"`
	Findings []check.Finding `json:"findings"`
	// NamesHidden says that the outputs are secret as a whole, and so are not listed.
	NamesHidden bool `json:"-"`
}

// IsBroken reports whether anything in the report is an error or a difference.
func (r Report) IsBroken() bool {
	return len(r.Failures) > 0 ||
		slices.ContainsFunc(r.Findings, func(f check.Finding) bool { return f.Severity == lint.Error }) ||
		slices.ContainsFunc(r.Outputs, func(o outputReport) bool { return o.Producer.differs() })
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
	Status status `json:"status"`
	Secret bool   `json:"secret"`
	Shape  string `json:"shape,omitempty"`
	kind   string
}

type status string

const (
	arrives       status = "ok"
	rawEnvelope   status = "raw-envelope"
	arrivesElided status = "elided"
	staysSealed   status = "sealed"
	fails         status = "fails"
)

// failure is why a language cannot read any output of the reference.
type failure struct {
	Language stackref.Language `json:"language"`
	Path     string            `json:"path"`
	Reason   stackref.Obstacle `json:"reason"`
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

func (c comparison) differs() bool { return c != "" && c != same && c != notComparable }

// Report returns all that there is to say of the reference, masked.
func (r Reference) Report(p *render.Printer) Report {
	outputs, _ := r.payload.Field("outputs")
	report := Report{
		Stack: p.Text(r.Name()), Resource: p.Text(string(r.urn)), Known: outputs.Kind() == codec.KindMap,
		Outputs: []outputReport{}, Failures: []failure{}, Findings: []check.Finding{},
		NamesHidden: outputs.IsSecret() && !p.ShowSecrets,
	}
	findings, elidedNames := r.lint()
	for _, finding := range findings {
		report.Findings = append(report.Findings, check.Printable(p, r.file, finding))
	}
	predict := map[stackref.Language]func(name string) *receipt{}
	for _, language := range stackref.Languages() {
		getOutput := language.Receive(r.payload)
		predict[language] = func(name string) *receipt { return newReceipt(getOutput(name), elidedNames[name]) }
		if path, obstacle := language.Fails(r.payload); obstacle != "" {
			predict[language] = func(string) *receipt { return &receipt{Status: fails} }
			report.Failures = append(report.Failures, failure{language, p.Path(path), obstacle})
		}
	}
	if report.NamesHidden {
		return report
	}
	sent := maps.Collect(inspect.Reveal(outputs).Data().Value().Entries())
	mask := form.Mask("")
	for _, name := range outputNames(sent, r.exported, report.Known) {
		output := outputReport{Name: p.Text(name)}
		v, arrived := sent[name]
		if arrived {
			output.describe(p, name, v)
			output.Node, output.Python, output.Go = predict[stackref.Node](name), predict[stackref.Python](name), predict[stackref.Go](name)
		}
		if r.exported != nil {
			output.Producer = compareOutput(r.file.Form.ForComparing(v, mask), arrived, *r.exported, name)
		}
		report.Outputs = append(report.Outputs, output)
	}
	return report
}

// lint returns the findings, with paths that start at the outputs, and the outputs that were elided.
func (r Reference) lint() (findings []lint.Finding, elidedNames map[string]bool) {
	findings = lint.CheckAll(slices.Values([]lint.Bag{{Resource: r.urn, Value: r.payload, Role: lint.StackOutputs}}))
	// A secret that the producer exports as {} was not elided.
	findings = slices.DeleteFunc(findings, func(one lint.Finding) bool {
		if one.Rule != lint.ElidedSecret || r.exported == nil {
			return false
		}
		current, err := r.exported.Get(form.PathOf(one.Path.Steps()[1:]))
		return err == nil && stackref.LooksElided(current.WithSecret())
	})
	elidedNames = map[string]bool{}
	for i, one := range findings {
		if steps := one.Path.Steps(); len(steps) > 1 && steps[0].Key == "outputs" {
			findings[i].Path = form.PathOf(steps[1:])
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

func (o *outputReport) describe(p *render.Printer, name string, v codec.Value) {
	o.Sent, o.Value = render.Shape(inspect.Of(v)), new(p.Plain(v))
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		o.SecretPaths = append(o.SecretPaths, p.Path(codec.Path{}.Key(name).Join(path)))
	}
}

func newReceipt(got stackref.Receipt, wasElided bool) *receipt {
	r := &receipt{Status: arrives, Secret: got.Secret, Shape: render.RawShape(got.Data), kind: got.Data.Value().Kind().String()}
	switch {
	case got.Data.HoldsOpenSecret():
		r.Status = rawEnvelope
	case wasElided:
		r.Status = arrivesElided
	case got.Data.HoldsSealed():
		r.Status = staysSealed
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
	for _, c := range compare.Values(sent, current) {
		switch {
		case stackref.LooksElided(c.Old) && c.What&codec.SecrecyChanged == 0:
			return elided
		case c.What != codec.NotComparable:
			worst = stale
		case worst == same:
			worst = notComparable
		}
	}
	return worst
}
