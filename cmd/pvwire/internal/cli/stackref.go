package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/refs"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
)

func stackrefCommand(s *session) *cobra.Command {
	var view folderView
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
		case len(args) == 1 && source.IsFolder(args[0]):
			return runStackrefOnFolder(s, args[0], view)
		case view != folderView{}:
			return errors.New("--readers-of and --graph take one FOLDER: a backend, or a folder of exports")
		}
		return runStackref(s, args)
	})
	c.Flags().StringVar(&view.readersOf, "readers-of", "", "list the stacks in FOLDER that refer to this one")
	c.Flags().BoolVar(&view.graph, "graph", false, "print the references in FOLDER as a Mermaid graph")
	return c
}

// folderView is what the user wants to see of a folder.
type folderView struct {
	readersOf string
	graph     bool
}

func runStackrefOnFolder(s *session, path string, view folderView) error {
	if view.graph && s.options.Format == "json" {
		return errors.New("--graph prints Mermaid, and does not go with --output json")
	}
	folder, err := refs.OpenFolder(path, s.finder, s.Diagnostics)
	if err != nil {
		return err
	}
	defer func() {
		for _, fault := range folder.Faults {
			s.fail(fault)
		}
	}()
	var producer string
	if view.readersOf != "" {
		if producer, err = folder.FullName(view.readersOf); err != nil {
			return err
		}
	}
	p, overview := s.finder.PrinterDespiteFaults(), refs.NewOverview(folder)
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("references")
	}
	for report := range folder.Reports(p, producer) {
		if overview.Add(p, report); list != nil && !list.Add(report) {
			break
		}
	}
	s.EndProgress()
	s.foundIf(overview.HasFaults())
	switch {
	case list != nil:
		return list.EndWith("summary", overview.Summary())
	case view.graph:
		overview.PrintGraph(p)
	case producer != "":
		overview.PrintReaders(p, producer)
	default:
		overview.Print(p)
	}
	return nil
}

func runStackref(s *session, args []string) error {
	references, err := findReferences(s, args)
	if err != nil {
		return err
	}
	p, err := s.finder.Printer()
	if err != nil {
		return err
	}
	var list *render.JSONList
	if p.WantsJSON() {
		list = p.JSONList("references")
	}
	for i, reference := range references {
		report := reference.Report(p)
		s.foundIf(report.IsBroken())
		if report.NamesHidden {
			s.Note("the outputs are secret as a whole, names included; --show-secrets lists them")
		}
		if list != nil {
			list.Add(report)
			continue
		}
		if i > 0 {
			p.Printf("\n")
		}
		report.Print(p)
	}
	if list != nil {
		return list.End()
	}
	return nil
}

func findReferences(s *session, args []string) (references []refs.Reference, err error) {
	var files [2]*secrets.File
	if len(args) == 2 {
		files, err = s.finder.OpenPair(args[0], args[1])
	} else {
		files[0], err = s.finder.Open(args[0])
	}
	consumer, producer := files[0], files[1]
	if err == nil {
		references, err = refs.Find(consumer)
	}
	switch {
	case err != nil:
		return nil, err
	case len(references) == 0:
		return nil, consumer.Explain(errors.New("it holds no stack reference; give the consumer first, or run pvwire check on a producer alone"))
	case producer != nil:
		err = refs.AttachProducer(references, producer)
	}
	return references, err
}
