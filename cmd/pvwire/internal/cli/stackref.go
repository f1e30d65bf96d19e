package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/refs"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
)

var stackCommands = []newCommand{stackrefCommand}

func stackrefCommand(s *session) *cobra.Command {
	return command(&cobra.Command{
		Use:   "stackref CONSUMER [PRODUCER]",
		Short: "Explain what each stack reference gives a Node, Python or Go program",
		Long: `For each stack reference in the consumer's state or gRPC log, say what a Node,
Python or Go program receives for every output, and the cause and cure of anything
that is wrong. With the producer's state, also say which outputs are stale,
missing, removed or elided.

` + twoPassphrasesHelp,
		Example: `  pulumi stack export --show-secrets | pvwire stackref -
  pvwire stackref consumer.json producer.json
  pvwire stackref grpc.jsonl --output json`,
	}, 1, 2, func(args []string) error { return runStackref(s, args) })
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
		return nil, consumer.Explain(errors.New("it holds no stack reference; if it is the producer's, run pvwire check on it"))
	case producer != nil:
		err = refs.AttachProducer(references, producer)
	}
	return references, err
}
