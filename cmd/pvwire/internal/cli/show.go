package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/locate"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
)

func showCommand(s *session) *cobra.Command {
	var resource string
	var all bool
	c := withResourceFlag(&resource, command(&cobra.Command{
		Use:   "show FILE [PATH]",
		Short: "Show values as a tree, with their envelopes named",
		Long: `Show values as a tree, with their envelopes named. A secret shows its shape only,
as in secret(list[secret(string) ×2]).

` + pathHelp,
		Example: `  pvwire show export.json
  pvwire show export.json --all
  pvwire show export.json database.users
  pvwire show export.json --resource db inputs
  pvwire show grpc.jsonl '[12].request.object'`,
	}, 1, 2, func(args []string) error { return runShow(s, args, resource, all) }))
	c.Flags().BoolVar(&all, "all", false, "show every resource, sorted, with its options and no text cut")
	return c
}

func runShow(s *session, args []string, resource string, all bool) error {
	if all && (len(args) > 1 || resource != "") {
		return errors.New("--all takes neither a PATH nor --resource")
	}
	// A diff of two such outputs must not miss a change at the end of a long text.
	s.options.Full = s.options.Full || all
	q, err := openQuery(s, args, resource)
	if err != nil {
		return err
	}
	if all && q.file.Form.Is(form.HasResources) {
		return showAll(q)
	}
	if q.isWholeList() {
		return showList(q)
	}
	t, err := q.find()
	if err != nil {
		return err
	}
	v, err := openToShow(q, t)
	if err == nil && resource == "" && q.path.Len() == 0 && q.file.Form.Is(form.StartsAtOutputs) && inspect.Of(v).Len() == 0 {
		err = noteOtherResources(q)
	}
	if err != nil {
		return err
	}
	p, err := s.finder.Printer()
	if err != nil {
		return err
	}
	if v = q.mask(p, v); !p.WantsJSON() {
		p.Tree(v)
		return nil
	}
	list := p.JSONList("values")
	p.Flat(list, t.Path, v)
	return list.End()
}

// showList shows a log one entry at a time.
func showList(q *query) error {
	length, err := q.file.Count()
	if err != nil {
		return err
	}
	p, err := q.finder.Printer()
	if err != nil {
		return err
	}
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("values")
		p.Flat(list, codec.Path{}, inspect.NewList().Value())
	}
	err = q.eachItem(func(t locate.Target) error {
		v, err := openToShow(q, t)
		switch {
		case err != nil:
			return err
		case list != nil:
			p.Flat(list, t.Path, q.mask(p, v))
		default:
			p.TreeItem(t.Path.Steps()[0].Index, length, q.mask(p, v))
		}
		return p.Err()
	})
	if err != nil || list == nil {
		return err
	}
	return list.End()
}

// openToShow opens a target's secrets as far as there is a key, so that their shape shows.
func openToShow(q *query, t locate.Target) (codec.Value, error) {
	v, err := t.File.Unseal(t.Part)
	if err != nil {
		return v, t.Explain(err)
	}
	// No key opens a secret of which the file has only the mask.
	if _, noKey := t.File.MustUnseal(v); noKey != nil && !errors.Is(noKey, codec.ErrSealed) {
		if q.options.ShowSecrets {
			return v, t.File.Explain(noKey)
		}
		q.Note("the sealed secrets show no shape; " + secrets.Cure(noKey))
	}
	return v, nil
}
