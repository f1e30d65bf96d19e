package check

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/secret"
)

// The rules about leaks, beside lint.SecretCopy. They take the finder of secrets.
const (
	// PlainOutput: a property is secret in a resource's inputs, and plain in its outputs.
	PlainOutput lint.Rule = "plain-output"
	// PrivateKey: a private key is not marked secret.
	PrivateKey lint.Rule = "private-key"
	// PlainCredential: a provider's setting looks like a credential, and is not marked secret.
	PlainCredential lint.Rule = "plain-credential"
)

const changeIt = ", and change the secret: it was stored in the clear"

// leaks finds the secrets that one file has in the clear.
type leaks struct {
	file     *secrets.File
	room     *budget
	findings []lint.Finding
	// reported has the position in findings of the one for each property. A log has the same
	// property many times.
	reported map[property]int
	// originals has the secret that each lint.SecretCopy repeats, by its position.
	originals map[int]secrets.SecretID
	// registered has the resources that a log shows as the program got them.
	registered map[form.Subject]bool
	plain      textPool
}

type property struct {
	resource resourceref.URN
	role     form.Role
	// path is a hash, because a long key is in the path of all that lies below it.
	path uint64
}

func newLeaks(file *secrets.File, room *budget) *leaks {
	return &leaks{
		file: file, room: room, plain: textPool{room: &room.pooledBytes},
		reported: map[property]int{}, originals: map[int]secrets.SecretID{}, registered: map[form.Subject]bool{},
	}
}

// note sees each opened record while the finder is still learning.
func (l *leaks) note(r *form.Record) {
	if name, isNamed := l.nameOf(r); isNamed {
		l.plain.addAll(r.Index, inspect.Of(name.Value))
	}
	for _, field := range r.Fields {
		if !isStored(r, field) {
			continue
		}
		l.plain.addAll(r.Index, inspect.Of(field.Value))
		if r.Call != nil && field.Final && !l.registered[r.Subject()] {
			l.registered[form.Subject{Type: strings.Clone(r.Subject().Type), Name: strings.Clone(r.Subject().Name)}] = true
		}
		if r.Call != nil && !field.Final {
			continue
		}
		if _, isProvider := field.Resource.Type().ProviderPackage(); isProvider {
			l.credentials(field, "", inspect.Of(field.Value), field.Path)
		}
		if field.Role == form.Outputs {
			for _, inputs := range r.Fields {
				if inputs.Role == form.Inputs && inputs.Final == field.Final && inputs.Resource == field.Resource {
					l.plainOutputs(field, inspect.Of(l.file.Form.WithMasksSealed(inputs.Value)), inspect.Of(field.Value), field.Path)
					break
				}
			}
		}
	}
}

// nameOf returns a resource's name as a field. The engine never encrypts a name.
func (l *leaks) nameOf(r *form.Record) (name form.Field, isNamed bool) {
	if r.URN == "" || !l.file.Form.Is(form.StartsAtOutputs) {
		return name, false
	}
	return form.Field{Role: form.Prose, Bag: lint.Bag{Resource: r.URN, Path: urnPath, Value: codec.String(r.URN.Name())}}, true
}

var urnPath = codec.Path{}.Key("urn")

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
		at.path = maphash.Comparable(poolSeed, [2]uint64{at.path, maphash.Comparable(poolSeed, step)})
	}
	if rule == PlainCredential {
		// A provider's outputs repeat its inputs.
		at.role = form.Inputs
	}
	i, isReported := l.reported[at]
	switch {
	case isReported && (rule != lint.SecretCopy || l.findings[i].Rule == rule), len(l.findings) > l.room.findings:
		return -1
	case !isReported:
		i, l.findings = len(l.findings), append(l.findings, lint.Finding{})
		l.reported[at] = i
	}
	l.findings[i] = lint.Finding{Rule: rule, Severity: lint.Warning, Resource: resource, Path: path, Message: message, Fix: fix}
	return i
}

func (l *leaks) credentials(field form.Field, key string, n inspect.Node, path codec.Path) {
	if n.IsSecret() {
		return
	}
	if n = n.Data(); secrets.IsCredential(key, n) {
		l.report(field, PlainCredential, path, "this setting of a provider looks like a credential, and is not marked secret",
			"set it with `pulumi config set --secret`, or mark it secret in the program"+changeIt)
	}
	for i, child := range n.Children() {
		l.credentials(field, secrets.KeyOf(n, i, key), child, n.ChildPath(path, i))
	}
}

