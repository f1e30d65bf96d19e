package refs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/check"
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
	// Consumer is empty for a pasted payload, and Producer if none was looked for.
	Consumer string   `json:"consumer,omitempty"`
	Producer presence `json:"producer,omitempty"`
	// Known is false where the file does not have the outputs, as in a preview.
	Known    bool            `json:"known"`
	Outputs  []outputReport  `json:"outputs"`
	Failures []failure       `json:"failures"`
	Findings []check.Finding `json:"findings"`
	// NamesHidden says that the outputs are secret as a whole, and so are not listed.
	NamesHidden bool `json:"-"`

	// producerName is the producer's full name, and whyNotFound says why it is not found.
	producerName, whyNotFound string
	// comparisons has the result for each output, even if their names are hidden.
	comparisons map[comparison]bool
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
	// Changes lead from what the consumer has to what the producer exports now.
	Changes []change `json:"changes,omitempty"`

	// rows are the changes for people, and moreChanges counts those that are left out.
	rows        []render.Row
	moreChanges int
	holdsRef    bool
}

// receipts are in the order of stackref.Languages.
func (o outputReport) receipts() []*receipt { return []*receipt{o.Node, o.Python, o.Go} }

// failure is why a language cannot read any output of the reference.
type failure struct {
	Language stackref.Language `json:"language"`
	Path     string            `json:"path"`
	Reason   stackref.Obstacle `json:"reason"`
}

// Report returns all that there is to say of the reference, masked.
func (r Reference) Report(p *render.Printer) Report { return r.report(p, true) }

// report describes each output and what each language receives for it only if that is wanted.
func (r Reference) report(p *render.Printer, describe bool) Report {
	outputs, _ := r.payload.Field("outputs")
	report := Report{
		Stack: p.Text(r.Name()), Resource: p.Text(string(r.urn)), Known: outputs.Kind() == codec.KindMap,
		Outputs: []outputReport{}, Failures: []failure{}, Findings: []check.Finding{},
		NamesHidden: outputs.IsSecret() && !p.ShowSecrets,
		Consumer:    p.Text(r.consumer.String()), Producer: r.producer.presence,
		producerName: p.Text(cmp.Or(r.producer.name, r.target())), whyNotFound: p.Text(r.producer.whyNotFound), comparisons: map[comparison]bool{},
	}
	findings, elidedNames := r.lint()
	for _, finding := range findings {
		report.Findings = append(report.Findings, check.Printable(p, r.file, finding))
	}
	predict := map[stackref.Language]func(name string) *receipt{}
	for _, language := range stackref.Languages() {
		if path, obstacle := language.Fails(r.payload); obstacle != "" {
			predict[language] = func(string) *receipt { return &receipt{Status: fails, panics: language.Panics(obstacle)} }
			report.Failures = append(report.Failures, failure{language, p.Path(path), obstacle})
		} else if describe {
			predict[language] = predictor(language, r.payload, elidedNames)
		}
	}
	sent := maps.Collect(inspect.Reveal(outputs).Data().Value().Entries())
	mask := form.Mask("")
	for _, name := range outputNames(sent, r.producer.exported, report.Known) {
		output := outputReport{Name: p.Text(name)}
		v, arrived := sent[name]
		if r.producer.exported != nil {
			output.compare(p, name, r.file.Form.ForComparing(v, mask), arrived, r.producer)
			report.comparisons[output.Producer] = true
		}
		if report.NamesHidden {
			continue
		}
		if arrived && describe {
			output.describe(p, name, v)
			output.Value = new(p.Plain(r.producer.withItsSecrets(name, v)))
			output.Node, output.Python, output.Go = predict[stackref.Node](name), predict[stackref.Python](name), predict[stackref.Go](name)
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

func (o *outputReport) describe(p *render.Printer, name string, v codec.Value) {
	o.Sent = render.Shape(inspect.Of(v))
	inspect.Of(v).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		o.holdsRef = o.holdsRef || n.Data().Tag() == inspect.Ref
		return !o.holdsRef
	})
	_, marks := v.RevealMarks()
	for path := range marks.SecretPaths() {
		o.SecretPaths = append(o.SecretPaths, p.Path(codec.Path{}.Key(name).Join(path)))
	}
}
