package cli

import (
	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/locate"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
)

func getCommand(s *session) *cobra.Command {
	var resource string
	return withResourceFlag(&resource, command(&cobra.Command{
		Use:   "get FILE PATH",
		Short: "Print one value as plain JSON",
		Long: `Print one value as plain JSON, with no envelopes. A secret is "[secret]", and an
unknown is "[unknown]". Plain values need no passphrase.

` + pathHelp,
		Example: `  pvwire get export.json 'subnets[0]'
  pvwire get export.json dbPassword --show-secrets
  pvwire get export.json --resource db outputs.size`,
	}, 2, 2, func(args []string) error { return runGet(s, args, resource) }))
}

func runGet(s *session, args []string, resource string) error {
	q, err := openQuery(s, args, resource)
	if err != nil {
		return err
	}
	if q.isWholeList() {
		return getList(q)
	}
	t, err := q.find()
	if err != nil {
		return err
	}
	p, err := t.File.PrinterFor(t.Part, t.Whole)
	if err != nil {
		return err
	}
	v, err := plainValue(q, p, t)
	if err != nil {
		return err
	}
	return p.JSON(v)
}

func getList(q *query) error {
	p, err := q.finder.Printer()
	if err != nil {
		return err
	}
	list := p.JSONList("")
	err = q.eachItem(func(t locate.Target) error {
		v, err := plainValue(q, p, t)
		if err == nil && !list.Add(v) {
			return list.End()
		}
		return err
	})
	if err != nil {
		return err
	}
	return list.End()
}

// plainValue returns a target as get prints it: masked, or with its secrets revealed.
func plainValue(q *query, p *render.Printer, t locate.Target) (codec.Value, error) {
	if !p.ShowSecrets {
		return q.mask(p, t.Part), nil
	}
	v, err := t.Reveal()
	if err == nil {
		err = t.Explain(v.Err())
	}
	if err == nil && t.File.Form.HoldsMasks(v) {
		q.Warn(t.File.Name + ` has only the text "[secret]" where Pulumi masked a secret; an export has the secret itself`)
	}
	return v.Reveal(), err
}
