package cli

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/tool/refs"
)

var languages = map[string]stackref.Language{"ts": stackref.Node, "python": stackref.Python, "go": stackref.Go}

func typesCommand(s *session) *cobra.Command {
	var language string
	c := command(&cobra.Command{
		Use:   "types PRODUCER --lang ts|python|go",
		Short: "Print a type for a stack's outputs, and the code that reads them",
		Long: `Print a source file with a type for the outputs in a stack's state, and the lines
that read them through a stack reference. Comments say which outputs are secret.

No value is printed. A map inside a secret is typed without its keys, unless
--show-secrets is given. A secret's type is known only if it can be opened.

The types are those of today's values. A key that only some items of a list have is
optional. A null, the items of an empty list, and anything below 20 levels may be
anything. The stack's name starts with "organization", so pass your own for Pulumi
Cloud.

  ts      readNetOutputs()("vpcId")
  python  NetOutputs().vpc_id
          Needs Python 3.10, or 3.11 if a key is optional.
  go      netstack.Read(ctx, netstack.Stack)
          Needs only Pulumi's SDK. A struct is a pulumix.Output. A map stays
          map[string]any if it holds an asset or a resource, or has a key that a
          JSON tag cannot spell.`,
		Example: `  pulumi stack export --show-secrets | pvwire types - --lang ts > network.ts
  pvwire types ~/.pulumi/stacks/network/prod.json --lang go`,
	}, 1, 1, func(args []string) error { return runTypes(s, args[0], language) })
	c.Flags().StringVar(&language, "lang", "", "ts, python or go")
	s.completeWith(c, "lang", slices.Sorted(maps.Keys(languages))...)
	return c
}

func runTypes(s *session, name, language string) error {
	if err := oneOf("--lang", language, slices.Sorted(maps.Keys(languages))...); err != nil {
		return err
	}
	if s.output.Format == "json" {
		return errors.New("types prints source code, and does not go with --output json")
	}
	file, err := s.group.Open(name)
	if err != nil {
		return err
	}
	source, warnings, err := refs.Types(file, languages[language])
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		s.Warn(warning)
	}
	s.printer().Printf("%s", source)
	return nil
}
