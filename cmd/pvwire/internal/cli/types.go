package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/refs"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/typegen"
	"github.com/pvwire/pvwire/codec/inspect"
)

func typesCommand(s *session) *cobra.Command {
	var language string
	c := command(&cobra.Command{
		Use:   "types PRODUCER --lang ts|python|go",
		Short: "Print a type for a stack's outputs, and the code that reads them",
		Long: `Print a source file with a type for the outputs in a stack's state, and the lines
that read them through a stack reference. Comments say which outputs are secret.

No value is printed. A map inside a secret is typed without its keys, unless
--show-secrets is given. A secret's type is known only if it can be opened.`,
		Example: `  pulumi stack export --show-secrets | pvwire types - --lang ts > network.ts
  pvwire types ~/.pulumi/stacks/network/prod.json --lang go`,
	}, 1, 1, func(args []string) error { return runTypes(s, args[0], language) })
	c.Flags().StringVar(&language, "lang", "", "ts, python or go")
	s.completeWith(c, "lang", typegen.Languages()...)
	return c
}

func runTypes(s *session, name, language string) error {
	if err := oneOf("--lang", language, typegen.Languages()...); err != nil {
		return err
	}
	if s.options.Format == "json" {
		return errors.New("types prints source code, and does not go with --output json")
	}
	file, err := s.finder.Open(name)
	if err != nil {
		return err
	}
	root, outputs, err := refs.Exported(file)
	if err != nil {
		return err
	}
	p, err := s.finder.Printer()
	if err != nil {
		return err
	}
	source, warnings, err := typegen.Source(p, language, root, outputs)
	if err != nil {
		return file.Explain(err)
	}
	for _, warning := range warnings {
		s.Warn(warning)
	}
	switch {
	case inspect.Of(outputs).HoldsSealed():
		cure := "give the output of `pulumi stack export --show-secrets`"
		if _, why := file.Key(); why != nil && file.Form.Is(form.NamesItsProvider) {
			cure = secrets.Cure(why)
		}
		s.Warn("the types of sealed secrets are not known; " + cure)
	case !file.Form.Is(form.HasResources) && !outputs.ContainsSecret():
		s.Warn("this is no stack's state, so it was read as the outputs themselves, and does not say which are secret")
	}
	p.Printf("%s", source)
	return nil
}
