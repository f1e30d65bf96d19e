package form

import (
	"io"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// eventLog is the engine's events, as --event-log and the Automation API write them.
var eventLog = Form{
	Name:     "an event log",
	Traits:   HasResources,
	Lacks:    SomeSides | SomeOptions | SecretContents,
	Spelling: pvjson.Either,
	detect: func(p *probe) bool {
		return p.hasEntry(func(entry inspect.Node) bool { return hasKeys(entry, "sequence", "timestamp") })
	},
	newReader: func(f *File, _ *probe) reader {
		f.IsList = true
		return eventReader{f}
	},
}

type eventReader struct{ file *File }

var (
	stepEvents = []string{"resourcePreEvent", "resOutputsEvent", "resOpFailedEvent"}

	eventPlaces = func() []place {
		places := []place{
			at("preludeEvent.config", Config), at("startDebuggingEvent.config", Other),
			at("policyRemediationEvent.before", OldInputs), at("policyRemediationEvent.after", Inputs),
			at("diagnosticEvent.message", Prose), at("stdoutEvent.message", Prose), at("policyEvent.message", Prose),
		}
		for _, event := range stepEvents {
			places = append(places, stepPlaces(event+".metadata.old", event+".metadata.new")...)
		}
		return places
	}()
)

// stepPlaces returns the places of a step. A step has the resource as it was before, and as it is
// after.
func stepPlaces(before, after string) []place {
	return []place{
		at(before+".inputs", OldInputs), at(before+".outputs", OldOutputs), at(before+".replacementTrigger", Trigger),
		side(after+".inputs", Inputs), side(after+".outputs", Outputs), at(after+".replacementTrigger", Trigger),
	}
}

func (e eventReader) split(text io.Reader, emit func(*Record) error) error {
	return e.file.splitLog(text, OfHeader, emit)
}

func (eventReader) describe(r *Record) {
	event := inspect.Of(r.Value)
	if !hasKeys(event, "sequence") {
		r.Owner = OfNobody
		r.addWhole(Other)
		return
	}
	for _, kind := range stepEvents {
		if event.Has(kind) {
			r.URN = urnAt(event, kind, "metadata", "urn")
			r.optionsAt(kind, "metadata", "new")
		}
	}
	if event.Has("policyRemediationEvent") {
		r.URN = urnAt(event, "policyRemediationEvent", "resourceUrn")
	}
	if r.URN != "" {
		r.Owner = OfResource
	} else if event.Has("preludeEvent") {
		r.Owner = OfConfig
	}
	r.addFields(eventPlaces)
}
