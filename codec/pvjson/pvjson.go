// Package pvjson reads and writes property values as JSON text, in the form of
// gRPC logs and in the form of state files.
//
// A secret that is still encrypted is read as a sealed value. It encodes back
// unchanged, everything around it is readable, and [Unseal] opens it.
package pvjson

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/jsontree"
	"github.com/pvwire/pvwire/internal/settings"
)

// Form is one of Pulumi's two ways to write values as JSON.
type Form uint8

const (
	// RPC is the JSON of a protobuf Struct. It cannot hold NaN, an infinity or
	// a sealed secret.
	RPC Form = iota
	// State is the form of exports, checkpoints and plans. It cannot hold
	// dependencies, and has only one kind of unknown.
	State
	// Either is for reading text of unknown origin. It takes the envelopes of both
	// forms. Nothing can be written in it.
	Either
)

func (f Form) rules() jsontree.Form {
	switch f {
	case State:
		return jsontree.State
	case Either:
		return jsontree.Either
	}
	return jsontree.RPC
}

// OnLoss turns the losses that would be errors into calls of report, and goes on.
// They are an integer that a double rounds, when reading, and the dependencies or
// the separate name and type of a reference, when writing the [State] form.
func OnLoss(report func(loss *codec.Error)) codec.Option {
	return func(s *settings.Settings) {
		if report != nil {
			s.OnLoss = func(err error) { report(codec.Errors(err)[0]) }
		}
	}
}

// Decode reads one JSON value, which must be UTF-8 with no repeated key. A syntax
// error gives the line, and the column in bytes. To get a Go type, use the
// result's Into. It takes codec.Lenient, the limits and [OnLoss].
func Decode(text []byte, form Form, opts ...codec.Option) (codec.Value, error) {
	return jsontree.Decode(text, form.rules(), opts)
}

// Encode writes a [codec.Value], or any Go value that codec.ValueOf takes, as
// compact JSON with sorted keys.
//
// A secret that is not sealed would be written in the clear, so it is an error
// unless codec.RevealSecrets is given; see [Seal]. In the [State] form,
// dependencies are an error unless codec.DropDependencies or [OnLoss] is given.
func Encode(v any, form Form, opts ...codec.Option) ([]byte, error) {
	if form == Either {
		return nil, &codec.Error{Err: codec.ErrType, Detail: "the form Either is for reading; write RPC or State"}
	}
	value, err := codec.ValueOf(v, opts...)
	if err != nil {
		return nil, err
	}
	w := writer{form: form, settings: settings.Of(opts), secretField: "plaintext"}
	w.reveal = w.settings.RevealSecrets
	if form == State {
		if value, err = fitState(value, w.settings); err != nil {
			return nil, err
		}
	}
	return w.write(value)
}
