package refs

import (
	"cmp"
	"sync"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// reference is one stack reference in a consumer's file.
type reference struct {
	stackref.Reference
	file    *secrets.File
	urn     resourceref.URN
	payload codec.Value
	// id is the name of the stack too, and is never encrypted.
	id       string
	consumer stackName
	producer producer
	// asSent returns the payload without the marks that reading adds to the outputs it lists as secret.
	asSent func() (codec.Value, error)
	// dependents is nil unless the file is state. It and asSent read the file again, once for all references.
	dependents func() (map[resourceref.URN][]dependent, error)
}

// target returns the producer's name as the consumer spells it.
func (r reference) target() string { return cmp.Or(r.Name(), r.id) }

// find returns the stack references in a file, with their secrets opened if there is a key.
func find(file *secrets.File) ([]reference, error) {
	locate := registered
	if !file.Form.Is(form.HasResources) {
		locate = pasted
	}
	references, err := locate(file.File)
	written := sync.OnceValues(func() ([]reference, error) { return locate(file.AsWritten()) })
	dependents := sync.OnceValues(func() (map[resourceref.URN][]dependent, error) { return dependentsIn(file) })
	for i := 0; i < len(references) && err == nil; i++ {
		r := &references[i]
		if r.payload, err = file.Unseal(r.payload); err == nil {
			r.Reference, err = stackref.New(r.payload)
		}
		r.file, r.payload = file, file.Form.WithMasksSealed(r.payload)
		r.asSent = func() (codec.Value, error) {
			all, err := written()
			if err != nil {
				return codec.Value{}, err
			}
			payload, err := file.Unseal(all[i].payload)
			return file.Form.WithMasksSealed(payload), file.Explain(err)
		}
		if file.Form.Is(form.StartsAtOutputs) {
			r.dependents = dependents
		}
	}
	return references, file.Explain(err)
}

func registered(file *form.File) (references []reference, err error) {
	resources, err := file.HoldResources(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackReferenceType })
	for _, r := range resources {
		payload := r.Sides[form.Outputs]
		if length, _ := payload.Len(); length == 0 {
			payload = r.Sides[form.Inputs]
		}
		if r.Copy == "" {
			id, _ := r.Sides[form.ID].AsString()
			references = append(references, reference{urn: r.URN, payload: payload, id: id, consumer: nameOf(r.URN)})
		}
	}
	return references, err
}

// pasted finds payloads by their shape, at any depth.
func pasted(file *form.File) (references []reference, err error) {
	root, err := file.Root(codec.Path{})
	inspect.Of(root).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		isPayload := stackref.IsPayload(n.Value())
		if isPayload {
			references = append(references, reference{payload: n.Value()})
		}
		return !isPayload && !n.IsSecret()
	})
	return references, err
}
