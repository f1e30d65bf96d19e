package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/tool/refs"
)

func stackrefCommand(s *session) *cobra.Command {
	var wanted folderView
	c := command(&cobra.Command{
		Use:   "stackref {CONSUMER [PRODUCER] | FOLDER}",
		Short: "Explain what each stack reference gives a Node, Python or Go program",
		Long: `For each stack reference in the consumer's state or gRPC log, say what a Node,
Python or Go program receives for every output, and the cause and cure of anything
that is wrong. With the producer's state, also say which outputs are stale,
missing, removed or elided.

FOLDER is a self-managed backend, or holds exports. Each reference in it is compared
with its producer, and those that are stale, broken, elided or without a producer
are reported.

` + twoPassphrasesHelp,
		Example: `  pulumi stack export --show-secrets | pvwire stackref -
  pvwire stackref consumer.json producer.json
  pvwire stackref grpc.jsonl --output json
  pvwire stackref ~/.pulumi --readers-of network/prod`,
	}, 1, 2, func(args []string) error {
		switch {
		case len(args) == 1 && isFolder(args[0]):
			return runStackrefOnFolder(s, args[0], wanted)
		case wanted != folderView{}:
			return errors.New("--readers-of and --graph take one FOLDER: a backend, or a folder of exports")
		}
		return runStackref(s, args)
	})
	c.Flags().StringVar(&wanted.readersOf, "readers-of", "", "list the stacks in FOLDER that refer to this one")
	c.Flags().BoolVar(&wanted.graph, "graph", false, "print the references in FOLDER as a Mermaid graph")
	return c
}

// folderView is what the user wants to see of a folder.
type folderView struct {
	readersOf string
	graph     bool
}

func runStackrefOnFolder(s *session, path string, wanted folderView) error {
	if wanted.graph && s.output.Format == "json" {
		return errors.New("--graph prints Mermaid, and does not go with --output json")
	}
	s.TerminalOnly = true
	folder, err := refs.OpenFolder(s.group, path)
	if err != nil {
		return err
	}
	defer func() {
		summary := folder.Summary()
		s.fail(summary.Errors...)
		s.foundIf(summary.Stale+summary.Broken+summary.Elided+summary.Absent > 0)
	}()
	p := s.printer()
	q := refs.Query{Brief: !p.WantsJSON()}
	if wanted.readersOf != "" {
		if q.ReadersOf, err = folder.FullName(wanted.readersOf); err != nil {
			return err
		}
	}
	if p.WantsJSON() {
		// Progress would break into results that are printed as they come.
		s.EndProgress()
		s.Quiet, s.printsValues = p.Attached, !p.ShowSecrets
		return view.FolderJSON(p, folder, q)
	}
	overview := view.NewFolderOverview(p, folder, q)
	s.EndProgress()
	s.printsValues = !p.ShowSecrets && folder.Summary().Stale > 0
	switch {
	case wanted.graph:
		if overview.PrintGraph(p); folder.Summary().References > view.MermaidEdges {
			s.Note(fmt.Sprintf("Mermaid draws at most %d edges, unless its maxEdges and maxTextSize are raised; --readers-of gives a part", view.MermaidEdges))
		}
	case q.ReadersOf != "":
		overview.PrintReaders(p, q.ReadersOf)
	default:
		overview.Print(p)
	}
	return nil
}

func runStackref(s *session, names []string) error {
	files, err := s.openAll(names)
	if err != nil {
		return err
	}
	files = append(files, nil)
	result, err := refs.Explain(files[0], files[1])
	if err != nil {
		return err
	}
	for _, report := range result.Reports {
		if s.foundIf(report.IsBroken()); report.NamesHidden {
			s.Note("the outputs are secret as a whole, names included; --show-secrets lists them")
		}
	}
	return view.References(s.valuePrinter(), result.Reports)
}
