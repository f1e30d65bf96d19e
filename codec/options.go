package codec

import (
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/resourceref"
)

// Option changes one call. With no options nothing is revealed, and nothing
// that is read is changed. A function ignores the options that do not concern it.
type Option func(*settings.Settings)

// MaxDepth sets how many levels of lists, maps and envelopes a value may have.
// The default, also for n below 1, is 1,000, and n above 9,000 counts as 9,000.
func MaxDepth(n int) Option {
	return func(s *settings.Settings) {
		s.MaxDepth = limit(n, settings.DefaultMaxDepth, settings.HighestMaxDepth)
	}
}

// MaxSize sets how many bytes a value may take as a protobuf message. The
// default, also for n below 1, is the engine's 400 MiB, and n above protobuf's
// own 2 GiB counts as that.
func MaxSize(n int) Option {
	return func(s *settings.Settings) {
		s.MaxSize = limit(n, settings.DefaultMaxSize, settings.HighestMaxSize)
	}
}

func limit(asked, standard, highest int) int {
	if asked < 1 {
		return standard
	}
	return min(asked, highest)
}

// Lenient is for debuggers. A malformed or unfamiliar envelope stays in place
// as a value of [KindMalformed], which counts as secret, and the rest is readable.
func Lenient() Option { return func(s *settings.Settings) { s.Lenient = true } }

// RevealSecrets lets secrets out: into plain Go variables when decoding, and
// into JSON text in package pvjson. Whatever receives them can be printed. A
// [Value], [Output] or secret.Value still keeps its mark.
func RevealSecrets() Option { return func(s *settings.Settings) { s.RevealSecrets = true } }

// DropDependencies allows a value with dependencies where they cannot be kept: in a plain Go
// variable, or in the state form. They are lost, and the value's parts do not inherit them.
func DropDependencies() Option { return func(s *settings.Settings) { s.DropDependencies = true } }

// AllowMissing makes every struct field optional unless it is tagged required,
// which is how Pulumi's Go SDK fills the structs of generated SDKs. An absent
// key then looks like a zero value.
func AllowMissing() Option { return func(s *settings.Settings) { s.AllowMissing = true } }

// RefuseExtraKeys makes it an error if a map has a key that no field of the
// struct takes.
func RefuseExtraKeys() Option { return func(s *settings.Settings) { s.RefuseExtraKeys = true } }

// UseRegistry rebuilds each reference that is decoded into anything but a
// resourceref.Ref or a [Value]. Where no constructor fits, a string or an
// interface gets the ID or URN, and the rest of the reference is lost.
func UseRegistry(registry *resourceref.Registry) Option {
	return func(s *settings.Settings) { s.Registry = registry }
}
