package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/pvfile"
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
	s.output.Full = s.output.Full || all
	q, err := openQuery(s, args, resource)
	if err != nil {
		return err
	}
	if all && q.info.HasResources {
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
	if err == nil && resource == "" && q.path.Len() == 0 && q.info.IsState && inspect.Of(v).Len() == 0 {
		err = noteOtherResources(q)
	}
	if err != nil {
		return err
	}
	p := s.valuePrinter()
	if !p.WantsJSON() {
		p.Tree(v)
		return nil
	}
	list := p.JSONList("values")
	p.Flat(list, t.Path, v)
	return list.End()
}

// showList shows a log one entry at a time.
func showList(q *query) error {
	length, entries := q.file.Entries()
	p := q.valuePrinter()
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("values")
		p.Flat(list, codec.Path{}, inspect.NewList().Value())
	}
	for t, err := range entries {
		var v codec.Value
		if err == nil {
			v, err = openToShow(q, t)
		}
		switch err = cmp.Or(err, p.Err()); {
		case err != nil:
			return err
		case list != nil:
			p.Flat(list, t.Path, v)
		default:
			p.TreeItem(t.Path.Steps()[0].Index, length, v)
		}
	}
	if list == nil {
		return nil
	}
	return list.End()
}

// openToShow opens a part's secrets as far as there is a key, so that their shape shows.
func openToShow(q *query, t pvfile.Part) (codec.Value, error) {
	q.noteMasks(t)
	v, err := t.Unseal()
	if noKey, is := errors.AsType[pvfile.NoKeyError](err); is && !q.output.ShowSecrets {
		q.Note("the sealed secrets show no shape; " + noKey.Cure)
		return v, nil
	}
	// No key opens a secret of which the file has only the mask.
	if errors.Is(err, codec.ErrSealed) {
		return v, nil
	}
	return v, err
}
