// Package redact copies a file without its secrets. In JSON it changes nothing else,
// not even the layout.
package redact

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/input"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/mask"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
)

// Report counts what was done.
type Report struct {
	// Secrets were blanked. Sealed of them could not be opened, so their shape is lost
	// and their copies could not be looked for.
	Secrets, Sealed int
	// Copies are the plain values that held a secret, or an envelope in a string.
	Copies int
}

type redactor struct {
	Report
	file    *input.File
	secrets *mask.Set
	err     error
}

func (r *redactor) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// File returns the redacted contents of a file, uncompressed. secrets is its session's.
func File(f *input.File, secrets *mask.Set) ([]byte, Report, error) {
	for _, err := range f.OpenBags() {
		if err != nil {
			return nil, Report{}, err
		}
	}
	r := redactor{file: f, secrets: secrets}
	var redacted []byte
	var err error
	if f.Form == input.Protobuf {
		redacted, err = codec.EncodeBytes(codec.Value(r.value(tree.Node(f.Root))))
	} else {
		redacted, err = r.json()
	}
	r.fail(err)
	return redacted, r.Report, f.Explain(r.err)
}
