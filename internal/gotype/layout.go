package gotype

import (
	"reflect"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// Layout says what the values of a Go type are written as, seen through pointers, secrets and outputs.
type Layout struct {
	Go   reflect.Type
	Kind Kind
	// Problem says why the kind is Opaque.
	Problem string
	// Secret: every value is written as a secret.
	Secret bool
	// CanBeNull: some value is written as null.
	CanBeNull bool
	// Enum holds the allowed values, if the type lists them.
	Enum []EnumValue
	// Elem describes the items of a List or the values of a Map.
	Elem func() Layout
	// Fields describes the fields of an Object, sorted by key.
	Fields func() []Field
}

// Kind is a kind of written value.
type Kind uint8

// The kinds.
const (
	// Opaque is for a type whose values reflection cannot tell, such as one with a marshaler.
	Opaque Kind = iota
	Any
	Bool
	Integer
	Number
	String
	List
	Map
	Object
	// Asset is also for a type that holds an asset or an archive.
	Asset
	Archive
	Reference
)

// EnumValue is one allowed value, and what it is written as.
type EnumValue struct {
	Go      any
	Written tree.Node
}

// Field is a field of a struct.
type Field struct {
	Layout
	Key, Name string
	Tag       reflect.StructTag
	// Required: decoding needs the key.
	Required bool
	// Replaces is the tag option replaceOnChanges.
	Replaces bool
	// WritesOtherThanEnum: if a program leaves the field out, it is written as a value that an enum lacks.
	WritesOtherThanEnum bool
}

// LayoutOf returns the layout of a type. Package codec sets it.
var LayoutOf func(t reflect.Type, s *settings.Settings) Layout
