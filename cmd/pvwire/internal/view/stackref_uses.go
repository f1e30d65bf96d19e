package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/refs"
)

// usedFirst returns the outputs that stand to their producer in some ways, and first those that an input holds.
func usedFirst(r refs.Report, standings ...refs.Standing) []refs.Output {
	outputs := slices.DeleteFunc(slices.Clone(r.Outputs), func(o refs.Output) bool { return !slices.Contains(standings, o.Producer) })
	slices.SortStableFunc(outputs, func(a, b refs.Output) int { return cmp.Compare(min(len(b.UsedBy), 1), min(len(a.UsedBy), 1)) })
	return outputs
}

// listUses names inputs, as in "db inputs.vpcId".
func listUses(p *render.Printer, uses []refs.Use) string {
	names := namesFor(len(uses), func(i int) resourceref.URN { return uses[i].Resource })
	texts := make([]string, len(uses))
	for i, use := range uses {
		texts[i] = names(use.Resource) + " " + use.Path.String()
	}
	if p.Full {
		return strings.Join(texts, ", ")
	}
	return render.List(texts)
}

// untracedLine names the inputs that may be computed from any of some outputs, or is "". It
// leaves out an input that is already named as holding one of them.
func untracedLine(p *render.Printer, r refs.Report, outputs []refs.Output) string {
	type input struct {
		resource resourceref.URN
		key      string
	}
	inputOf := func(use refs.Use) input {
		steps := use.Path.Steps()
		return input{use.Resource, steps[min(len(steps)-1, 1)].Key}
	}
	isNamed := map[input]bool{}
	for _, o := range outputs {
		for _, use := range o.UsedBy {
			isNamed[inputOf(use)] = true
		}
	}
	others := slices.DeleteFunc(slices.Clone(r.Untraced), func(use refs.Use) bool { return isNamed[inputOf(use)] })
	if len(others) == 0 {
		return ""
	}
	return listUses(p, others) + " may be computed from any output"
}
