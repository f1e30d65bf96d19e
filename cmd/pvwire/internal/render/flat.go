package render

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// flatLine is one line of the tree, for scripts.
type flatLine struct {
	Resource     string            `json:"resource,omitempty"`
	Path         string            `json:"path"`
	Kind         string            `json:"kind"`
	Secret       bool              `json:"secret"`
	Envelopes    []string          `json:"envelopes,omitempty"`
	Dependencies []resourceref.URN `json:"dependencies,omitempty"`
	Shape        string            `json:"shape,omitempty"`
	Value        *codec.Value      `json:"value,omitempty"`
}

// Flat adds to a list one item for each line that [Printer.Tree] would print of a value
// that stands at a path.
func (p *Printer) Flat(list *JSONList, at codec.Path, v codec.Value) { p.FlatOf(list, "", at, v) }

// FlatOf is Flat with the masked name of a resource in each item.
func (p *Printer) FlatOf(list *JSONList, resource string, at codec.Path, v codec.Value) {
	p.flat(list, resource, []byte(at.String()), inspect.Reveal(v))
}

// flat builds each path on its parent's, in one buffer, so that a long path is not
// spelled anew for every part below it.
func (p *Printer) flat(list *JSONList, resource string, path []byte, n inspect.Node) bool {
	v, data := n.Value(), n.Data()
	line := flatLine{Resource: resource, Path: string(path), Kind: v.Kind().String(), Secret: v.IsSecret(), Dependencies: v.Dependencies()}
	for _, signature := range v.Envelopes() {
		line.Envelopes = append(line.Envelopes, sig.Name(signature))
	}
	switch {
	case v.IsSecret() && !p.ShowSecrets:
		line.Shape = n.Shape()
		return list.Add(line)
	case !data.Tag().IsPlainContainer():
		line.Value = new(data.Value())
	}
	if !list.Add(line) {
		return false
	}
	parent := len(path)
	for i, child := range data.Children() {
		step := data.ChildPath(codec.Path{}, i).String()
		if path = path[:parent]; parent > 0 && step[0] != '[' {
			path = append(path, '.')
		}
		if path = append(path, step...); !p.flat(list, resource, path, child) {
			return false
		}
	}
	return true
}
