package check

import (
	"hash/maphash"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// leaks has the findings about the secrets that one file has in the clear.
type leaks struct {
	run      *run
	findings []lint.Finding
	// reported has the position in findings of the one for each property. A log has the same
	// property many times.
	reported map[property]int
	// registered has the resources that a log shows as the program got them.
	registered map[form.Subject]bool
	plain      copies.Pool
}

type property struct {
	resource resourceref.URN
	role     form.Role
	// path is a hash, because a long key is in the path of all that lies below it.
	path uint64
}

var pathSeed = maphash.MakeSeed()

func newLeaks(r *run) *leaks {
	return &leaks{run: r, plain: copies.Pool{Room: &r.poolRoom}, reported: map[property]int{}, registered: map[form.Subject]bool{}}
}

// isStored reports whether what is plain in a field stays plain. The engine takes the marks
// off for a provider that accepts none, and puts them back afterwards. So a provider's reply
// counts only if the provider was sent a secret.
func isStored(r *form.Record, field form.Field) bool {
	switch {
	case r.Call == nil:
		return field.Role.IsProperty() || field.Role == form.Prose || field.Role == form.Config
	case field.Final:
		return true
	}
	return field.Role == form.Outputs && r.Call.Service == "ResourceProvider" && inspect.Of(r.Value).Field("request").Value().ContainsSecret()
}

// report keeps one finding for each property. A copy says more than the other rules, so it
// takes their place. It returns the position of the finding, or -1.
func (l *leaks) report(field form.Field, rule lint.Rule, path codec.Path, message, fix string) int {
	resource := resourceref.URN(strings.Clone(string(field.Resource)))
	steps := path.Steps()
	if resource != "" {
		steps = steps[field.Path.Len():]
	}
	at := property{resource: resource, role: form.Role(strings.TrimPrefix(string(field.Role), "old "))}
	for _, step := range steps {
		at.path = maphash.Comparable(pathSeed, [2]uint64{at.path, maphash.Comparable(pathSeed, step)})
	}
	if rule == PlainCredential {
		// A provider's outputs repeat its inputs.
		at.role = form.Inputs
	}
	i, isReported := l.reported[at]
	switch {
	case isReported && (rule != lint.SecretCopy || l.findings[i].Rule == rule), len(l.findings) > l.run.findingsRoom:
		return -1
	case !isReported:
		i, l.findings = len(l.findings), append(l.findings, lint.Finding{})
		l.reported[at] = i
	}
	l.findings[i] = lint.Finding{Rule: rule, Severity: lint.Warning, Resource: resource, Path: path, Message: message, Fix: fix}
	return i
}
