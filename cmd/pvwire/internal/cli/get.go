package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/internal/tree"
)

func (a *app) getCommand() *cobra.Command {
	return a.resourceFlag(command(&cobra.Command{
		Use:   "get FILE PATH",
		Short: "Print one value as plain JSON",
		Long: `Print one value as plain JSON, with no envelopes. A secret is "[secret]", and an
unknown is "[unknown]". Plain values need no passphrase.

` + pathHelp,
		Example: `  pvwire get export.json 'subnets[0]'
  pvwire get export.json dbPassword --show-secrets
  pvwire get export.json --resource db outputs.size`,
	}, 2, 2, a.get))
}

func (a *app) get(args []string) error {
	t, err := a.locate(args)
	if err != nil {
		return err
	}
	if !a.ShowSecrets {
		if err := t.file.LearnSecretsFor(t.part, t.whole); err != nil {
			return err
		}
		return a.printJSON(a.maskWithNote(t.part))
	}
	v, err := t.reveal()
	if err != nil {
		return err
	}
	if err := v.Err(); err != nil {
		return t.file.Explain(at(t.path, err))
	}
	if t.file.PrintsMasks() && !tree.Node(withMasksSealed(v, "")).Same(tree.Node(v)) {
		a.warn(t.file.Name + ` has only the text "[secret]" where Pulumi masked a secret; an export has the secret itself`)
	}
	return a.printJSON(v.Reveal())
}
