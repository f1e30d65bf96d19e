package sdk

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/settings"
)

// Apply is codec.Apply for any number of inputs, and for a function that can fail. inputs
// is anything that codec.ValueOf takes, such as a struct or slice of Outputs. The result
// is secret if any part of it is, and has the dependencies of all parts. A field with no tag
// is an error if it could hold such marks.
//
// If any part is unknown, f is not called and the result is unknown. So f may Reveal each
// Output that is not absent or null. If any part is secret, an error from f is replaced by
// codec.ErrWithheld, since it may quote the secret.
func Apply[In, Out any](inputs In, f func(In) (Out, error), opts ...codec.Option) (codec.Output[Out], error) {
	all, err := codec.ValueOf(inputs, with(opts, func(s *settings.Settings) { s.MarksOnly = true })...)
	if err != nil {
		return codec.Output[Out]{}, err
	}
	result := codec.UnknownOutput[Out]()
	if !all.ContainsUnknown() {
		x, err := f(inputs)
		if err != nil && all.ContainsSecret() {
			err = &codec.Error{Err: codec.ErrWithheld, Detail: "the function failed on a secret; its error is withheld"}
		}
		if err != nil {
			return codec.Output[Out]{}, err
		}
		result = codec.KnownOutput(x)
		// Only the options' adapters can tell what marks there are in other people's types.
		if own, err := codec.ValueOf(x, opts...); err == nil {
			if own.ContainsSecret() {
				result = result.WithSecret()
			}
			result = result.WithDependencies(own.AllDependencies()...)
		}
	}
	if all.ContainsSecret() {
		result = result.WithSecret()
	}
	return result.WithDependencies(all.AllDependencies()...), nil
}
