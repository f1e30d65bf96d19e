package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

const (
	longestText    = 72
	roomBesideText = 36
	shortHash      = 12
	widestKeyPad   = 28
)

// Shorten cuts long text, unless all of it is wanted.
func (p *Printer) Shorten(text string) (start, suffix string) {
	// Text that has to be cut anyway leaves room for its key and its length on a narrow terminal.
	kept := longestText
	if p.Columns > 0 {
		kept = min(kept, max(p.Columns-roomBesideText, longestText/2))
	}
	count, end := 0, 0
	for i := range text {
		if count == kept {
			end = i
		}
		if count++; count > longestText && !p.Full {
			p.out.cut = true
			return text[:end], fmt.Sprintf("… (%d bytes)", len(text))
		}
	}
	return text, ""
}

func (p *Printer) quote(text string) string {
	start, suffix := p.Shorten(text)
	return strconv.Quote(start) + p.Paint(Faint, suffix)
}

// Tree prints a value with one line for each part, and its envelopes named.
func (p *Printer) Tree(v codec.Value) {
	n := inspect.Reveal(v)
	label, parts := p.describe(n)
	if n.Tag() == inspect.Map && n.Len() > 0 {
		p.parts(parts, "", true)
		return
	}
	p.Printf("%s\n", label)
	p.parts(parts, "  ", true)
}

// TreeItem prints the i-th item of a list of that length as [Printer.Tree] would, and
// before the first one the list's own line. So a long list need not be held whole.
func (p *Printer) TreeItem(i, length int, item codec.Value) {
	if i == 0 {
		p.Printf("%s\n", p.Paint(Faint, "list"))
	}
	p.part("  ", indexName(i), len(indexName(length-1)), inspect.Reveal(item), true)
}

// Section prints the i-th of several maps under a masked title. It aligns nothing, so that
// a new key changes no other line.
func (p *Printer) Section(i int, title string, v codec.Value) {
	if i > 0 {
		p.Printf("\n")
	}
	p.Printf("%s\n", p.Paint(Bold, Safe(title)))
	p.parts(inspect.Reveal(v), "  ", false)
}

func indexName(i int) string { return "[" + strconv.Itoa(i) + "]" }

func (p *Printer) parts(container inspect.Node, indent string, aligned bool) {
	name, columns := indexName, len(indexName(container.Len()-1))
	if container.Tag() != inspect.List {
		name, columns = func(i int) string { return KeyName(container.Key(i)) }, 0
		for i := range container.Len() {
			if width := Width(name(i)); width <= widestKeyPad {
				columns = max(columns, width)
			}
		}
	}
	if !aligned {
		columns = 0
	}
	for i := 0; i < container.Len() && p.Err() == nil; i++ {
		p.part(indent, name(i), columns, container.Child(i), aligned)
	}
}

func (p *Printer) part(indent, name string, columns int, n inspect.Node, aligned bool) {
	label, parts := p.describe(n)
	p.Printf("%s%s  %s\n", indent, Pad(p.Paint(Bold, name), columns), label)
	if parts.Len() > 0 {
		p.parts(parts, indent+"  ", aligned)
	}
}

// KeyName returns a key as it is, or quoted where it could be misread.
func KeyName(key string) string {
	if quoted := strconv.Quote(key); key == "" || len(quoted) != len(key)+2 || strings.ContainsAny(key, " [") {
		return quoted
	}
	return key
}

// describe returns a node's own line, and the container of the parts below it.
func (p *Printer) describe(n inspect.Node) (label string, parts inspect.Node) {
	switch {
	case n.Tag() == inspect.Malformed:
		if label = p.Paint(Red, "malformed") + "(" + n.Problem() + ")"; p.ShowSecrets {
			parts = n
		}
		return label, parts
	case n.Tag() == inspect.Sealed || n.IsSecret() && !p.ShowSecrets:
		return p.Paint(Magenta, n.Shape()) + p.dependencies(n), parts
	}
	label, parts = p.data(n.Data())
	var opening strings.Builder
	layers := 0
	for wrapper := n; wrapper.Tag().IsWrapper(); wrapper, layers = wrapper.Inner(), layers+1 {
		opening.WriteString(p.Paint(Magenta, wrapper.Name()) + "(")
	}
	return opening.String() + label + strings.Repeat(")", layers) + p.dependencies(n), parts
}

func (p *Printer) dependencies(n inspect.Node) string {
	var names []string
	for _, urn := range n.Value().Dependencies() {
		if p.Full || urn.Name() == "" {
			names = append(names, Safe(string(urn)))
		} else {
			names = append(names, Safe(urn.Name()))
		}
	}
	if names == nil {
		return ""
	}
	return p.Paint(Faint, "  depends on "+strings.Join(names, ", "))
}

func (p *Printer) data(n inspect.Node) (label string, parts inspect.Node) {
	switch n.Tag() {
	case inspect.String:
		return p.quote(n.Text()), parts
	case inspect.Bytes:
		return p.Paint(Cyan, "bytes") + "(" + p.quote(n.Text()) + ")", parts
	case inspect.Unknown:
		return p.Paint(Yellow, n.Name()), parts
	case inspect.List, inspect.Map:
		if n.Len() > 0 {
			return p.Paint(Faint, n.Name()), n
		}
	case inspect.Asset:
		return p.envelope(n, "text", "path", "uri", "hash"), parts
	case inspect.Archive:
		parts = n.Field("assets")
		return p.envelope(n, "path", "uri", "hash"), parts
	case inspect.Ref:
		return p.envelope(n, "urn", "id", "packageVersion"), parts
	case inspect.Malformed, inspect.Sealed:
		return p.describe(n)
	}
	return n.Value().String(), parts
}

func (p *Printer) envelope(n inspect.Node, keys ...string) string {
	var fields []string
	for _, key := range keys {
		text := n.Field(key).Text()
		switch {
		case key == "id" && n.Has(key) && text == "":
			fields = append(fields, "id "+p.Paint(Yellow, "unknown"))
		case text == "":
		case key == "urn":
			fields = append(fields, Safe(text))
		case key == "hash" && len(text) > shortHash && !p.Full:
			fields = append(fields, p.Paint(Faint, "hash "+Safe(text[:shortHash])+"…"))
		default:
			fields = append(fields, key+" "+p.quote(text))
		}
	}
	switch source, hasSource := sourceOf(n.Value()); {
	case !hasSource || n.Tag() == inspect.Archive && n.Field("assets").Len() > 0:
	case source == asset.HashOnly:
		fields = append(fields, "contents left out")
	case n.Tag() == inspect.Archive && source == asset.Inline, stackref.Node.Refuses(n) != "":
		fields = append(fields, "empty")
	}
	if fields == nil {
		return p.Paint(Cyan, n.Name())
	}
	return p.Paint(Cyan, n.Name()) + "(" + strings.Join(fields, ", ") + ")"
}

func sourceOf(v codec.Value) (source asset.Source, ok bool) {
	if file, ok := v.AsAsset(); ok {
		return file.Source(), true
	}
	if archive, ok := v.AsArchive(); ok {
		return archive.Source(), true
	}
	return source, false
}

// Line returns a value on one line, with [secret] in place of each secret.
func (p *Printer) Line(v codec.Value) string {
	if p.ShowSecrets {
		v = v.Reveal()
	}
	start, suffix := p.Shorten(v.String())
	return start + p.Paint(Faint, suffix)
}
