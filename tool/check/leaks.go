package check

import (
	"hash/maphash"
	"slices"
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
	// reported has the one finding for each property. A log has the same property many times.
	reported  map[property]reported
	explained map[property]bool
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

// evidence is a reason to think that a property leaks. A greater one says more.
type evidence uint8

const (
	byName evidence = iota
	byWholeCopy
	byPrivateKey
	bySecretOutput
	bySecretInput
	byCopy
)

var ruleOf = [...]lint.Rule{
	byName: PlainCredential, byWholeCopy: lint.SecretCopy, byPrivateKey: PrivateKey,
	bySecretOutput: PlainInput, bySecretInput: PlainOutput, byCopy: lint.SecretCopy,
}

// reported is the finding about one property, by its position.
type reported struct {
	position int
	why      evidence
}

var pathSeed = maphash.MakeSeed()

func newLeaks(r *run) *leaks {
	return &leaks{run: r, plain: copies.Pool{Room: &r.poolRoom}, reported: map[property]reported{}, explained: map[property]bool{}, registered: map[form.Subject]bool{}}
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

// propertyAt names a property in a way that is the same in every record that has it.
func propertyAt(field form.Field, path codec.Path) property {
	return property{resourceref.URN(strings.Clone(string(field.Resource))), sideOf(field), hashOfSteps(stepsIn(field, path))}
}

// stepsIn leaves out the steps that lead to a resource's field.
func stepsIn(field form.Field, path codec.Path) []codec.Step {
	if field.Resource == "" {
		return path.Steps()
	}
	return path.Steps()[field.Path.Len():]
}

// sideOf takes old inputs for inputs, and old outputs for outputs.
func sideOf(field form.Field) form.Role {
	return form.Role(strings.TrimPrefix(string(field.Role), "old "))
}

func hashOfSteps(steps []codec.Step) (hash uint64) {
	for _, step := range steps {
		hash = hashWith(hash, step)
	}
	return hash
}

func hashWith(hash uint64, step codec.Step) uint64 {
	return maphash.Comparable(pathSeed, [2]uint64{hash, maphash.Comparable(pathSeed, step)})
}

// report keeps one finding for each property: the one with the best evidence. It returns the
// position of the finding, or -1 if it was not kept.
func (l *leaks) report(field form.Field, why evidence, path codec.Path, message, fix string) int {
	at := propertyAt(field, path)
	// Outputs repeat inputs, and one guess about a property is enough.
	if _, hasInput := l.reported[property{at.resource, form.Inputs, at.path}]; why == byName && (hasInput || l.explained[at]) {
		return -1
	}
	kept, isReported := l.reported[at]
	switch {
	case isReported && kept.why >= why, len(l.findings) > l.run.findingsRoom:
		return -1
	case isReported:
		l.findings[kept.position] = lint.Finding{}
	}
	// A copy inside a plain input says which part of that input matters.
	around := property{resource: at.resource, role: at.role}
	for _, step := range stepsIn(field, path) {
		around.path = hashWith(around.path, step)
		if outer := l.reported[around]; why == byCopy && outer.why == bySecretOutput {
			l.findings[outer.position] = lint.Finding{}
		}
	}
	l.reported[at] = reported{len(l.findings), why}
	l.findings = append(l.findings, lint.Finding{Rule: ruleOf[why], Severity: lint.Warning, Resource: at.resource, Path: path, Message: message, Fix: fix})
	return len(l.findings) - 1
}

// explain says that another rule reports a property, so that no guess from its name is needed.
func (l *leaks) explain(field form.Field, path codec.Path) {
	l.explained[propertyAt(field, path)] = true
}

// kept returns the findings that no better one has replaced.
func (l *leaks) kept() []lint.Finding {
	return slices.DeleteFunc(l.findings, func(f lint.Finding) bool { return f.Rule == "" })
}

// cureOfLeak says how to keep a secret out of a field.
func cureOfLeak(field form.Field) string {
	switch side := sideOf(field); {
	case side == form.ID:
		return "an ID cannot be made secret, so use a resource whose ID does not hold the value (RandomPassword, not RandomString)" + copies.ChangeIt
	case field.Path.Equal(urnPath):
		return "a resource's name cannot be made secret, so choose a name that does not hold the value" + copies.ChangeIt
	case side == form.Prose:
		return "this text cannot be made secret, so stop the program or provider from writing the value into it" + copies.ChangeIt
	case side == form.Config || side == form.Settings:
		return "set it with `pulumi config set --secret`" + copies.ChangeIt
	case field.Resource.Type() == resourceref.StackReferenceType:
		return "mark the output secret in the stack that exports it, update that stack and then this one" + copies.ChangeIt
	case field.Resource.Type() == resourceref.StackType:
		return "export it as a secret, with pulumi.secret or its like" + copies.ChangeIt
	case isProviders(field):
		return "set it with `pulumi config set --secret`, or mark it secret in the program" + copies.ChangeIt
	}
	return copies.MarkIt
}

func isProviders(field form.Field) bool {
	_, is := field.Resource.Type().ProviderPackage()
	return is
}
