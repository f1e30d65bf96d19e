package check

import (
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// The rules about leaks that need no key, because they look only at names and at where the marks are.

// isKept reports whether a field is a value as the program or the state has it.
func isKept(r *form.Record, field form.Field) bool {
	return isStored(r, field) && (r.Call == nil || field.Final)
}

func plainCredentials(e *examination, r *form.Record) {
	if !e.file.MayHaveCredentials() {
		return
	}
	// A pasted resource is seen twice: by itself, and as a part of the whole record.
	seen := map[uint64]bool{}
	for _, field := range r.FieldsAndPieces() {
		if !isKept(r, field) {
			continue
		}
		secrets.EachCredential(field.Value, field.Path, secrets.ScopeOf(r, field), func(g secrets.Guess, path func() codec.Path) {
			message := "this value has a credential's name, and is not marked secret"
			if !g.IsNamed {
				message = "this text holds a credential, such as the password of a URL, and is not marked secret"
			}
			if at := hashOfSteps(path().Steps()); g.IsLikely && !seen[at] {
				seen[at] = true
				e.leaks.report(field, byName, path(), message, cureOfLeak(field))
			}
		})
	}
}

// secretOnOneSide finds the properties that are secret in a resource's inputs or its outputs, and
// plain in the other.
func secretOnOneSide(e *examination, r *form.Record) {
	for _, outputs := range r.Fields {
		if outputs.Role != form.Outputs || !isKept(r, outputs) {
			continue
		}
		i := slices.IndexFunc(r.Fields, func(f form.Field) bool {
			return f.Role == form.Inputs && f.Final == outputs.Final && f.Resource == outputs.Resource
		})
		if i < 0 {
			continue
		}
		inputs := r.Fields[i]
		in, out := inspect.Of(e.file.Form.WithMasksSealed(inputs.Value)), inspect.Of(e.file.Form.WithMasksSealed(outputs.Value))
		eachUnmarked(in, out, outputs.Path, func(path codec.Path) {
			e.leaks.report(outputs, bySecretInput, path, "this property is secret in the resource's inputs, and plain in its outputs",
				"name it in the resource's additionalSecretOutputs"+copies.ChangeIt)
		})
		eachUnmarked(out, in, inputs.Path, func(path codec.Path) {
			e.leaks.report(inputs, bySecretOutput, path, "this property is secret in the resource's outputs, and plain in its inputs",
				"pass it in as a secret, from secret config or with pulumi.secret or its like"+copies.ChangeIt)
		})
	}
}

// eachUnmarked calls found for each property that is a secret in one map, and plain in the other.
// It does not go into lists, whose order a provider may change.
func eachUnmarked(marked, other inspect.Node, path codec.Path, found func(codec.Path)) {
	if marked.Tag() != inspect.Map || other.Tag() != inspect.Map || !marked.Value().ContainsSecret() {
		return
	}
	for i, property := range marked.Children() {
		if !property.Value().ContainsSecret() {
			continue
		}
		switch twin := other.Field(marked.Key(i)); {
		case twin.IsSecret():
		case !property.IsSecret():
			eachUnmarked(property.Data(), twin.Data(), marked.ChildPath(path, i), found)
		case property.Tag() != inspect.Malformed && !twin.Value().ContainsSecret() && !secrets.SaysNothing(twin.Data()):
			found(marked.ChildPath(path, i))
		}
	}
}
