package sdk

import (
	"errors"
	"reflect"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/gotype"
)

// Failure is a fault in a program's inputs, worded for the program's author. Neither
// field tells what is in a secret.
type Failure struct {
	// Property is the path of the fault, such as rules[0].port. The engine prints the top-level
	// input of that name as the program sent it. So if that input may hold something that is tagged
	// secret, Property is empty and Reason starts with the path. A type with a marshaler or with
	// extra keys may hold one, and so may a key with no field, which could be a secret's key misspelled.
	Property string
	Reason   string
}

func failuresOf(faults []*codec.Error, news *structpb.Struct, inputs gotype.Layout) (failures []Failure) {
	for _, e := range faults {
		failure := Failure{Property: e.Path.String(), Reason: e.Detail}
		if errors.Is(e, codec.ErrWithheld) {
			failure.Reason = "the value is not valid; the reason is withheld, because it could show a secret"
		}
		if enginePrints(news.GetFields()[failure.Property]) && mayHoldSecret(layoutOfKey(inputs, failure.Property), map[reflect.Type]bool{}) {
			failure = Failure{Reason: failure.Property + ": " + failure.Reason}
		}
		failures = append(failures, failure)
	}
	return failures
}

// enginePrints reports whether the engine would show any data of an input that a failure names.
func enginePrints(input *structpb.Value) bool {
	v, err := codec.DecodeValue[codec.Value](input)
	return err != nil || !v.IsSecret() && v.Kind() != codec.KindNull
}

// layoutOfKey returns the layout of the field with that key, or of all inputs if there is none.
func layoutOfKey(inputs gotype.Layout, key string) gotype.Layout {
	if inputs.Kind == gotype.Object && !inputs.Secret {
		for _, field := range inputs.Fields() {
			if field.Key == key {
				return field.Layout
			}
		}
	}
	return inputs
}

// mayHoldSecret asks the type and not the input, because the tags cannot be matched to an input of
// the wrong shape.
func mayHoldSecret(l gotype.Layout, visited map[reflect.Type]bool) bool {
	if l.Secret || l.Kind == gotype.Opaque {
		return true
	}
	if visited[l.Go] {
		return false
	}
	visited[l.Go] = true
	if l.Kind == gotype.Object {
		return slices.ContainsFunc(l.Fields(), func(field gotype.Field) bool { return mayHoldSecret(field.Layout, visited) })
	}
	return (l.Kind == gotype.List || l.Kind == gotype.Map) && mayHoldSecret(l.Elem(), visited)
}
