package codec

import (
	"errors"
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/tree"
)

// The causes of an [Error], for errors.Is. The wording of errors is not API.
var (
	// ErrSyntax: the input is not protobuf, JSON or a path at all.
	ErrSyntax = errors.New("invalid syntax")
	// ErrMalformed: an envelope breaks its rules, or the wire cannot carry a value.
	ErrMalformed = tree.ErrMalformed
	// ErrTooDeep: see [MaxDepth].
	ErrTooDeep = tree.ErrTooDeep
	// ErrTooLarge: see [MaxSize].
	ErrTooLarge = tree.ErrTooLarge
	// ErrType: a value is not of the kind that its place needs.
	ErrType = errors.New("wrong type")
	// ErrNumber: a number would change.
	ErrNumber = errors.New("number would change")
	// ErrMissing: a required key, or the target of a path, is not there.
	ErrMissing = errors.New("missing")
	// ErrExtraKey: see [RefuseExtraKeys].
	ErrExtraKey = errors.New("extra key")
	// ErrSecret: a secret would lose its secrecy.
	ErrSecret = errors.New("secret")
	// ErrUnknown: an unknown stands where a known value is needed.
	ErrUnknown = errors.New("unknown")
	// ErrDependencies: a value would lose its dependencies.
	ErrDependencies = errors.New("has dependencies")
	// ErrSealed: a secret has not been decrypted.
	ErrSealed = errors.New("sealed secret")
	// ErrCycle: a Go value contains itself.
	ErrCycle = errors.New("cycle")
	// ErrUnsupported: a Go type or struct tag cannot be used.
	ErrUnsupported = errors.New("unsupported Go type")
	// ErrWithheld replaces the error of a marshaler or callback that was
	// working on a secret, because that error may quote it.
	ErrWithheld = errors.New("error withheld")
)

// Error is a fault at one place in a value. Its path stops at a secret's edge,
// and it quotes no input. Only the error of a caller's own marshaler or
// callback, outside any secret, is passed on with its text.
type Error struct {
	// Path leads to the fault. It is empty for the value as a whole.
	Path Path
	// Err is one of the causes above, or the error that is passed on.
	Err error
	// Detail says what is wrong and how to cure it, without the path.
	Detail string
	// forUsers is Detail without Go's types, where the two differ. It travels with the error so
	// that a fault inside an unmarshaler can be worded for a provider's users too.
	forUsers string
}

// Error returns the path and the detail.
func (e *Error) Error() string {
	if e.Path.Len() == 0 {
		return e.Detail
	}
	return e.Path.String() + ": " + e.Detail
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Errors lists each [Error] in err. Encoding and decoding Go types report every
// bad field, in path order, up to 100.
func Errors(err error) []*Error {
	switch err := err.(type) { //nolint:errorlint // This is the unwrapping.
	case *Error:
		return []*Error{err}
	case interface{ Unwrap() error }:
		return Errors(err.Unwrap())
	case interface{ Unwrap() []error }:
		var all []*Error
		for _, one := range err.Unwrap() {
			all = append(all, Errors(one)...)
		}
		return all
	}
	return nil
}

var joinedErrors = reflect.TypeOf(errors.Join(ErrSyntax))

// isOurs reports whether err holds nothing but faults of this package, as they were returned.
func isOurs(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && reflect.TypeOf(err) == joinedErrors {
		return !slices.ContainsFunc(joined.Unwrap(), func(one error) bool { return !isOurs(one) })
	}
	_, ok := err.(*Error) //nolint:errorlint // A wrapped one is the caller's.
	return ok
}
