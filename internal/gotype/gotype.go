// Package gotype lets the packages around codec ask what a Go type's tags say about
// each place of a value, without an exported way in.
package gotype

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Type is a Go type, seen through pointers, secrets and outputs.
type Type interface {
	// Part describes what stands under a key of a struct or map. For a list's item the key
	// is ignored. found is false if a struct has no place for the key.
	Part(key string) (part Part, found bool)
	// IsStruct reports whether the keys are those of a struct's fields.
	IsStruct() bool
	// Keys returns the keys of a struct's fields, sorted.
	Keys() []string
	// HoldsReplacing reports whether any field in the type is tagged replaceOnChanges.
	HoldsReplacing() bool
	// ExpandJSON replaces each string that codec.JSONStrings would read by the value that it spells.
	ExpandJSON(n tree.Node, s *settings.Settings) tree.Node
	// Err says why the type, or one in it, cannot be used, as when a tag is bad.
	Err() error
}

// Part is a field, an item or a map's value.
type Part struct {
	Type
	// Secret says that the part is always written as a secret, by its tag or its type.
	// Replaces is the tag option replaceOnChanges.
	Secret, Replaces bool
}

// Of returns the description of a type. Package codec sets it.
var Of func(t reflect.Type, s *settings.Settings) Type
