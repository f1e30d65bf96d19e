// Package redact copies a file without its secrets, one record at a time. In JSON it
// changes nothing else, not even the layout.
package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
)

// Report counts what was done.
type Report struct {
	// Secrets were blanked. Sealed of them could not be opened, so their shape is lost
	// and their copies could not be looked for.
	Secrets, Sealed int
	// Copies are the plain values that held a secret, or an envelope in a string.
	Copies int
}

// redactor is the form.Editor that takes secrets out.
type redactor struct {
	Report
	file    *secrets.File
	known   *secrets.Known
	printer *render.Printer
	err     error
}

func (r *redactor) fail(err error) { r.err = cmp.Or(r.err, err) }

// File prints the redacted contents of a file, uncompressed and as UTF-8.
func File(finder *secrets.Finder, file *secrets.File) (Report, error) {
	// A wrong key or a damaged file is an error before anything is printed.
	for _, err := range file.Opened() {
		if err != nil {
			return Report{}, err
		}
	}
	printer, err := finder.Printer()
	if err != nil {
		return Report{}, err
	}
	r := &redactor{file: file, known: &finder.Known, printer: printer}
	if file.Form.Rewrite != nil {
		err = r.rewrite()
	} else {
		err = file.Read(r.copyJSON)
	}
	return r.Report, file.Explain(err)
}

// rewrite is for a form that writes its own records.
func (r *redactor) rewrite() error {
	for record, err := range r.file.Records(nil) {
		var text []byte
		if err == nil {
			text, err = r.file.Form.Rewrite(record, r)
		}
		switch err = cmp.Or(err, r.err); {
		case err != nil:
			return err
		case r.file.Form.Is(form.Binary):
			r.fail(r.printer.Binary(text))
		default:
			r.printer.Verbatim(text)
		}
	}
	return r.err
}

// Text returns a string with the copies of secrets masked, or a stand-in for key material.
func (r *redactor) Text(keys []string, text string) string {
	material := secrets.MaterialAt(keys, text)
	if material == secrets.SecureValue {
		r.Secrets++
		if _, opened := r.file.OpenSecure(text); !opened && text != material.StandIn() {
			r.Sealed++
		}
	}
	if material != secrets.NoMaterial {
		return material.StandIn()
	}
	masked := r.known.Text(text)
	if masked == text {
		return text
	}
	r.Copies++
	return strings.ToValidUTF8(masked, "?")
}

// Key returns the i-th key of a map with the copies of secrets masked.
func (r *redactor) Key(key string, i int) string {
	masked := r.known.Key(key, i)
	if masked == key || slices.Contains(structuralKeys, key) {
		return key
	}
	r.Copies++
	return masked
}

// structuralKeys stay, so that a file is readable even if one of its secrets is such a word.
var structuralKeys = []string{
	"checkpoint", "dependencies", "deployment", "external", "manifest", "metadata", "progress", "properties", "provider",
	"resourcePlans", "resources", "response", "secretOutputNames", "secrets_providers", "sequence", "timestamp",
}
