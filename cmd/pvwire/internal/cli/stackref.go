package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
	"github.com/pvwire/pvwire/resourceref"
)

func (a *app) stackrefCommand() *cobra.Command {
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
	}, 1, 2, a.stackref)
}

// reference is one stack reference in the consumer's file.
type reference struct {
	stackref.Reference
	urn     resourceref.URN
	payload codec.Value
	// exported is the producer's outputs, if they were given and are this reference's.
	exported *codec.Value
}

func (a *app) stackref(args []string) error {
	var files [2]*input.File
	var err error
	if len(args) == 2 {
		files, err = a.openPair(args)
	} else {
		files[0], err = a.opener.Open(args[0])
	}
	if err != nil {
		return err
	}
	consumer, producer := files[0], files[1]
	references, err := findReferences(consumer)
	if err == nil {
		err = consumer.LearnSecrets()
	}
	if err == nil && producer != nil {
		err = attachProducer(references, producer)
	}
	if err != nil {
		return err
	}
	reports := make([]referenceReport, len(references))
	for i, r := range references {
		reports[i] = a.explain(consumer, r)
	}
	if a.wantsJSON() {
		return a.printJSON(struct {
			References []referenceReport `json:"references"`
		}{reports})
	}
	for i, report := range reports {
		if i > 0 {
			a.printf("\n")
		}
		a.printReference(report)
	}
	return nil
}

func findReferences(f *input.File) ([]reference, error) {
	resources, err := f.Resources(f.Bags(func(urn resourceref.URN) bool { return urn.Type() == resourceref.StackReferenceType }))
	if err != nil {
		return nil, err
	}
	var references []reference
	for _, r := range resources {
		payload, hasOutputs := r.Sides[input.Outputs]
		if length, _ := payload.Len(); !hasOutputs || length == 0 {
			payload = r.Sides[input.Inputs]
		}
		if r.Copy == "" {
			references = append(references, reference{urn: r.URN, payload: payload})
		}
	}
	if !f.HasResources() {
		references = pastedReferences(f.Root)
	}
	if len(references) == 0 {
		return nil, f.Explain(errors.New("it holds no stack reference; if it is the producer's, run pvwire check on it"))
	}
	for i := range references {
		r := &references[i]
		if r.payload, err = f.Unseal(r.payload); err == nil {
			r.Reference, err = stackref.New(r.payload)
		}
		if err != nil {
			return nil, f.Explain(err)
		}
		if f.PrintsMasks() {
			r.payload = withMasksSealed(r.payload, "")
		}
	}
	return references, nil
}

// pastedReferences finds payloads by their shape, at any depth.
func pastedReferences(root codec.Value) (references []reference) {
	new(visit.Cursor).Walk(tree.Node(root), func(n tree.Node) bool {
		outputs, _ := n.Field("outputs")
		_, hasNames := n.Field("secretOutputNames")
		_, hasName := n.Field("name")
		isPayload := n.Tag() == tree.Map && outputs.Tag() != tree.Null && (hasNames || hasName && n.Len() == 2)
		if isPayload {
			references = append(references, reference{payload: codec.Value(n)})
		}
		return !isPayload && !n.IsSecret()
	})
	return references
}

func attachProducer(references []reference, producer *input.File) error {
	stack, err := producer.Stack()
	if err != nil {
		return err
	}
	exported, err := producer.Unseal(stack.Sides[input.Outputs])
	if err != nil {
		return producer.Explain(err)
	}
	if exported.Kind() != codec.KindMap {
		return producer.Explain(errors.New("it holds no outputs of a stack"))
	}
	exported = forComparing(producer, exported, "producer")
	var names []string
	for i, r := range references {
		if names = append(names, r.Name()); stack.URN == "" && len(references) == 1 || namesStack(r.Name(), stack.URN) {
			references[i].exported = &exported
			if !producer.HasResources() && !exported.ContainsSecret() {
				// A stack's printed outputs have lost their marks.
				_, marks := r.Outputs().RevealMarks()
				references[i].exported = new(marks.Apply(exported))
			}
		}
	}
	if slices.ContainsFunc(references, func(r reference) bool { return r.exported != nil }) {
		return producer.LearnSecrets()
	}
	if stack.URN == "" {
		return producer.Explain(fmt.Errorf("it does not say which stack it is, and the consumer refers to %s", input.List(names)))
	}
	return producer.Explain(fmt.Errorf("this is the stack %s/%s, but the consumer refers to %s", stack.URN.Project(), stack.URN.Stack(), input.List(names)))
}

// namesStack matches stack, organization/stack and organization/project/stack.
func namesStack(name string, root resourceref.URN) bool {
	parts := strings.Split(name, "/")
	return name == "" || parts[len(parts)-1] == root.Stack() && (len(parts) < 3 || parts[1] == root.Project())
}
