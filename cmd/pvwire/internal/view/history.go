package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/refs"
)

// History prints a stack's updates as they come.
type History struct {
	printer *render.Printer
	// list is nil for text.
	list    *render.JSONList
	printed bool
}

// These types are the JSON of an update.
type (
	updateRow struct {
		Number      int            `json:"number"`
		Time        time.Time      `json:"time"`
		Kind        string         `json:"kind"`
		Result      string         `json:"result"`
		Message     string         `json:"message"`
		Commit      string         `json:"commit"`
		Dirty       bool           `json:"dirty,omitempty"`
		Changes     []updateChange `json:"changes"`
		NotCompared []string       `json:"notCompared,omitempty"`
	}
	updateChange struct {
		Resource string       `json:"resource"`
		Path     codec.Path   `json:"path"`
		InJSON   string       `json:"inJSON,omitempty"`
		Change   []string     `json:"change"`
		Old      *codec.Value `json:"old,omitempty"`
		New      *codec.Value `json:"new,omitempty"`
	}
)

// NewHistory starts the list of updates.
func NewHistory(p *render.Printer) *History {
	if p.WantsJSON() {
		return &History{printer: p, list: p.JSONList("updates")}
	}
	return &History{printer: p}
}

// Add prints one update. It returns false after an error in writing.
func (h *History) Add(u refs.Update) bool {
	if h.list == nil {
		h.print(u)
		return h.printer.Err() == nil
	}
	row := updateRow{u.Number, u.Time, u.Kind, u.Result, u.Message, u.Commit, u.Dirty, []updateChange{}, nil}
	for _, c := range u.Changes {
		row.Changes = append(row.Changes, updateChange{c.Resource, c.Path, c.InJSON.String(), c.Words, c.Old, c.New})
	}
	for _, gap := range u.Gaps {
		row.NotCompared = append(row.NotCompared, gap.Reason)
	}
	return h.list.Add(row)
}

// End ends the list.
func (h *History) End() error {
	if h.list == nil {
		return nil
	}
	return h.list.End()
}

func (h *History) print(u refs.Update) {
	p := h.printer
	if h.printed {
		p.Printf("\n")
	}
	h.printed = true
	p.Printf("%s\n", updateHeading(p, u))
	var rows []render.Row
	more, names := 0, namesFor(len(u.Changes), func(i int) resourceref.URN { return resourceref.URN(u.Changes[i].Resource) })
	for _, c := range u.Changes {
		switch urn := resourceref.URN(c.Resource); {
		case len(rows) >= render.MostListed && !p.Full:
			more++
		case c.Path.Len() == 0:
			rows = append(rows, changeRow(p, names(urn), c))
		case urn == "" || urn.Type() == resourceref.StackType:
			rows = append(rows, changeRow(p, "", c))
		default:
			rows = append(rows, changeRow(p, names(urn)+" ", c))
		}
	}
	printRows(p, rows, more)
	for _, gap := range u.Gaps {
		p.Printf("%s", p.Paragraph("  ? ", "not compared: "+render.Safe(gap.Reason)))
	}
	if u.Changes == nil && u.Gaps == nil {
		p.Printf("  %s\n", p.Paint(render.Faint, "no changes"))
	}
}

func updateHeading(p *render.Printer, u refs.Update) string {
	const shortCommit = 7
	result := render.Safe(u.Result)
	if u.Result != "succeeded" && u.Result != "" {
		result = p.Paint(render.Red, result)
	}
	parts := []string{p.Paint(render.Bold, fmt.Sprintf("#%d  %s UTC", u.Number, u.Time.Format(time.DateTime)))}
	commit := []rune(u.Commit)
	if !p.Full {
		commit = commit[:min(len(commit), shortCommit)]
	}
	if u.Dirty && u.Commit != "" {
		commit = append(commit, []rune("-dirty")...)
	}
	for _, part := range []string{strings.TrimSpace(render.Safe(u.Kind) + " " + result), render.Safe(string(commit))} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	if u.Message != "" {
		parts = append(parts, p.Line(codec.String(u.Message)))
	}
	return strings.Join(parts, "  ")
}
