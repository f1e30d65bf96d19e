package check

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// The rules about leaks that need no key, because they look only at names and at where the marks are.

// isKept reports whether a field is a value as the program or the state has it.
func isKept(r *form.Record, field form.Field) bool {
	return isStored(r, field) && (r.Call == nil || field.Final)
}

func plainCredentials(e *examination, r *form.Record) {
	for _, field := range r.Fields {
		if _, isProvider := field.Resource.Type().ProviderPackage(); isProvider && isKept(r, field) {
			e.leaks.credentials(field, "", inspect.Of(field.Value), field.Path)
		}
	}
}

func plainOutputs(e *examination, r *form.Record) {
	for _, field := range r.Fields {
		if field.Role != form.Outputs || !isKept(r, field) {
			continue
		}
		for _, inputs := range r.Fields {
			if inputs.Role == form.Inputs && inputs.Final == field.Final && inputs.Resource == field.Resource {
				e.leaks.plainOutputs(field, inspect.Of(e.file.Form.WithMasksSealed(inputs.Value)), inspect.Of(field.Value), field.Path)
				break
			}
		}
	}
}

func (l *leaks) credentials(field form.Field, key string, n inspect.Node, path codec.Path) {
	if n.IsSecret() {
		return
	}
	if n = n.Data(); secrets.IsCredential(key, n) {
		l.report(field, PlainCredential, path, "this setting of a provider looks like a credential, and is not marked secret",
			"set it with `pulumi config set --secret`, or mark it secret in the program"+copies.ChangeIt)
	}
	for i, child := range n.Children() {
		l.credentials(field, secrets.KeyOf(n, i, key), child, n.ChildPath(path, i))
	}
}

// plainOutputs does not go into lists, whose order a provider may change.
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
				"name it in additionalSecretOutputs"+copies.ChangeIt)
		}
	}
}
