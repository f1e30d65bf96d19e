package typegen

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// pythonFile collects the TypedDicts, each before the one that uses it. They use the call syntax,
// which allows any key. A string that Go quotes is valid in Python too.
type pythonFile struct {
	dicts      strings.Builder
	names      scope
	fromTyping map[string]bool
}

var pythonKeywords = strings.Fields(`and as assert async await break class continue def del elif else except finally for from
	global if import in is lambda nonlocal not or pass raise return try while with yield`)

func writePython(s stack) (string, error) {
	f := pythonFile{names: scope{}, fromTyping: map[string]bool{}}
	class, attributes := f.names.take(s.typeName()), scope{}
	var body strings.Builder
	for _, o := range s.outputs {
		attribute := snakeCase(o.name, "output")
		if slices.Contains(pythonKeywords, attribute) {
			attribute += "_"
		}
		// Python drops a null output, so require_output would fail on one.
		getter := "require_output"
		if o.shape.kinds == null {
			getter = "get_output"
		}
		if o.note != "" {
			fmt.Fprintf(&body, "        # %s\n", o.note)
		}
		fmt.Fprintf(&body, "        self.%s: pulumi.Output[%s] = reference.%s(%s)\n",
			attributes.take(attribute), f.typeOf(o.shape, pascalCase(s.project, "Stack")+pascalCase(o.name, "Output")), getter, strconv.Quote(o.name))
	}
	imports, parameter := "", "stack: str"
	if len(f.fromTyping) > 0 {
		imports = "from typing import " + strings.Join(slices.Sorted(maps.Keys(f.fromTyping)), ", ") + "\n\n"
	}
	if s.name != "" {
		parameter += " = " + strconv.Quote(s.name)
	}
	return fmt.Sprintf(`# %s
%simport pulumi
%s

class %s:
    """Refers to the stack, and has each output with its type."""

    def __init__(self, %s) -> None:
        reference = pulumi.StackReference(stack)
%s`, aboutSource, imports, &f.dicts, class, parameter, &body), nil
}

var pythonLeaves = map[kinds]string{
	text: "str", number: "float", boolean: "bool", null: "None", asset: "pulumi.Asset", archive: "pulumi.Archive", resource: "str",
}

func (f *pythonFile) use(name string) string {
	f.fromTyping[name] = true
	return name
}

// typeOf returns the Python type of a shape. name is for a TypedDict, if the shape needs one.
func (f *pythonFile) typeOf(s *shape, name string) string {
	if s.isOpaque() {
		return f.use("Any")
	}
	return strings.Join(union(s, func(kind kinds) string {
		switch kind {
		case list:
			return "list[" + f.typeOf(s.item, name+"Item") + "]"
		case dictionary:
			return "dict[str, " + f.typeOf(s.entry, name+"Value") + "]"
		case object:
			return f.dict(s, name)
		}
		return pythonLeaves[kind]
	}), " | ")
}

func (f *pythonFile) dict(s *shape, name string) string {
	name = f.names.take(name)
	var fields strings.Builder
	for _, key := range s.keys() {
		field, note := s.fields[key], ""
		typ := f.typeOf(field, name+pascalCase(key, "Field"))
		// Python drops a null from its map.
		if s.isOptional(key) || field.kinds&null != 0 {
			typ = f.use("NotRequired") + "[" + typ + "]"
		}
		if field.secret {
			note = "  # Secret."
		}
		fmt.Fprintf(&fields, "    %s: %s,%s\n", strconv.Quote(key), typ, note)
	}
	fmt.Fprintf(&f.dicts, "\n%s = %s(%q, {\n%s})\n", name, f.use("TypedDict"), name, &fields)
	return name
}
