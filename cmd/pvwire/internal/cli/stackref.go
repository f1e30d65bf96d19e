package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/view"
	"github.com/pvwire/pvwire/tool/pvfile"
	"github.com/pvwire/pvwire/tool/refs"
)

func stackrefCommand(s *session) *cobra.Command {
	var wanted folderView
	var c *cobra.Command
	c = command(&cobra.Command{
		Use:   "stackref {CONSUMER [PRODUCER] | FOLDER}",
		Short: "Explain what each stack reference gives a Node, Python or Go program",
		Long: `For each stack reference in the consumer's state or gRPC log, say what a Node,
Python or Go program receives for every output, and the cause and cure of anything
that is wrong. With the producer's state, also say whether each output is the same,
stale, removed, elided, not comparable, or missing. A missing output is new, which
breaks nobody. A change in how secrets are nested makes an output stale.

FOLDER is a self-managed backend, or holds exports. Each reference in it is compared
with its producer, and those that are stale, broken, elided or without a producer
are reported. Each output that has changed comes with the inputs that hold it. Up
to 20 changes are listed for a reference, and --full lists all. The exit status is
2 if a stack cannot be read, a key command fails, or the passphrase fits no stack.
The other stacks are still reported.

With --if, a saved plan or an export takes the place of its stack's stored state,
and only that stack's readers are reported. The exit status is then 1 if a reader
would break: an output is removed or cannot be read, or it changes while an input
of the reader may be made from it.

A backend is given by its root, its .pulumi folder or .pulumi/stacks. Of a stack's
.json, .json.gz and .json.zst, the newest is read. The layout without projects,
which Pulumi read up to 3.274, works too. In any other folder, every export and
checkpoint is read, except in hidden folders, node_modules and .bak files.

A reference names its producer as organization/project/stack. The names stack and
organization/stack are in the consumer's project. An export does not name its
organization, so it is not compared if references to two organizations fit it.

--readers-of takes a full name, project/stack or stack, also of a stack that is
gone. In --graph, an arrow leads from a producer to its consumer. It is dotted if
the reference is not up to date, and red if that sets the exit status to 1.

With --output json, keys that do not apply are left out:
  references[]  stack, resource, consumer, producer (found, absent or ambiguous),
                known, outputs, failures, findings, untraced, wouldBreak
  outputs[]     name, sent, value, secretPaths, node, python, go, producer,
                changes[] (path, inJSON, what, old, new), usedBy[] (resource, path)
  a language    status (ok, raw-envelope, elided, nil, sealed, unknown or fails),
                secret, shape, and preview where a preview differs
  summary       for FOLDER: stacks, unreadable, references, stale, broken, elided,
                absent, ambiguous, mayChange, notCompared, upToDate

` + twoPassphrasesHelp,
		Example: `  pulumi stack export --show-secrets | pvwire stackref -
  pvwire stackref consumer.json producer.json
  pvwire stackref grpc.jsonl --output json
  pvwire stackref ~/.pulumi --readers-of network/prod
  pulumi preview --save-plan plan.json && pvwire stackref ~/.pulumi --if plan.json`,
	}, 1, 2, func(args []string) error {
		switch {
		case wanted.supposed == "" && c.Flags().Changed("if"):
			return errors.New("--if takes a file, and was given an empty name")
		case len(args) == 1 && isFolder(args[0]):
			return runStackrefOnFolder(s, args[0], wanted)
		case wanted != folderView{}:
			return errors.New("--if, --readers-of and --graph take one FOLDER: a backend, or a folder of exports")
		}
		return runStackref(s, args)
	})
	c.Flags().StringVar(&wanted.readersOf, "readers-of", "", "list the stacks in FOLDER that refer to this one")
	c.Flags().StringVar(&wanted.supposed, "if", "", "say what the readers in FOLDER would receive with this `file`, a saved plan or an export")
	c.Flags().BoolVar(&wanted.graph, "graph", false, "print the references in FOLDER as a Mermaid graph")
	return c
}

// folderView is what the user wants to see of a folder.
type folderView struct {
	readersOf, supposed string
	graph               bool
}

func runStackrefOnFolder(s *session, path string, wanted folderView) error {
	if wanted.graph && s.output.Format == "json" {
		return errors.New("--graph prints Mermaid, and does not go with --output json")
	}
	if wanted.supposed != "" && wanted.readersOf != "" {
		return errors.New("--if reports on the readers of its file's stack, and does not go with --readers-of")
	}
	s.TerminalOnly = true
	folder, err := refs.OpenFolder(s.group, path)
	if err != nil {
		return err
	}
	defer func() {
		summary := folder.Summary()
		s.fail(summary.Errors...)
		s.foundIf(summary.Faulty > 0)
	}()
	p := s.printer()
	q := refs.Query{Brief: !p.WantsJSON()}
	if wanted.readersOf != "" {
		q.ReadersOf, err = folder.FullName(wanted.readersOf)
	} else if wanted.supposed != "" {
		var supposed *pvfile.File
		if supposed, err = s.group.Open(wanted.supposed); err == nil {
			q.ReadersOf, err = folder.Suppose(supposed)
		}
	}
	if err != nil {
		return err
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
	case wanted.supposed != "":
		overview.PrintSupposed(p, q.ReadersOf)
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
		if s.foundIf(report.Faulty); report.NamesHidden {
			s.Note("the outputs are secret as a whole, names included; --show-secrets lists them")
		}
	}
	return view.References(s.valuePrinter(), result.Reports)
}
