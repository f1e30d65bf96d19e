package refs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
	"github.com/pvwire/pvwire/tool/internal/words"
)

// presence says whether a reference's producer is among the files.
type presence string

const (
	found     presence = "found"
	absent    presence = "absent"
	ambiguous presence = "ambiguous"
)

// producer is what is known of the stack that a reference reads. It is zero if none was looked for.
type producer struct {
	presence presence
	name     string
	// exported is the stack's outputs. Where they are nil, whyNotFound says why.
	exported    *codec.Value
	whyNotFound string
	// unmarked says that the file has lost its secret marks, and so has the consumer's.
	unmarked bool
	// isSupposed says that exported is not deployed yet. See [Folder.Suppose].
	isSupposed bool
}

// mended returns a function that reports whether the producer's current output of a name has no
// errors.
func (p producer) mended() func(name string) bool {
	results := map[string]bool{}
	return func(name string) bool {
		if _, isKnown := results[name]; !isKnown && p.exported != nil && !p.unmarked && !p.isSupposed {
			current, _ := p.exported.Field(name)
			// Run the same checks on the producer's outputs as on the consumer's copy.
			payload := inspect.NewMap(map[string]inspect.Node{
				"name": {}, "outputs": inspect.NewMap(map[string]inspect.Node{name: inspect.Of(current)}),
			})
			results[name] = !slices.ContainsFunc(lint.Check(payload.Value()), func(f lint.Finding) bool {
				return f.Severity == lint.Error || f.Rule == lint.Sealed
			})
		}
		return results[name]
	}
}

// exportedBy returns the URN of a file's stack, if it says it, and the stack's outputs with
// their secrets opened if there is a key.
func exportedBy(file *secrets.File) (resourceref.URN, codec.Value, error) {
	stack, err := file.Stack()
	if err != nil {
		return "", codec.Value{}, err
	}
	exported, err := file.Unseal(stack.Sides[form.Outputs])
	if err == nil && exported.Kind() != codec.KindMap {
		err = errors.New("it holds no outputs of a stack")
	}
	return stack.URN, file.Form.ForComparing(exported, form.Mask("producer")), file.Explain(err)
}

// attachProducer gives a producer's outputs to the references that name it.
func attachProducer(references []reference, file *secrets.File) error {
	urn, exported, err := exportedBy(file)
	if err != nil {
		return err
	}
	name := nameOf(urn)
	fitting := fit(references, name)
	if len(fitting) == 0 {
		return file.Explain(noneFits(references, name))
	}
	for i := range references {
		references[i].producer = producer{presence: absent}
	}
	organizations := map[string]bool{}
	for _, r := range fitting {
		organizations[parseName(r.target()).organization] = true
	}
	for _, r := range fitting {
		r.producer = producer{presence: found, exported: &exported}
		if why := severalOrganizations(organizations); why != "" {
			r.producer = producer{presence: ambiguous, whyNotFound: why}
		} else if !file.Form.Is(form.HasResources) && !exported.ContainsSecret() {
			// A stack's printed outputs have lost their marks.
			_, marks := r.Outputs().RevealMarks()
			r.producer.exported, r.producer.unmarked = new(marks.Apply(exported)), true
		}
	}
	return nil
}

// fit returns the references that name a producer which the user has picked. If none does by
// today's rules, a name with no project may be from a backend that has no projects.
func fit(references []reference, name stackName) (exact []*reference) {
	var loose []*reference
	for i := range references {
		r := &references[i]
		switch target := parseName(r.target()); {
		case name.stack == "" && len(references) == 1, r.target() == "", name.stack != "" && target.readBy(r.consumer).local() == name:
			exact = append(exact, r)
		case target.project == "" && target.stack == name.stack:
			loose = append(loose, r)
		}
	}
	if exact == nil {
		return loose
	}
	return exact
}

func noneFits(references []reference, name stackName) error {
	var names []string
	for _, r := range references {
		names = append(names, r.target())
	}
	if name.stack == "" {
		return fmt.Errorf("it does not say which stack it is, and the consumer refers to %s", words.List(names))
	}
	return fmt.Errorf("this is the stack %s/%s, but the consumer refers to %s", name.project, name.stack, words.List(names))
}

// severalOrganizations explains that references from several organizations fit one file, so that
// its stack is ambiguous. For one organization it returns "".
func severalOrganizations(organizations map[string]bool) string {
	named := slices.DeleteFunc(slices.Sorted(maps.Keys(organizations)), func(name string) bool { return name == "" })
	if len(named) < 2 {
		return ""
	}
	return "the producer is ambiguous: an export does not name its organization, and references to " + words.List(named) + " fit it"
}
