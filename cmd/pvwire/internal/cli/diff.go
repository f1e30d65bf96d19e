package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/tool/compare"
)

func diffCommand(s *session) *cobra.Command {
	var resource string
	var all bool
	c := withResourceFlag(&resource, command(&cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the changes between two files, by resource and path",
		Long: `List the changes between two files of any form, by resource and path. Resources
are matched by type and name, so two stacks can be compared. A file with one
property bag is compared with the other's stack outputs.

In two files of one form, every field is compared, except times and seeds. Fields
in which two runs of one program may differ, such as addresses, diagnostics and
source positions, are no difference: one line names them, and --all shows them.
Whatever it could not compare, it says.

Secrets are compared by their contents where there is a key. Otherwise they are
"not comparable", which does not count as a difference for the exit status.

` + twoPassphrasesHelp,
		Example: `  pvwire diff before.json after.json
  pvwire diff dev.json prod.json --resource db
  pulumi stack output --json | pvwire diff export.json -`,
	}, 2, 2, func(args []string) error { return runDiff(s, args, resource, all) }))
	c.Flags().BoolVar(&all, "all", false, "also show the fields in which two runs of one program may differ")
	return c
}

func runDiff(s *session, names []string, resource string, all bool) error {
	files, err := s.openAll(names)
	if err != nil {
		return err
	}
	opts := []compare.Option{compare.Resource(resource)}
	if s.output.Format == "json" {
		opts = append(opts, compare.Literal())
	}
	if all {
		opts = append(opts, compare.Incidental())
	}
	comparison, err := compare.Files(files[0], files[1], opts...)
	if err != nil {
		return err
	}
	summary, err := view.Diff(s.printer(), comparison)
	// With no change, no value was printed.
	s.printsValues = !s.output.ShowSecrets && (summary.Differences+summary.Incomparable > 0 || all && comparison.AlsoDiffer() != nil)
	s.foundIf(summary.Differences > 0)
	return err
}
