package view

import (
	"cmp"
	"slices"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/tool/leak"
	"github.com/pvwire/pvwire/tool/pvfile"
)

type unsearchedRow struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Find prints the matches under their files and resources, and a last line that counts them.
// With onlyPlain it leaves out those that are marked secret, and still counts them.
func Find(p *render.Printer, s leak.Search, onlyPlain bool) error {
	plain := slices.DeleteFunc(slices.Clone(s.Matches), func(m leak.Match) bool { return m.Secret })
	shown := s.Matches
	if onlyPlain {
		shown = plain
	}
	if p.WantsJSON() {
		return findJSON(p, shown, s.Unsearched)
	}
	printMatches(p, shown)
	p.Printf("%d plain and %d secret in %s", len(plain), len(s.Matches)-len(plain), render.Count(s.Files, "file"))
	sealed, others := 0, len(s.Errors)
	for _, gap := range s.Unsearched {
		if sealed += gap.Sealed; gap.Sealed == 0 {
			others++
		}
	}
	if sealed > 0 {
		p.Printf("; %s could not be looked into", render.Count(sealed, "secret"))
	}
	if others > 0 {
		p.Printf("; %s not searched in full", render.Count(others, "place"))
	}
	p.Printf("\n")
	return nil
}

func findJSON(p *render.Printer, matches []leak.Match, gaps []pvfile.Gap) error {
	list := p.JSONList("matches")
	for _, m := range matches {
		if !list.Add(m) {
			break
		}
	}
	unsearched := []unsearchedRow{}
	for _, gap := range gaps {
		unsearched = append(unsearched, unsearchedRow{gap.File, render.WithFlags(gap.Reason)})
	}
	return list.EndWith("unsearched", unsearched)
}

func printMatches(p *render.Printer, matches []leak.Match) {
	var last leak.Match
	for i := 0; i < len(matches) && p.Err() == nil; i++ {
		m := matches[i]
		if m.File != last.File {
			p.Printf("%s\n", p.Paint(render.Bold, render.Safe(m.File)))
		}
		indent := "  "
		if m.Resource != "" {
			if indent = "    "; m.File != last.File || m.Resource != last.Resource {
				p.Printf("  %s\n", render.Safe(string(m.Resource)))
			}
		}
		how, where := p.Paint(render.Red, "plain "), cmp.Or(render.Safe(m.Path.String()), "(in the file's text)")
		if m.Secret {
			how = "secret"
		}
		if m.InPart {
			where += p.Paint(render.Faint, "  (a part of the text)")
		}
		p.Printf("%s%s  %s\n", indent, how, where)
		last = m
	}
}
