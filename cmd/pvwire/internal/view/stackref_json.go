package view

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/tool/check"
	"github.com/pvwire/pvwire/tool/refs"
)

// These types are the JSON of a reference.
type (
	referenceRow struct {
		Stack      string          `json:"stack"`
		Resource   resourceref.URN `json:"resource"`
		Consumer   string          `json:"consumer,omitempty"`
		Producer   string          `json:"producer,omitempty"`
		Known      bool            `json:"known"`
		Outputs    []outputRow     `json:"outputs"`
		Failures   []refs.Failure  `json:"failures"`
		Findings   []check.Finding `json:"findings"`
		Untraced   []refs.Use      `json:"untraced,omitzero"`
		WouldBreak *bool           `json:"wouldBreak,omitempty"`
	}
	outputRow struct {
		refs.Output
		Changes []outputChange `json:"changes,omitempty"`
	}
	outputChange struct {
		Path   codec.Path   `json:"path"`
		InJSON string       `json:"inJSON,omitempty"`
		What   []string     `json:"what"`
		Old    *codec.Value `json:"old,omitempty"`
		New    *codec.Value `json:"new,omitempty"`
	}
)

func referenceJSON(r refs.Report) referenceRow {
	row := referenceRow{r.Stack, r.Resource, r.Consumer, r.Presence, r.Known, []outputRow{}, append([]refs.Failure{}, r.Failures...), []check.Finding{}, r.Untraced, nil}
	if r.Supposed {
		row.WouldBreak = &r.Faulty
	}
	for _, o := range r.Outputs {
		output := outputRow{Output: o}
		for _, c := range o.Changes {
			output.Changes = append(output.Changes, outputChange{c.Path, c.InJSON.String(), c.Words, c.Old, c.New})
		}
		row.Outputs = append(row.Outputs, output)
	}
	for _, f := range r.Findings {
		row.Findings = append(row.Findings, forUsers(f))
	}
	return row
}

// FolderJSON prints each reference as it comes, and then the summary.
func FolderJSON(p *render.Printer, folder *refs.Folder, q refs.Query) error {
	list := p.JSONList("references")
	for report := range folder.Reports(q) {
		if !list.Add(referenceJSON(report)) {
			break
		}
	}
	return list.EndWith("summary", folder.Summary())
}
