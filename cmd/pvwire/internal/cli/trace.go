package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/tool/trace"
)

func traceCommand(s *session) *cobra.Command {
	var resource string
	return withResourceFlag(&resource, command(&cobra.Command{
		Use:   "trace LOG [PATH]",
		Short: "Follow a resource through a gRPC log or a log of the CLI",
		Long: `List each resource in a gRPC log with its provider's calls and verdict. Where
the provider leaves the verdict to the engine, say what the engine will decide.

With --resource, follow one from the program to the engine, to the provider and
back. Each hop shows only what changed in it, and the verdict of Diff stands
beside the values that it was given. PATH picks properties, as in tags.Name or
rules[*].port.

For a log from ~/.pulumi/logs, give the planner's decision for each resource.
With --resource, show its old and new inputs.`,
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
	file, err := s.group.Open(args[0])
	if err != nil {
		return err
	}
	if resource == "" {
		overview, err := trace.Summarize(file)
		if err != nil {
			return err
		}
		return view.Overview(s.printer(), overview)
	}
	journey, err := trace.Follow(file, resource, within)
	if err != nil {
		return err
	}
	return view.Journey(s.valuePrinter(), journey)
}
