package typegen

import (
	"fmt"
	"go/format"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// goFile collects the struct types. GetOutput gives maps and slices of any, which the generated
// code converts by way of JSON. So a value that JSON cannot carry keeps the type any.
type goFile struct {
	structs                strings.Builder
	names                  scope
	converts, usesGenerics bool
}

// goOutputs are the Go types for which Pulumi's SDK has an output type, which a resource
// takes as an input. Any other gets a pulumix.Output.
var goOutputs = map[string]string{
	"string": "String", "float64": "Float64", "bool": "Bool", "pulumi.Asset": "Asset", "pulumi.Archive": "Archive",
	"[]string": "StringArray", "[]float64": "Float64Array", "[]bool": "BoolArray", "[]any": "Array",
	"map[string]string": "StringMap", "map[string]float64": "Float64Map", "map[string]bool": "BoolMap", "map[string]any": "Map",
}

func writeGo(s stack) (string, error) {
	f := goFile{names: scope{"Outputs": 1, "Read": 1, "Stack": 1}}
	var fields, reads, b strings.Builder
	fieldNames := scope{}
	for _, o := range s.outputs {
		name := fieldNames.take(pascalCase(o.name, "Output"))
		typ, read := f.output(o, name)
		if o.note != "" {
			fmt.Fprintf(&fields, "// %s\n", o.note)
		}
		fmt.Fprintf(&fields, "%s %s\n", name, typ)
		fmt.Fprintf(&reads, "%s: %s,\n", name, read)
	}
	pkg := strings.ToLower(pascalCase(s.project, "Producer")) + "stack"
	fmt.Fprintf(&b, "// Package %s reads a stack's outputs with their types.\n// %s\npackage %[1]s\n\nimport (\n", pkg, aboutSource)
	if f.converts {
		b.WriteString("\"encoding/json\"\n\"errors\"\n\n")
	}
	b.WriteString("\"github.com/pulumi/pulumi/sdk/v3/go/pulumi\"\n")
	if f.usesGenerics {
		b.WriteString("\"github.com/pulumi/pulumi/sdk/v3/go/pulumix\"\n")
	}
	b.WriteString(")\n")
	if s.name != "" {
		fmt.Fprintf(&b, "\n// Stack is the stack that these types were taken from.\nconst Stack = %q\n", s.name)
	}
	reference := "reference"
	if len(s.outputs) == 0 {
		reference = "_"
	}
	fmt.Fprintf(&b, goReader, &fields, &f.structs, reference, &reads)
	if f.converts {
		b.WriteString(goConverter)
	}
	if f.usesGenerics {
		b.WriteString(goApply)
	}
	source, err := format.Source([]byte(b.String()))
	return string(source), err
}

const goReader = `
// Outputs are the outputs of the stack.
type Outputs struct {
%s}
%s
// Read refers to a stack, and returns its outputs.
func Read(ctx *pulumi.Context, stack string) (*Outputs, error) {
%s, err := pulumi.NewStackReference(ctx, stack, nil)
if err != nil {
return nil, err
}
return &Outputs{
%s}, nil
}
`

const goConverter = `
// as converts an output. Its error quotes nothing of the value, which may be secret.
func as[T any](name string) func(any) (T, error) {
return func(value any) (T, error) {
result, ok := value.(T)
if !ok {
text, err := json.Marshal(value)
if value == nil || err != nil || json.Unmarshal(text, &result) != nil {
return result, errors.New("the stack's output " + name + " is missing, or has another type now")
}
}
return result, nil
}
}
`

const goApply = `
func apply[T any](output pulumi.AnyOutput, convert func(any) (T, error)) pulumix.Output[T] {
// A secret arrives as an output inside the output, which ApplyT unwraps and pulumix does not.
unwrapped := output.ApplyT(func(value any) any { return value }).(pulumi.AnyOutput)
return pulumix.ApplyErr(unwrapped, convert)
}
`

// output returns the type of an output's field, and the expression that reads it.
func (f *goFile) output(o output, name string) (typ, read string) {
	quoted := strconv.Quote(o.name)
	get := "reference.GetOutput(pulumi.String(" + quoted + "))"
	element := f.element(o.shape, name)
	if element == "any" {
		return "pulumi.AnyOutput", get
	}
	f.converts = true
	convert := "as[" + element + "](" + quoted + ")"
	if builtin, ok := goOutputs[element]; ok {
		return "pulumi." + builtin + "Output", get + ".ApplyT(" + convert + ").(pulumi." + builtin + "Output)"
	}
	f.usesGenerics = true
	return "pulumix.Output[" + element + "]", "apply(" + get + ", " + convert + ")"
}

// element returns the type of a whole output.
func (f *goFile) element(s *shape, name string) string {
	if !s.holds(func(part *shape) bool { return part.beyondJSON || part.kinds&(asset|archive|resource) != 0 }) {
		return f.typeOf(s, name)
	}
	// These are what GetOutput gives, and so need no conversion.
	if typ, ok := map[kinds]string{
		text: "string", number: "float64", asset: "pulumi.Asset", archive: "pulumi.Archive",
		list: "[]any", object: "map[string]any", dictionary: "map[string]any",
	}[s.kinds]; ok {
		return typ
	}
	return "any"
}

var goLeaves = map[kinds]string{text: "string", number: "float64", boolean: "bool"}

func (f *goFile) typeOf(s *shape, name string) string {
	pointer := ""
	if s.kinds&null != 0 {
		pointer = "*"
	}
	switch kind := s.kinds &^ null; {
	case goLeaves[kind] != "":
		return pointer + goLeaves[kind]
	case kind == list:
		return "[]" + f.typeOf(s.item, name+"Item")
	case kind == dictionary:
		return "map[string]" + f.typeOf(s.entry, name+"Value")
	case kind == object && !slices.ContainsFunc(s.keys(), func(key string) bool { return !jsonTagName.MatchString(key) }):
		return pointer + f.structOf(s, name)
	case kind != 0 && kind&^(object|dictionary) == 0:
		return "map[string]any"
	}
	return "any"
}

// jsonTagName matches the keys that encoding/json takes in a tag, but for "-", which skips a field.
var jsonTagName = regexp.MustCompile(`^(?:[\pL\p{Nd}!#$%&()*+./:;<=>?@\[\]^_{|}~ -]{2,}|[\pL\p{Nd}!#$%&()*+./:;<=>?@\[\]^_{|}~])$`)

func (f *goFile) structOf(s *shape, name string) string {
	name = f.names.take(name)
	var fields strings.Builder
	fieldNames := scope{}
	for _, key := range s.keys() {
		field, note := fieldNames.take(pascalCase(key, "Field")), ""
		if s.fields[key].secret {
			note = " // Secret."
		}
		fmt.Fprintf(&fields, "%s %s `json:\"%s\"`%s\n", field, f.typeOf(s.fields[key], name+field), key, note)
	}
	fmt.Fprintf(&f.structs, "\n// %s is a part of the outputs.\ntype %[1]s struct {\n%s}\n", name, &fields)
	return name
}
