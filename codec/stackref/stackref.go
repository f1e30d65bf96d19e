// Package stackref reads the payload of a pulumi:pulumi:StackReference: the
// outputs of another stack. It also predicts what a program in each [Language]
// receives from one.
package stackref

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/settings"
)

// Reference is the outputs of one stack, as a stack reference delivers them.
type Reference struct {
	name    string
	outputs codec.Value
}

// New reads a payload: the properties of the ReadResource response, or the
// Outputs of the reference's resource in the consumer's state. A payload with no
// outputs yet, as in a preview, has unknown outputs.
func New(payload codec.Value) (Reference, error) {
	name, hasName := payload.Field("name")
	outputs, hasOutputs := payload.Field("outputs")
	if !hasOutputs {
		outputs = codec.Unknown()
	}
	if kind := outputs.Kind(); !hasName && !hasOutputs || kind != codec.KindMap && kind != codec.KindUnknown && kind != codec.KindSealed {
		return Reference{}, &codec.Error{Err: codec.ErrType, Detail: `a stack reference's payload is a map with "name" and a map "outputs"`}
	}
	if n := inspect.Of(outputs); !n.IsSecret() && outputs.Kind() == codec.KindMap {
		listed, _ := SecretNames(payload)
		data := n.Data()
		outputs = n.WithData(data.Rewrite(func(i int, output inspect.Node) inspect.Node {
			if v := output.Value(); listed[data.Key(i)] && !v.ContainsSecret() {
				return inspect.Of(v.WithSecret())
			}
			return output
		})).Value()
	}
	stack, _ := name.AsString()
	return Reference{stack, outputs}, nil
}

// IsPayload reports whether v has the shape of a stack reference's payload, for a
// value that is not known to be one: a plain map with "outputs", and either with
// "secretOutputNames" or with "name" and nothing else.
func IsPayload(v codec.Value) bool {
	n := inspect.Of(v)
	return n.Tag() == inspect.Map && n.Field("outputs").Tag() != inspect.Null &&
		(n.Has("secretOutputNames") || n.Has("name") && n.Len() == 2)
}

// SecretNames returns the outputs that a payload lists as secret. ok is false if it
// has no such list, as from an old engine, or if the payload is secret as a whole.
func SecretNames(payload codec.Value) (names map[string]bool, ok bool) {
	list, _ := payload.Field("secretOutputNames")
	if payload.IsSecret() || list.Kind() != codec.KindList {
		return nil, false
	}
	names = map[string]bool{}
	for _, item := range list.Reveal().Items() {
		if name, isText := item.AsString(); isText {
			names[name] = true
		}
	}
	return names, true
}

// LooksElided reports whether v is a secret {}, which is what the engine delivers
// in place of a secret that the consumer cannot decrypt.
func LooksElided(v codec.Value) bool {
	data := inspect.Of(v).Data()
	return v.IsSecret() && data.Tag() == inspect.Map && data.Len() == 0
}

// Name returns the name of the stack, or "" if that is unknown or secret.
func (r Reference) Name() string { return r.name }

// Outputs returns all the outputs as a map. Each secret stays where the producer
// put it. An output that is listed in secretOutputNames, but holds no secret, is
// secret as a whole.
func (r Reference) Outputs() codec.Value { return r.outputs }

// Output is the counterpart of getOutput: a missing output is null. While the
// outputs are unknown, so is each of them. The error is for outputs that are sealed
// as a whole.
func (r Reference) Output(name string) (codec.Value, error) {
	v, err := r.Require(name)
	if errors.Is(err, codec.ErrMissing) {
		return codec.Value{}, nil
	}
	return v, err
}

// Require is the counterpart of requireOutput: a missing output is an error that
// lists the names that exist.
func (r Reference) Require(name string) (codec.Value, error) {
	if r.outputs.Kind() == codec.KindUnknown {
		return r.outputs, nil
	}
	path := codec.Path{}.Key(name)
	v, err := r.outputs.Get(path)
	if errors.Is(err, codec.ErrMissing) {
		err = &codec.Error{Path: path, Err: codec.ErrMissing, Detail: r.missingDetail()}
	}
	return v, err
}

// Details is one output in the shape of getOutputDetails. At most one field is
// not null.
type Details struct {
	// Value is set if the output holds no secret.
	Value codec.Value
	// SecretValue is set, and secret as a whole, if the output holds any.
	SecretValue codec.Value
}

// Details is the counterpart of getOutputDetails.
func (r Reference) Details(name string) (Details, error) {
	v, err := r.Output(name)
	if v.ContainsSecret() {
		return Details{SecretValue: v.Reveal().WithSecret()}, err
	}
	return Details{Value: v}, err
}

// Into decodes all the outputs into a struct or map, by the rules of
// [codec.Value.Into]. While the outputs are unknown, so is each field. Its errors name
// what exists in place of a missing output, and say so when a secret was lost on the way.
func (r Reference) Into(ptr any, opts ...codec.Option) error {
	err := r.outputs.Into(ptr, append(slices.Clip(opts), func(s *settings.Settings) { s.Spread = true })...)
	for _, e := range codec.Errors(err) {
		v, getErr := r.outputs.Get(e.Path)
		switch {
		case errors.Is(e, codec.ErrMissing) && e.Path.Len() == 1 && getErr != nil:
			e.Detail = r.missingDetail()
		case LooksElided(v):
			e.Detail += "; a secret arrives as an empty map when the consumer cannot decrypt it"
		}
	}
	return err
}

func (r Reference) missingDetail() string {
	var names []string
	for name := range r.outputs.Entries() {
		names = append(names, strconv.Quote(name))
	}
	switch {
	case r.outputs.IsSecret():
		return fmt.Sprintf("the stack %q has no such output", r.name)
	case len(names) == 0:
		return fmt.Sprintf("the stack %q has no outputs", r.name)
	}
	return fmt.Sprintf("the stack %q has no such output; it has %s", r.name, strings.Join(names, ", "))
}