// plainOutputs needs no key, because it looks only at where the marks are. It does not go
// into lists, whose order a provider may change.
func (l *leaks) plainOutputs(field form.Field, inputs, outputs inspect.Node, path codec.Path) {
	if inputs.Tag() != inspect.Map || outputs.Tag() != inspect.Map || !inputs.Value().ContainsSecret() {
		return
	}
	for i, input := range inputs.Children() {
		if !input.Value().ContainsSecret() {
			continue
		}
		switch output := outputs.Field(inputs.Key(i)); {
		case output.IsSecret():
		case !input.IsSecret():
			l.plainOutputs(field, input.Data(), output.Data(), inputs.ChildPath(path, i))
		case input.Tag() != inspect.Malformed && !output.Value().ContainsSecret() && !secrets.SaysNothing(output.Data()) && output.Text() != secret.Mask:
			l.report(field, PlainOutput, inputs.ChildPath(path, i), "this property is secret in the resource's inputs, and plain in its outputs",
				"name it in additionalSecretOutputs"+changeIt)
		}
	}
}

// finish returns the findings. It reads the file again only if some text in it leaks.
func (l *leaks) finish() ([]lint.Finding, error) {
	mayLeak := l.plain.recordsWith(func(text string) bool { _, leaks := l.file.LeakIn(text); return leaks })
	if mayLeak == nil {
		return l.findings, nil
	}
	for r, err := range l.file.Records(func(r *form.Record) bool { return mayLeak(r.Index) }) {
		if err != nil {
			return nil, err
		}
		if name, isNamed := l.nameOf(r); isNamed {
			l.copies(r, name)
		}
		for _, field := range r.Fields {
			if isStored(r, field) && (r.Call == nil || field.Final || !l.registered[r.Subject()]) {
				l.copies(r, field)
			}
		}
	}
	return l.findings, l.nameOriginals()
}

func (l *leaks) copies(r *form.Record, field form.Field) {
	inspect.Of(field.Value).Walk(field.Path, func(n inspect.Node, path func() codec.Path) bool {
		if n.IsSecret() {
			return false
		}
		eachOwnText(n.Data(), func(text string) {
			leak, leaks := l.file.LeakIn(text)
			switch {
			case !leaks:
			case r.Call != nil && !field.Final && l.file.IsSecretPlace(r.Subject(), path().Steps()[field.Path.Len():]):
				// The engine marks an output that is named like a secret input.
			case leak.Secret == 0:
				l.report(field, PrivateKey, path(), "this plain string holds a private key",
					"mark it secret (for an output, with additionalSecretOutputs), and replace the key: it was stored in the clear")
			default:
				message := "this plain value holds the secret at "
				if leak.IsExact && text == n.Data().Text() {
					message = "this plain string repeats the secret at "
				}
				fix := "mark this copy secret too (for an output, with additionalSecretOutputs)"
				if field.Resource.Type() == resourceref.StackReferenceType {
					fix = "mark the output secret in the stack that exports it, update that stack and then this one"
				}
				if i := l.report(field, lint.SecretCopy, path(), message, fix+changeIt); i >= 0 {
					l.originals[i] = leak.Secret
				}
			}
		})
		return true
	})
}

func (l *leaks) nameOriginals() error {
	places := map[secrets.SecretID]secrets.Place{}
	for _, id := range l.originals {
		places[id] = secrets.Place{}
	}
	err := l.file.PlacesOf(places)
	for i, id := range l.originals {
		finding, original := &l.findings[i], places[id]
		finding.Message += original.Path.String()
		if original.Resource != finding.Resource && original.Resource != "" {
			finding.Message += " of " + string(original.Resource)
		}
		if original.File != nil && original.File != l.file {
			finding.Message += " in " + original.File.Name
		}
	}
	return err
}

// withLeaks puts the leaks before the findings that concern the file as a whole.
func withLeaks(findings, leaks []lint.Finding) []lint.Finding {
	at := slices.IndexFunc(findings, func(f lint.Finding) bool { return f.Rule == lint.NullSecrets || f.Rule == lint.Sealed })
	if at < 0 {
		at = len(findings)
	}
	return slices.Insert(findings, at, leaks...)
}
