package secrets

import (
	"encoding/json"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// PrinterFor is [Finder.Printer] for printing only one part of a resource, which has been
// read from the file. It stays quick on a large encrypted state: there it learns from that
// resource alone, makes the key only if one of its secrets has the length of a string in
// the part, and says so.
func (f *File) PrinterFor(part, resource codec.Value) (*render.Printer, error) {
	switch {
	case f.finder.output.ShowSecrets:
	case part.IsSecret():
		// No text will be printed. A notice may quote a key, and then all is learned after all.
		f.learned = f.learned || len(f.Notices()) == 0 && f.IsLarge()
		f.saidUnopened = true
		return f.finder.output.Printer(&f.finder.Known), nil
	case f.Form.Is(form.NamesItsProvider) && f.IsLarge() && !f.ShowsSecrets():
		f.learnFromResource(part, resource)
		f.learned = true
	}
	return f.finder.Printer()
}

func (f *File) learnFromResource(part, resource codec.Value) {
	sizes := map[int]bool{}
	inspect.Of(part).Walk(codec.Path{}, func(n inspect.Node, _ func() codec.Path) bool {
		if text := n.Data().Text(); lint.IsCopyable(text) {
			quoted, _ := json.Marshal(text) // A string always marshals.
			sizes[len(quoted)] = true
		}
		return true
	})
	f.finder.diagnostics.Warn("in a file this large, get masks only exact copies of the same resource's secrets; show masks all")
	r := &form.Record{Value: resource}
	f.eachSecret(r, &Unopened{}, false, func(n inspect.Node, _ func() codec.Path) {
		if size, ok := passphrase.PlaintextSize(n.Ciphertext()); ok && sizes[size] {
			opened, _ := f.Unseal(n.Value()) // As in learn, plain values need no key.
			n = inspect.Reveal(opened)
		}
		f.learner(0).value(n, true, 0)
	})
	f.learnPlaces(r)
}
