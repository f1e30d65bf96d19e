package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/trace"
	"github.com/pvwire/pvwire/codec"
)

func traceCommand(s *session) *cobra.Command {
	var resource string
	return withResourceFlag(&resource, command(&cobra.Command{
		Use:   "trace LOG [PATH]",
		Short: "Follow a resource through the calls in a gRPC log",
		Long: `List each resource in a gRPC log with its provider's calls and verdict.

With --resource, follow one from the program to the engine, to the provider and
back. Each hop shows only what changed in it, and the verdict of Diff stands
beside the values that it was given. PATH picks properties, as in tags.Name or
rules[*].port.`,
		Example: `  PULUMI_DEBUG_GRPC=grpc.jsonl pulumi preview
  pvwire trace grpc.jsonl
  pvwire trace grpc.jsonl --resource vm region`,
	}, 1, 2, func(args []string) error { return runTrace(s, args, resource) }))
}

func runTrace(s *session, args []string, resource string) (err error) {
	var within codec.Path
	if len(args) > 1 {
		if resource == "" {
			return errors.New("PATH is a property of one resource; name that with --resource")
		}
		if within, err = codec.ParsePath(args[1]); err != nil {
			return err
		}
	}
	file, err := s.finder.Open(args[0])
	if err != nil {
		return err
	}
	p, err := s.finder.Printer()
	if err != nil {
		return err
	}
	var result interface{ Print(*render.Printer) error }
	if resource == "" {
		result, err = trace.Summarize(file)
	} else {
		result, err = trace.Follow(file, resource, within)
	}
	if err != nil {
		return err
	}
	if file.IsRedacted() {
		s.Note(file.Name + " is a redacted copy, so a change inside a secret does not show")
	}
	return result.Print(p)
}
