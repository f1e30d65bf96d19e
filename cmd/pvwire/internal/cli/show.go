package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

func (a *app) showCommand() *cobra.Command {
	return a.resourceFlag(command(&cobra.Command{
		Use:   "show FILE [PATH]",
		Short: "Show values as a tree, with their envelopes named",
		Long: `Show values as a tree, with their envelopes named. A secret shows its shape only,
as in secret(list[secret(string) ×2]).

` + pathHelp,
		Example: `  pvwire show export.json
  pvwire show export.json database.users
  pvwire show export.json --resource db inputs
  pvwire show grpc.jsonl '[12].request.object'`,
	}, 1, 2, a.show))
}

func (a *app) show(args []string) error {
	t, err := a.locate(args)
	if err != nil {
		return err
	}
	v, err := t.file.Unseal(t.part)
	if err != nil {
		return t.file.Explain(at(t.path, err))
	}
	// No key opens a secret of which the file has only the mask.
	if _, noKey := t.file.MustUnseal(v); noKey != nil && !errors.Is(noKey, codec.ErrSealed) {
		if a.ShowSecrets {
			return t.file.Explain(noKey)
		}
		a.note("to see the shape of the sealed secrets, " + input.Cure(noKey))
	}
	if !a.ShowSecrets {
		if err := t.file.LearnSecrets(); err != nil {
			return err
		}
	}
	shown := a.maskWithNote(v)
	if a.wantsJSON() {
		return a.printJSON(struct {
			Values []shownValue `json:"values"`
		}{a.flatten(nil, t.path, tree.Node(shown))})
	}
	a.Tree(a.stdout, tree.Node(shown))
	return nil
}

func (a *app) maskWithNote(v codec.Value) codec.Value {
	masked := a.value(v)
	if !tree.Node(masked).Same(tree.Node(v)) {
		a.note("plain text that repeats a secret, or holds an envelope, was masked")
	}
	return masked
}

// shownValue is one line of the tree, for scripts.
type shownValue struct {
	Path         string            `json:"path"`
	Kind         string            `json:"kind"`
	Secret       bool              `json:"secret"`
	Envelopes    []string          `json:"envelopes,omitempty"`
	Dependencies []resourceref.URN `json:"dependencies,omitempty"`
	Shape        string            `json:"shape,omitempty"`
	Value        *codec.Value      `json:"value,omitempty"`
}

func (a *app) flatten(all []shownValue, path codec.Path, n tree.Node) []shownValue {
	v, data := codec.Value(n), n.Data()
	line := shownValue{Path: a.path(path), Kind: v.Kind().String(), Secret: v.IsSecret(), Dependencies: v.Dependencies()}
	for _, signature := range v.Envelopes() {
		line.Envelopes = append(line.Envelopes, sig.Name(signature))
	}
	switch {
	case v.IsSecret() && !a.ShowSecrets:
		line.Shape = render.Shape(n)
		return append(all, line)
	case data.Tag() != tree.List && data.Tag() != tree.Map:
		line.Value = new(codec.Value(data))
	}
	all = append(all, line)
	for i, child := range data.Children() {
		all = a.flatten(all, visit.ChildPath(path, data, i), child)
	}
	return all
}
