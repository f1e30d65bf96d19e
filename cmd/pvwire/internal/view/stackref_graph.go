package view

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
)

// MermaidEdges is the most edges that Mermaid draws by default.
const MermaidEdges = 500

// PrintGraph prints a Mermaid flowchart, with an arrow from each producer to its consumer.
// A stack that neither reads nor is read is left out.
func (o *FolderOverview) PrintGraph(p *render.Printer) {
	p.Printf("flowchart LR\n")
	// Nodes are numbered, because a name could be a word of Mermaid's.
	numbers := map[string]int{}
	for _, e := range o.entries {
		for _, name := range []string{e.producer, e.consumer} {
			if numbers[name] == 0 {
				numbers[name] = len(numbers) + 1
				p.Printf("  s%d[\"%s\"]\n", numbers[name], mermaidText(name))
			}
		}
	}
	var faulty []string
	for i, e := range o.entries {
		arrow := "-->"
		if !e.isCurrent() {
			arrow = `-.->|"` + strings.Join(e.verdicts, ", ") + `"|`
		}
		if e.isFaulty {
			faulty = append(faulty, strconv.Itoa(i))
		}
		p.Printf("  s%d %s s%d\n", numbers[e.producer], arrow, numbers[e.consumer])
	}
	if faulty != nil {
		p.Printf("  linkStyle %s stroke:red,stroke-width:2px\n", strings.Join(faulty, ","))
	}
}

// mermaidText writes all but letters, digits, slashes and hyphens as entity codes, because
// Mermaid reads a label as Markdown and as HTML.
func mermaidText(name string) string {
	if name == "" {
		name = "(no name)"
	}
	var text strings.Builder
	for _, r := range render.Safe(name) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/' || r == '-' && text.Len() > 0 {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}
