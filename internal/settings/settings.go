// Package settings holds what a codec.Option sets, for the packages that take
// those options.
package settings

import "github.com/pvwire/pvwire/resourceref"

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
	// Spread hands the marks of a bag, or its being unknown, to each field of a struct.
	Spread      bool
	JSONStrings bool
	// ForUsers words faults for a provider's users, without Go's types.
	ForUsers bool
	// OnLoss receives a *codec.Error.
	OnLoss func(error)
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
