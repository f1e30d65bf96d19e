package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/resourceref"
)

func lsCommand(s *session) *cobra.Command {
	return command(&cobra.Command{
		Use:   "ls FILE",
		Short: "List the resources in a file",
		Long: `List the resources in a file, each with the name that --resource takes, its type,
and how many inputs and outputs it has. Where two share a name, and with --full,
the URN is given too.`,
		Example: `  pvwire ls export.json
  pvwire ls grpc.jsonl --output json`,
	}, 1, 1, func(args []string) error { return runLs(s, args[0]) })
}

// listed is a form.Listed that is safe to print.
type listed struct {
	URN     resourceref.URN  `json:"urn"`
	Name    string           `json:"name"`
	Type    resourceref.Type `json:"type"`
	Copy    string           `json:"copy,omitempty"`
	Line    int              `json:"line"`
	Inputs  int              `json:"inputs"`
	Outputs int              `json:"outputs"`
}

func printableListed(p *render.Printer, r form.Listed) listed {
	urn := resourceref.URN(p.Text(string(r.URN)))
	return listed{urn, cmp.Or(urn.Name(), string(urn)), urn.Type(), p.Text(r.Copy), r.Line, r.Sizes[form.Inputs], r.Sizes[form.Outputs]}
}

func runLs(s *session, name string) error {
	file, err := s.finder.Open(name)
	if err != nil {
		return err
	}
	resources, err := file.List()
	if err != nil {
		return err
	}
	p, err := s.finder.Printer()
	if err != nil {
		return err
	}
	if len(resources) == 0 {
		s.Note(file.Name + " is " + file.Form.Name + " with no resources")
	}
	if !p.WantsJSON() {
		printListing(p, resources)
		return nil
	}
	list := p.JSONList("resources")
	for _, r := range resources {
		list.Add(printableListed(p, r))
	}
	return list.End()
}

func printListing(p *render.Printer, resources []form.Listed) {
	firstNamed, isShared := map[string]resourceref.URN{}, map[string]bool{}
	for _, r := range resources {
		name := r.URN.Name()
		firstNamed[name] = cmp.Or(firstNamed[name], r.URN)
		isShared[name] = isShared[name] || firstNamed[name] != r.URN
	}
	table := p.Table("")
	for _, r := range resources {
		l := printableListed(p, r)
		row := render.Row{Cells: []string{p.Paint(render.Bold, render.Safe(l.Name)), render.Safe(string(l.Type))}, Tail: []string{l.contents(p)}}
		if p.Full || isShared[r.URN.Name()] {
			row.Below = []string{p.Paint(render.Faint, render.Safe(string(l.URN)))}
		}
		table.AddRow(row)
	}
	table.End()
}

func (l listed) contents(p *render.Printer) string {
	var parts []string
	if l.Inputs > 0 {
		parts = append(parts, p.Paint(render.Faint, render.Count(l.Inputs, "input")))
	}
	if l.Outputs > 0 {
		parts = append(parts, p.Paint(render.Faint, render.Count(l.Outputs, "output")))
	}
	if l.Copy != "" {
		parts = append(parts, p.Paint(render.Yellow, render.Safe(l.Copy)))
	}
	return strings.Join(parts, ", ")
}
