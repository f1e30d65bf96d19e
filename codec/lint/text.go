package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
)

// printedOutputs has, for each language, the texts that stand for an Output. Each stops
// short of any character that JSON may escape.
var printedOutputs = []struct {
	language, cure string
	texts          []string
}{
	{"Node", "pulumi.interpolate or pulumi.jsonStringify", []string{"Calling [toString] on an [Output", "Calling [toJSON] on an [Output"}},
	{"Python", "Output.format or Output.json_dumps", []string{"Calling __str__ on an Output[T]", "pulumi.output.Output object at 0x"}},
	{".NET", "Output.Format or Output.JsonSerialize", []string{"Calling [ToString] on an [Output", "Pulumi.Output`1["}},
	{"Java", "Output.format", []string{"toString' on an 'Output", "This is because the value of an Output is asynchronous"}},
	{"Go", goCure, []string{"(*internal.OutputState=", "(*pulumi.OutputState=", "{OutputState:0x"}},
}

const goCure = "pulumi.Sprintf or pulumi.JSONMarshal"

// printedPointer is how Go's %v prints an Output, and any other struct that is one pointer.
var printedPointer = regexp.MustCompile(`\{0x[0-9a-f]{9,11}[08]\}`)

func outputAsText(c *checker, data inspect.Node) { printedOutput(c, data.Text()) }

func outputAsKey(c *checker, data inspect.Node) {
	for i := range data.Len() {
		printedOutput(c, data.Key(i))
	}
}

func printedOutput(c *checker, text string) {
	if len(text) < len("{0xc000000000}") {
		return
	}
	if strings.Contains(text, "Output") {
		for _, printed := range printedOutputs {
			if slices.ContainsFunc(printed.texts, func(mark string) bool { return strings.Contains(text, mark) }) {
				c.report(OutputAsText, Error, "a "+printed.language+" program turned an Output into text, so this holds the SDK's placeholder in place of the value",
					"build the text inside an apply, or with "+printed.cure)
			}
		}
	}
	if strings.Contains(text, "{0x") && printedPointer.MatchString(text) {
		c.report(OutputAsText, Warning, "this holds an address in braces, which is what a Go program gets when it formats an Output with %v",
			"build the text inside an apply, or with "+goCure)
	}
}
