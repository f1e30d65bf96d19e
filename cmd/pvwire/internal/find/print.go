package find

import "github.com/pvwire/pvwire/cmd/pvwire/internal/render"

// Plain counts the matches that are not marked secret.
func (s *Search) Plain() (count int) {
	for _, match := range s.Matches {
		if !match.Secret {
			count++
		}
	}
	return count
}

// PrintJSON prints the matches for scripts.
func (s *Search) PrintJSON(p *render.Printer) error {
	type printed struct {
		File     string `json:"file"`
		Resource string `json:"resource"`
		Path     string `json:"path"`
		Secret   bool   `json:"secret"`
	}
	list := p.JSONList("matches")
	for _, m := range s.Matches {
		if !list.Add(printed{p.Text(m.File), p.Text(m.Resource), p.Path(m.Path), m.Secret}) {
			break
		}
	}
	return list.End()
}

// PrintText prints the matches under their files and resources, and a last line that counts them.
func (s *Search) PrintText(p *render.Printer) {
	var last Match
	for i := 0; i < len(s.Matches) && p.Err() == nil; i++ {
		m := s.Matches[i]
		if m.File != last.File {
			p.Printf("%s\n", p.Paint(render.Bold, render.Safe(p.Text(m.File))))
		}
		indent := "  "
		if m.Resource != "" {
			if indent = "    "; m.File != last.File || m.Resource != last.Resource {
				p.Printf("  %s\n", render.Safe(p.Text(m.Resource)))
			}
		}
		how, where := p.Paint(render.Red, "plain "), render.Safe(p.Path(m.Path))
		if m.Secret {
			how = "secret"
		}
		if where == "" {
			where = "(in the file's text)"
		}
		p.Printf("%s%s  %s\n", indent, how, where)
		last = m
	}
	p.Printf("%d plain and %d secret in %s", s.Plain(), len(s.Matches)-s.Plain(), render.Count(s.Files, "file"))
	if s.Unopened > 0 {
		p.Printf("; %s could not be looked into", render.Count(s.Unopened, "secret"))
	}
	p.Printf("\n")
}
