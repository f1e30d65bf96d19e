package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
)

func lsCommand(s *session) *cobra.Command {
	return command(&cobra.Command{
		Use:   "ls FILE",
		Short: "List the resources in a file",
		Long: `List the resources in a file, each with the name that --resource takes, its type,
and how many inputs and outputs it has. Where two share a name, and with --full,
the URN is given too.`,
		Example: `  pvwire ls export.json
  pvwire ls grpc.jsonl --output json`,
	}, 1, 1, func(args []string) error { return runLs(s, args[0]) })
}

func runLs(s *session, name string) error {
	file, err := s.group.Open(name)
	if err != nil {
		return err
	}
	resources, err := file.List()
	if err != nil {
		return err
	}
	if info := file.Info(); len(resources) == 0 {
		s.Note(info.Name + " is " + info.Form + " with no resources")
	}
	return view.List(s.printer(), resources)
}
