// Package redact copies a file without its secrets. In JSON it changes nothing else,
// not even the layout.
package redact

import (
	"google.golang.org/protobuf/encoding/protowire"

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

// File returns the redacted contents of a file, uncompressed. secrets is its opener's.
func File(f *input.File, secrets *mask.Set) ([]byte, Report, error) {
	for _, err := range f.OpenBags() {
		if err != nil {
			return nil, Report{}, err
		}
	}
	r := redactor{file: f, secrets: secrets}
	contents, err := f.Contents()
	if err != nil {
		return nil, Report{}, f.Explain(err)
	}
	rewrite := r.json
	if f.Form == input.Protobuf {
		rewrite = r.protobuf
	}
	redacted, err := rewrite(contents)
	r.fail(err)
	return redacted, r.Report, f.Explain(r.err)
}

func (r *redactor) protobuf(wire []byte) ([]byte, error) {
	properties, err := codec.EncodeBytes(codec.Value(r.value(tree.Node(r.file.Root))))
	urn, _ := input.SplitResponse(wire)
	if urn == "" {
		return properties, err
	}
	response := protowire.AppendString(protowire.AppendTag(nil, 1, protowire.BytesType), r.secrets.Text(urn))
	return protowire.AppendBytes(protowire.AppendTag(response, 2, protowire.BytesType), properties), err
}
