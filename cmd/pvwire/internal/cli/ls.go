package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
)

func lsCommand(s *session) *cobra.Command {
	var withSizes bool
	c := command(&cobra.Command{
		Use:   "ls FILE",
		Short: "List the resources in a file",
		Long: `List the resources in a file, each with the name that --resource takes, its type,
and how many inputs and outputs it has. Where two share a name, and with --full,
the URN is given too.

With --size, say what takes the room: the bytes of each resource and each type, the
largest values, and the values of 1 KiB or more that are stored more than once.
Bytes are those of the file's text, after decompression. No key is needed. In JSON,
each resource gains "bytes", and the whole gains "bytes", "stackOutputs", "types",
"largest" and "repeated".`,
		Example: `  pvwire ls export.json
  pulumi stack export | pvwire ls - --size
  pvwire ls grpc.jsonl --output json`,
	}, 1, 1, func(args []string) error { return runLs(s, args[0], withSizes) })
	c.Flags().BoolVar(&withSizes, "size", false, "say how many bytes each resource takes, and which values are largest")
	return c
}

func runLs(s *session, name string, withSizes bool) error {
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
	if !withSizes {
		return view.List(s.printer(), resources)
	}
	sizes, err := file.Sizes()
	if err != nil {
		return err
	}
	return view.Sizes(s.printer(), resources, sizes)
}
