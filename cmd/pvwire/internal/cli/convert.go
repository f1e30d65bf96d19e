package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/tree"
)

func (a *app) convertCommand() *cobra.Command {
	var form string
	c := command(&cobra.Command{
		Use:   "convert FILE [PATH] --to rpc|state|proto",
		Short: "Write one property bag in another form",
		Long: `Write one property bag as JSON in the RPC form or the state form, or as the bytes
of a protobuf Struct. It refuses to write a secret in the clear without
--show-secrets; an encrypted one goes into the state form as it is. What the form
cannot hold is an error or a warning.

` + pathHelp,
		Example: `  pvwire convert payload.pb --to rpc --show-secrets
  pvwire convert export.json --resource db inputs --to state
  pvwire convert bag.json --to proto > bag.pb`,
	}, 1, 2, func(args []string) error { return a.convert(args, form) })
	c.Flags().StringVar(&form, "to", "", "rpc, state or proto")
	completeWith(c, "to", "rpc", "state", "proto")
	return a.resourceFlag(c)
}

func (a *app) convert(args []string, form string) error {
	if err := oneOf("--to", form, "rpc", "state", "proto"); err != nil {
		return err
	}
	t, err := a.locate(args)
	if err != nil {
		return err
	}
	if t.path.Len() == 0 && a.resource == "" && t.file.HasResources() && t.file.Form != input.State {
		return t.file.Explain(fmt.Errorf("this is %s, with many property bags; name one with PATH or --resource", t.file.Form))
	}
	v, err := a.convertible(t, form)
	if err != nil {
		return err
	}
	if t.file.PrintsMasks() && !tree.Node(withMasksSealed(v, "")).Same(tree.Node(v)) {
		a.warn(`the text "[secret]" is written as it is; if this is the output of pulumi stack output, the secrets are not in it`)
	}
	if form == "proto" {
		if tree.Node(v).Tag() != tree.Map {
			return t.file.Explain(at(t.path, errors.New("a protobuf Struct must be a plain map, and this is not one")))
		}
		wire, err := codec.EncodeBytes(v)
		if err != nil {
			return t.file.Explain(at(t.path, err))
		}
		return a.printBinary(wire)
	}
	to := map[string]pvjson.Form{"rpc": pvjson.RPC, "state": pvjson.State}[form]
	text, err := pvjson.Encode(v, to, codec.RevealSecrets(), pvjson.OnLoss(func(loss *codec.Error) { a.warn(at(t.path, loss).Error()) }))
	if err != nil {
		return t.file.Explain(at(t.path, err))
	}
	return a.printIndented(text)
}

// convertible returns the value to write, if that shows no secret unasked.
func (a *app) convertible(t target, form string) (codec.Value, error) {
	if err := t.part.Err(); err != nil {
		return t.part, t.file.Explain(at(t.path, err))
	}
	if a.ShowSecrets {
		return t.reveal()
	}
	if err := t.file.LearnSecrets(); err != nil {
		return t.part, err
	}
	const cure = "; add --show-secrets if that is what you want"
	n := tree.Node(t.part)
	if n.Has(tree.HasOpenSecret) || n.Has(tree.HasSealed) && form != "state" {
		where := t.path
		_, marks := t.part.RevealMarks()
		for path := range marks.SecretPaths() {
			where = where.Join(path)
			break
		}
		return t.part, t.file.Explain(at(where, errors.New("this secret would be written in the clear"+cure)))
	}
	if !a.opener.Secrets.Value(n).Same(n) {
		return t.part, t.file.Explain(errors.New("plain text repeats a secret or holds an envelope, and would be written in the clear" + cure))
	}
	return t.part, nil
}
