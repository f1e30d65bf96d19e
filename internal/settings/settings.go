// Package settings holds what a codec.Option sets, for the packages that take
// those options.
package settings

import (
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// The default limits, and the most that an option may ask for.
const (
	DefaultMaxDepth = 1000
	DefaultMaxSize  = 400 << 20
	HighestMaxDepth = 9000
	HighestMaxSize  = 1<<31 - 1
)

// Settings is the sum of a call's options.
type Settings struct {
	MaxDepth, MaxSize int
	Lenient           bool
	RevealSecrets     bool
	DropDependencies  bool
	AllowMissing      bool
	RefuseExtraKeys   bool
	Registry          *resourceref.Registry
	DropUnknowns      bool
	ExcludeReferences bool
	// ReadEnvelopes takes a Go map with the signature key for an envelope, and a
	// sentinel for an unknown.
	ReadEnvelopes bool
	// Spread hands the marks of the top value, or its being unknown, to the fields of a
	// struct even if some cannot hold them, so that each of those has an error of its own.
	Spread      bool
	JSONStrings bool
	Adapters    []Adapter
	// Model is set while its routes give the same results as Adapters.
	Model *Model
	// OnUnknown makes an unknown the zero value of a plain Go type. It receives each part
	// that was zeroed, which for an unmarshaler may be a list or map around the unknown.
	OnUnknown func(zeroed tree.Node)
	// Absent says what becomes of a struct's fields that have no value.
	Absent Absence
	// IgnoreRequired writes a struct even if a required field is nil.
	IgnoreRequired bool
	// MarksOnly is for a caller that wants all the marks of a Go value, and not its data. A field
	// with no key is then an error.
	MarksOnly bool
	// ForUsers words faults for a provider's users, without Go's types.
	ForUsers bool
	// Defaults holds what each sdk.Defaults was given.
	Defaults []Defaults
	// KeepDefaults and OldInputs are set by sdk.KeepDefaults.
	KeepDefaults bool
	OldInputs    *structpb.Struct
	// OnLoss receives a *codec.Error.
	OnLoss func(error)
}

// Absence is a way to write a struct's fields that have no value.
type Absence uint8

// The ways.
const (
	// OmitUnset leaves out nil, and what the tags call absent.
	OmitUnset Absence = iota
	// OmitZero also leaves out every other zero value.
	OmitZero
	// OmitEmpty also leaves out what encoding/json does for the tag option omitempty.
	OmitEmpty
	// NullUnset writes a null for what OmitUnset leaves out.
	NullUnset
	// OmitOptionalZero is OmitZero for optional fields only.
	OmitOptionalZero
)

// Defaults are the defaults of a struct type, wherever it stands.
type Defaults struct {
	Struct any
	// ZeroKeys names the fields whose default is their zero value.
	ZeroKeys []string
}

// Adapter is a codec.Adapt with its type parameter erased. Either function may be nil.
type Adapter struct {
	Type   reflect.Type
	Encode func(reflect.Value) (any, error)
	Decode func(tree.Node) (reflect.Value, error)
}

var defaults = Settings{MaxDepth: DefaultMaxDepth, MaxSize: DefaultMaxSize}

// Of applies the options. The caller must not change the result.
func Of[Option ~func(*Settings)](options []Option) *Settings {
	if len(options) == 0 {
		return &defaults
	}
	s := defaults
	for _, apply := range options {
		if apply != nil {
			apply(&s)
		}
	}
	return &s
}
