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
	Part(key string) (part Type, found bool)
	// Go returns the Go type.
	Go() reflect.Type
	// IsStruct reports whether the keys are those of a struct's fields.
	IsStruct() bool
	// Keys returns the keys of a struct's fields, sorted.
	Keys() []string
	// Read pairs a provider's inputs with the type.
	Read(inputs tree.Node, s *settings.Settings) Input
	// ExpandJSON replaces each string that codec.JSONStrings would read by the value that it spells.
	ExpandJSON(n tree.Node, s *settings.Settings) tree.Node
	// Err says why the type, or one in it, cannot be used, as when a tag is bad.
	Err() error
}

// Of returns the description of a type. Package codec sets it.
var Of func(t reflect.Type, s *settings.Settings) Type

// Defaults returns the map of a struct's defaults: its fields that are not zero, and those that
// are named. Package codec sets it.
var Defaults func(d settings.Defaults, s *settings.Settings) (tree.Node, error)
