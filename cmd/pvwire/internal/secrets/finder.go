// Package secrets has the keys of a run, and the one finder of secrets and their copies.
//
// A command opens its files through a [Finder], and gets its printer from it. So it cannot
// print before the secrets of those files have been learned.
package secrets

import (
	"cmp"
	"errors"
	"sync"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/source"
	"github.com/pvwire/pvwire/codec/state"
)

// Finder knows the secrets of all the files of one run.
type Finder struct {
	Keys Keyring
	// SecretsFrom names files whose secrets count too. The last lends its salt to files that have none.
	SecretsFrom []string
	// Known is complete once Printer has returned.
	Known Known

	sources     *source.Opener
	output      *render.Output
	diagnostics *render.Diagnostics
	files       []*File
	// recent has the secrets that were learned last.
	recent recentHashes
	// borrowed has the files of SecretsFrom.
	borrowed once[[]*File]
}

// NewFinder returns a Finder that guards an output.
func NewFinder(sources *source.Opener, output *render.Output, diagnostics *render.Diagnostics) *Finder {
	return &Finder{Keys: Keyring{sources: sources}, sources: sources, output: output, diagnostics: diagnostics}
}

// Open opens a file, where "-" is standard input.
func (f *Finder) Open(name string) (*File, error) {
	file, err := f.add(name)
	if err == nil {
		_, _ = f.borrowed.get(f.borrow)
	}
	return file, err
}

// borrow opens the files of SecretsFrom. One may be a pipe, so the keyring gets its
// secrets provider from here. One that cannot be read is only a warning, since scripts name
// a Pulumi.<stack>.yaml for every stack, also where it is absent and no salt is needed.
func (f *Finder) borrow() (files []*File, _ error) {
	for i, name := range f.SecretsFrom {
		f.Keys.SecretsFrom = name
		file, err := f.add(name)
		if err != nil {
			f.diagnostics.Warn("--secrets-from " + err.Error())
			continue
		}
		files = append(files, file)
		if provider, err := file.SecretsProvider(); i == len(f.SecretsFrom)-1 && err == nil && provider.Type != "" {
			_, _ = f.Keys.borrowed.get(func() (state.SecretsProvider, error) { return provider, nil })
		}
	}
	return files, nil
}

// Missed counts what could not be learned from the files of SecretsFrom.
type Missed struct{ Files, Secrets int }

// LearnBorrowed reads the files of SecretsFrom, and warns of what it misses.
func (f *Finder) LearnBorrowed() Missed {
	files, _ := f.borrowed.get(f.borrow)
	missed := Missed{Files: len(f.SecretsFrom) - len(files)}
	for _, file := range files {
		if err := file.learn(); err != nil {
			missed.Files++
			f.diagnostics.Warn("--secrets-from " + err.Error())
		} else if unopened := file.Unopened(); unopened.Count > 0 {
			missed.Secrets += unopened.Count
			f.diagnostics.Warn(unopened.About(file, "were not looked for"))
		}
	}
	return missed
}

func (f *Finder) add(name string) (*File, error) {
	formed, err := openForm(f.sources, name)
	if err != nil {
		return nil, err
	}
	file := &File{File: formed, finder: f, number: int32(len(f.files)), unsealOptions: formed.Options()}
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
	if f.output.ShowSecrets {
		return nil
	}
	return cmp.Or(err, f.revisit())
}

// Finish prints what the files' readings had to say, and all other diagnostics, masked.
func (f *Finder) Finish() {
	var notices []string
	for _, file := range f.files {
		notices = append(notices, file.Notices()...)
		// A command that prints no values cannot print a copy of a secret that it never saw.
		if f.Known.guardedValues && !file.saidUnopened && file.unopened.Count > 0 {
			f.diagnostics.Warn(file.Unopened().About(file, "are not masked"))
		}
	}
	if f.Known.texts.full || f.Known.bare.full {
		f.diagnostics.Warn("there are more secrets than the limit of 4 million, so all that could be a copy of one was masked")
	}
	f.diagnostics.Flush(notices, func(message string) string { return f.PrinterDespiteFaults().Text(message) })
}

// Files returns the open files, among them those of --secrets-from.
func (f *Finder) Files() []*File { return f.files }
