package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// importFile is what pulumi import --file reads, and pulumi preview --import-file writes.
// Its resources have no URNs yet, so the file counts as one value. Like a plan, it may have
// ciphertext, and has no salt.
var importFile = Form{
	Name:     "an import file",
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.document()
		resources := top.Field("resources")
		return hasOnlyKeys(top, "nameTable", "resources", "providerInputs") && resources.Tag() == inspect.List && hasKeys(resources.Child(0), "type", "name")
	},
	newReader: func(*File, *probe) reader { return importReader{} },
}

type importReader struct{}

var (
	importPlaces        = []place{at("id", ID), at("inputs", Inputs), at("outputs", Outputs)}
	providerInputPlaces = []place{at("*", Inputs)}
)

func (importReader) split(text io.Reader, emit func(*Record) error) error {
	return splitMembers(text, "resources", emit)
}

func (importReader) describe(r *Record) {
	switch {
	case r.Owner == OfResource:
		r.addFields(importPlaces)
		r.optionsAt()
	case r.Path.Steps()[0].Key == "providerInputs":
		r.addFields(providerInputPlaces)
		r.configuresProviders = true
	}
}
