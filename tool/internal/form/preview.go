package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// preview is what pulumi preview --json prints.
var preview = Form{
	Name:     "a preview",
	Traits:   HasResources | PrintsMasks,
	Lacks:    DefaultProviders | UnchangedResources | SomeSides | SecretContents,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		top := p.document()
		steps := top.Field("steps")
		return hasKeys(top, "changeSummary", "duration") && canSplit(steps) ||
			top.Tag() == inspect.Map && steps.Tag() == inspect.List && hasKeys(steps.Child(0), "op", "urn")
	},
	newReader: func(*File, *probe) reader { return previewReader{} },
}

type previewReader struct{}

var (
	previewPlaces    = stepPlaces("oldState", "newState")
	diagnosticPlaces = []place{at("*.message", Prose)}
)

func (previewReader) split(text io.Reader, emit func(*Record) error) error {
	return splitMembers(text, "steps", emit)
}

func (previewReader) describe(r *Record) {
	switch r.Owner {
	case OfConfig:
		r.addWhole(Config)
	case OfResource:
		r.URN = urnAt(inspect.Of(r.Value), "urn")
		r.addFields(previewPlaces)
		r.optionsAt("newState")
	default:
		r.addFields(diagnosticPlaces)
	}
}
