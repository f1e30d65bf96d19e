// Package secrets has the keys of a run, and the one finder of secrets and their copies.
//
// A command opens its files through a [Finder], and gets its printer from it. So it cannot
// print before the secrets of those files have been learned.
package secrets

import (
	"errors"
	"sync"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
)

// Finder knows the secrets of all the files of one run.
type Finder struct {
	Keys Keyring
	// Known is complete once Printer has returned.
	Known Known

	sources     *source.Opener
	output      *render.Output
	diagnostics *render.Diagnostics
	files       []*File
}

// NewFinder returns a Finder that guards an output.
func NewFinder(sources *source.Opener, output *render.Output, diagnostics *render.Diagnostics) *Finder {
	return &Finder{Keys: Keyring{sources: sources}, sources: sources, output: output, diagnostics: diagnostics}
}

// Open opens a file, where "-" is standard input.
func (f *Finder) Open(name string) (*File, error) {
	formed, err := openForm(f.sources, name)
	if err != nil {
		return nil, err
	}
	file := &File{File: formed, finder: f}
	file.key = sync.OnceValues(file.findKey)
	f.files = append(f.files, file)
	f.output.AllowFor(formed.TextSize)
	return file, nil
}

func openForm(sources *source.Opener, name string) (*form.File, error) {
	file, err := sources.Open(name)
	if err != nil {
		return nil, err
	}
	return form.Open(file)
}

// Printer learns the secrets of every open file, and returns a printer that hides them. A
// file that was read to its end through [File.Opened] is not read again.
func (f *Finder) Printer() (*render.Printer, error) {
	if err := f.learnAll(); err != nil {
		return nil, err
	}
	return f.output.Printer(&f.Known), nil
}

// PrinterDespiteFaults is Printer for a command that has reported the files that cannot be
// read, and goes on without them. Each of those gives what it can.
func (f *Finder) PrinterDespiteFaults() *render.Printer {
	_ = f.learnAll()
	return f.output.Printer(&f.Known)
}

func (f *Finder) learnAll() (err error) {
	for _, file := range f.files {
		if !file.learned && !f.output.ShowSecrets {
			err = errors.Join(err, file.learn())
		}
	}
	return err
}

// Finish prints what the files' readings had to say, and all other diagnostics, masked.
func (f *Finder) Finish() {
	var notices []string
	for _, file := range f.files {
		notices = append(notices, file.Notices()...)
	}
	f.diagnostics.Flush(notices, func(message string) string { return f.PrinterDespiteFaults().Text(message) })
}
