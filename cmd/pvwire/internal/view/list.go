package view

import (
	"cmp"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/pvfile"
)

type listedRow struct {
	URN     resourceref.URN  `json:"urn"`
	Name    string           `json:"name"`
	Type    resourceref.Type `json:"type"`
	Copy    string           `json:"copy,omitempty"`
	Line    int              `json:"line"`
	Inputs  int              `json:"inputs"`
	Outputs int              `json:"outputs"`
	Steps   []string         `json:"steps,omitempty"`
}

// NameOf returns the name that --resource takes.
func NameOf(urn resourceref.URN) string { return cmp.Or(urn.Name(), string(urn)) }

// sharedNames says which names belong to more than one of some URNs.
func sharedNames(count int, urnAt func(i int) resourceref.URN) map[string]bool {
	firstNamed, isShared := map[string]resourceref.URN{}, map[string]bool{}
	for i := range count {
		urn := urnAt(i)
		firstNamed[urn.Name()] = cmp.Or(firstNamed[urn.Name()], urn)
		isShared[urn.Name()] = isShared[urn.Name()] || firstNamed[urn.Name()] != urn
	}
	return isShared
}

// namesFor returns what gives the name to print for one of some URNs. That is the URN itself if another has its name.
func namesFor(count int, urnAt func(i int) resourceref.URN) func(resourceref.URN) string {
	isShared := sharedNames(count, urnAt)
	return func(urn resourceref.URN) string {
		if isShared[urn.Name()] {
			return render.Safe(string(urn))
		}
		return render.Safe(NameOf(urn))
	}
}

func listedJSON(r pvfile.Listed) listedRow {
	return listedRow{r.URN, NameOf(r.URN), r.URN.Type(), r.Copy, r.Line, r.Inputs, r.Outputs, r.Steps}
}

// List prints a line for each resource.
func List(p *render.Printer, resources []pvfile.Listed) error {
	if p.WantsJSON() {
		list := p.JSONList("resources")
		for _, r := range resources {
			list.Add(listedJSON(r))
		}
		return list.End()
	}
	isShared := sharedNames(len(resources), func(i int) resourceref.URN { return resources[i].URN })
	table := p.Table("")
	for _, r := range resources {
		row := render.Row{Cells: []string{p.Paint(render.Bold, render.Safe(NameOf(r.URN))), render.Safe(string(r.URN.Type()))}, Tail: []string{contents(p, r)}}
		if p.Full || isShared[r.URN.Name()] {
			row.Below = []string{p.Paint(render.Faint, render.Safe(string(r.URN)))}
		}
		table.AddRow(row)
	}
	table.End()
	return nil
}

func contents(p *render.Printer, r pvfile.Listed) string {
	var parts []string
	for _, step := range r.Steps {
		parts = append(parts, p.Paint(styleOf(step), render.Safe(step)))
	}
	if r.Inputs > 0 {
		parts = append(parts, p.Paint(render.Faint, render.Count(r.Inputs, "input")))
	}
	if r.Outputs > 0 {
		parts = append(parts, p.Paint(render.Faint, render.Count(r.Outputs, "output")))
	}
	if r.Copy != "" {
		parts = append(parts, p.Paint(render.Yellow, render.Safe(r.Copy)))
	}
	return strings.Join(parts, ", ")
}
