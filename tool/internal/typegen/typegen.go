package typegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

var writers = map[stackref.Language]func(stack) (string, error){
	stackref.Node: writeTypeScript, stackref.Python: writePython, stackref.Go: writeGo,
}

// stack is all that a language's writer gets. It is safe to print, once it is quoted.
type stack struct {
	// name is the stack's full name, and project its project. Both are empty if the file does not say.
	name, project string
	outputs       []output
}

type output struct {
	name  string
	shape *shape
	// note is a comment, which holds no text from the file.
	note string
}

// typeName returns the name of the type for all the outputs.
func (s stack) typeName() string { return pascalCase(s.project, "Stack") + "Outputs" }

const aboutSource = "Written by pvwire types, from the values that the stack exported at the time."

// Source returns the source file for a stack's outputs, and what the user should know about
// it. The URN is that of the stack's root resource, and may be empty.
func Source(m secrets.Masker, sdk stackref.Language, root resourceref.URN, outputs codec.Value) (source string, warnings []string, err error) {
	if writers[sdk] == nil {
		return "", nil, fmt.Errorf("types cannot be written for %q", sdk)
	}
	var s stack
	if name := "organization/" + root.Project() + "/" + root.Stack(); root.Stack() != "" && m.Text(name) == name {
		s.name, s.project = name, root.Project()
	}
	payload := inspect.NewMap(map[string]inspect.Node{"outputs": inspect.Of(outputs)}).Value()
	if at, obstacle := sdk.Fails(payload); obstacle != "" {
		warnings = append(warnings, fmt.Sprintf("%s fails on a reference to this stack, because %s holds %s; see pvwire check", sdk, m.Path(at), obstacle))
	}
	getOutput, all := sdk.Receive(payload), inspect.Reveal(outputs).Data()
	for i, value := range all.Children() {
		name := all.Key(i)
		if m.Text(name) != name || all.InSecret() && !m.ShowSecrets {
			warnings = append(warnings, "an output whose name is secret was left out; pvfile.ShowSecrets keeps it")
			continue
		}
		o := output{name: name, shape: newShape()}
		o.shape.add(m, value, 0)
		problem := problemWith(getOutput(name))
		if o.note = strings.TrimSpace(secrecyNote(value) + " " + problem); problem != "" {
			warnings = append(warnings, codec.Path{}.Key(name).String()+": "+problem)
		}
		s.outputs = append(s.outputs, o)
	}
	source, err = writers[sdk](s)
	return source, warnings, err
}

func secrecyNote(value inspect.Node) string {
	switch {
	case value.Data().Tag() == inspect.Sealed:
		return "Secret. Its type is not known, because it was sealed."
	case value.IsSecret():
		return "Secret."
	case value.Value().ContainsSecret():
		return "Secret as a whole, because a part of it is."
	}
	return ""
}

func problemWith(got stackref.Receipt) string {
	switch {
	case got.Data.HoldsOpenSecret():
		return "It arrives as a raw envelope and not as this type, because a secret holds a secret; see pvwire check."
	case got.Lost != "":
		return "All or part of it arrives as nil, because it holds " + string(got.Lost) + "."
	}
	return ""
}

// union joins the names of a shape's kinds, each once.
func union(s *shape, name func(kinds) string) []string {
	var names []string
	for _, kind := range s.each() {
		if one := name(kind); !slices.Contains(names, one) {
			names = append(names, one)
		}
	}
	return names
}
