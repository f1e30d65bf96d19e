package typegen

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

func writeTypeScript(s stack) (string, error) {
	var b strings.Builder
	fmt.Fprintf(&b, "// %s\nimport * as pulumi from \"@pulumi/pulumi\";\n\nexport interface %s {\n", aboutSource, s.typeName())
	for _, o := range s.outputs {
		if o.note != "" {
			fmt.Fprintf(&b, "    /** %s */\n", o.note)
		}
		fmt.Fprintf(&b, "    %s: %s;\n", typeScriptKey(o.name), typeScriptType(o.shape, "    "))
	}
	parameter := "stack: string"
	if s.name != "" {
		parameter = "stack = " + typeScriptString(s.name)
	}
	fmt.Fprintf(&b, `}

/** Refers to the stack, and returns a function that gives each output with its type. */
export function read%[1]s(%[2]s) {
    const reference = new pulumi.StackReference(stack);
    return <Name extends keyof %[1]s & string>(name: Name) =>
        reference.requireOutput(name) as pulumi.Output<%[1]s[Name]>;
}
`, s.typeName(), parameter)
	return b.String(), nil
}

var typeScriptLeaves = map[kinds]string{
	text: "string", number: "number", boolean: "boolean", null: "null",
	asset: "pulumi.asset.Asset", archive: "pulumi.asset.Archive", resource: "string",
}

func typeScriptType(s *shape, indent string) string {
	if s.isOpaque() {
		return "unknown"
	}
	return strings.Join(union(s, func(kind kinds) string {
		switch kind {
		case list:
			if len(s.item.each()) > 1 && !s.item.isOpaque() {
				return "(" + typeScriptType(s.item, indent) + ")[]"
			}
			return typeScriptType(s.item, indent) + "[]"
		case dictionary:
			return "Record<string, " + typeScriptType(s.entry, indent) + ">"
		case object:
			return typeScriptObject(s, indent)
		}
		return typeScriptLeaves[kind]
	}), " | ")
}

func typeScriptObject(s *shape, indent string) string {
	var b strings.Builder
	inner := indent + "    "
	for _, key := range s.keys() {
		mark := ""
		if s.isOptional(key) {
			mark = "?"
		}
		if s.fields[key].secret {
			b.WriteString(inner + "/** Secret. */\n")
		}
		fmt.Fprintf(&b, "%s%s%s: %s;\n", inner, typeScriptKey(key), mark, typeScriptType(s.fields[key], inner))
	}
	return "{\n" + b.String() + indent + "}"
}

var bareKey = regexp.MustCompile(`^[A-Za-z_$][A-Za-z0-9_$]*$`)

func typeScriptKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return typeScriptString(key)
}

func typeScriptString(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		}
	}
	return `"` + b.String() + `"`
}
