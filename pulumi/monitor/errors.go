package monitor

import (
	"context"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pvwire/pvwire/codec"
)

var (
	// ErrRefused is the cause of each failure that a provider reports about an argument.
	// codec.Errors lists them with their paths. A custom resource's failed Check is different: the
	// engine prints it and does not tell the program.
	ErrRefused = errors.New("the provider refused an argument")
	// ErrOption is the cause when an option does not apply to a call, or the engine is too
	// old for it. No option is ever dropped.
	ErrOption = errors.New("unsupported option")
	// ErrResourceFailed says that the engine could not create, update or read a resource,
	// and goes on because of --continue-on-error. The engine has reported why.
	ErrResourceFailed = errors.New("the engine reports the resource as failed")
)

// failed says which call went wrong. Its result wraps the context's error, or the
// failures that the gRPC status carries.
func failed(ctx context.Context, doing string, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%s: %w", doing, ctx.Err())
	}
	all := []error{err}
	if s, isStatus := err.(interface{ GRPCStatus() *status.Status }); isStatus && s.GRPCStatus().Code() == codes.Unknown {
		all[0] = peerError{s.GRPCStatus()}
	}
	for _, detail := range status.Convert(err).Details() {
		if properties, ok := detail.(*pulumirpc.InputPropertiesError); ok {
			for _, e := range properties.GetErrors() {
				all = append(all, refusal(e.GetPropertyPath(), e.GetReason()))
			}
		}
	}
	return fmt.Errorf("%s: %w", doing, errors.Join(all...))
}

// peerError is an error that the peer returned with no code. It prints without gRPC's
// prefix, which would repeat at each hop of a nested component.
type peerError struct{ status *status.Status }

func (e peerError) Error() string { return e.status.Message() }

func (e peerError) Unwrap() error { return e.status.Err() }

// refusals returns nil if there are no failures.
func refusals(failures []*pulumirpc.CheckFailure) error {
	var all []error
	for _, failure := range failures {
		all = append(all, refusal(failure.GetProperty(), failure.GetReason()))
	}
	return errors.Join(all...)
}

func refusal(property, reason string) error {
	path, err := codec.ParsePath(property)
	if err != nil {
		// Some providers give a bare key, whatever characters it has.
		path = codec.Path{}.Key(property)
	}
	return &codec.Error{Path: path, Err: ErrRefused, Detail: reason}
}
