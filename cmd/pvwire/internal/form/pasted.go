package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/pvjson"
)

// pasted is any other JSON: a stack's printed outputs, a property bag, one value, or
// several values one after another, which count as a list.
var pasted = Form{
	Name:     "plain JSON",
	Traits:   PrintsMasks | PrintsBytes | SpellsRPC | Guessed,
	Spelling: pvjson.Either,
	detect:   func(*probe) bool { return true },
	newReader: func(f *File, p *probe) reader {
		f.IsList = p.hasManyValues()
		return pastedReader{f}
	},
}

type pastedReader struct{ file *File }

func (p pastedReader) split(text io.Reader, emit func(*Record) error) error {
	if !p.file.IsList {
		return splitDocument(text, OfNobody, emit)
	}
	_, err := splitValues(pvjson.NewScanner(text), OfNobody, emit)
	return err
}

func (pastedReader) describe(r *Record) { r.addWhole(Other) }
