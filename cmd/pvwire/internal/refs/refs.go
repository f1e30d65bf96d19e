// Package refs finds the stack references in a file, and reports what each gives a program
// and how it stands to its producer. What each language receives is for package stackref to say.
package refs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
)

// Reference is one stack reference in a consumer's file.
type Reference struct {
	stackref.Reference
	file    *secrets.File
	urn     resourceref.URN
	payload codec.Value
	// exported is the producer's outputs, if they were given and are this reference's.
	exported *codec.Value
}

// Find returns the stack references in a file, with their secrets opened if there is a key.
func Find(file *secrets.File) ([]Reference, error) {
	find := registered
	if !file.Form.Is(form.HasResources) {
		find = pasted
	}
	references, err := find(file)
	for i := 0; i < len(references) && err == nil; i++ {
		r := &references[i]
		if r.payload, err = file.Unseal(r.payload); err == nil {
			r.Reference, err = stackref.New(r.payload)
		}
		r.file, r.payload = file, file.Form.WithMasksSealed(r.payload)
	}
	return references, file.Explain(err)
}

func registered(file *secrets.File) (references []Reference, err error) {
	resources, err := file.HoldResources(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackReferenceType })
	for _, r := range resources {
		payload := r.Sides[form.Outputs]
		if length, _ := payload.Len(); length == 0 {
			payload = r.Sides[form.Inputs]
		}
		if r.Copy == "" {
			references = append(references, Reference{urn: r.URN, payload: payload})
		}
	}
	return references, err
}

// pasted finds payloads by their shape, at any depth.
func pasted(file *secrets.File) (references []Reference, err error) {
	root, err := file.Root(codec.Path{})
	inspect.Of(root).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		isPayload := stackref.IsPayload(n.Value())
		if isPayload {
			references = append(references, Reference{payload: n.Value()})
		}
		return !isPayload && !n.IsSecret()
	})
	return references, err
}

// AttachProducer gives a producer's outputs to the references that name it.
func AttachProducer(references []Reference, producer *secrets.File) error {
	stack, err := producer.Stack()
	if err != nil {
		return err
	}
	exported, err := producer.Unseal(stack.Sides[form.Outputs])
	if err != nil {
		return producer.Explain(err)
	}
	if exported.Kind() != codec.KindMap {
		return producer.Explain(errors.New("it holds no outputs of a stack"))
	}
	exported = producer.Form.ForComparing(exported, form.Mask("producer"))
	var names []string
	for i, r := range references {
		if names = append(names, r.Name()); stack.URN == "" && len(references) == 1 || namesStack(r.Name(), stack.URN) {
			references[i].exported = &exported
			if !producer.Form.Is(form.HasResources) && !exported.ContainsSecret() {
				// A stack's printed outputs have lost their marks.
				_, marks := r.Outputs().RevealMarks()
				references[i].exported = new(marks.Apply(exported))
			}
		}
	}
	switch {
	case slices.ContainsFunc(references, func(r Reference) bool { return r.exported != nil }):
		return nil
	case stack.URN == "":
		return producer.Explain(fmt.Errorf("it does not say which stack it is, and the consumer refers to %s", render.List(names)))
	}
	return producer.Explain(fmt.Errorf("this is the stack %s/%s, but the consumer refers to %s", stack.URN.Project(), stack.URN.Stack(), render.List(names)))
}

// namesStack matches stack, organization/stack and organization/project/stack.
func namesStack(name string, root resourceref.URN) bool {
	parts := strings.Split(name, "/")
	return name == "" || parts[len(parts)-1] == root.Stack() && (len(parts) < 3 || parts[1] == root.Project())
}
