package refs

import (
	"github.com/pvwire/pvwire/cmd/pvwire/internal/render"
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

// receipt is what one language's program gets for one output in an update.
type receipt struct {
	Status status `json:"status"`
	Secret bool   `json:"secret"`
	Shape  string `json:"shape,omitempty"`
	// Preview is set where a preview differs, which is by the output being unknown.
	Preview *receipt `json:"preview,omitempty"`

	kind   string
	panics bool
}

type status string

const (
	arrives        status = "ok"
	rawEnvelope    status = "raw-envelope"
	arrivesElided  status = "elided"
	arrivesNil     status = "nil"
	arrivesUnknown status = "unknown"
	staysSealed    status = "sealed"
	fails          status = "fails"
)

// predictor is for a payload on which the language does not fail.
func predictor(language stackref.Language, payload codec.Value, elidedNames map[string]bool) func(name string) *receipt {
	inUpdate, inPreview := language.Receive(payload), language.Preview(payload)
	return func(name string) *receipt {
		r := newReceipt(inUpdate(name), elidedNames[name])
		if previewed := inPreview(name); previewed.Data.Tag() == inspect.Unknown {
			r.Preview = &receipt{Status: arrivesUnknown, Secret: previewed.Secret}
		}
		return r
	}
}

func newReceipt(got stackref.Receipt, wasElided bool) *receipt {
	r := &receipt{Status: arrives, Secret: got.Secret, Shape: render.RawShape(got.Data), kind: got.Data.Value().Kind().String()}
	switch {
	case got.Data.HoldsOpenSecret():
		r.Status = rawEnvelope
	case got.Lost != "":
		r.Status = arrivesNil
	case wasElided:
		r.Status = arrivesElided
	case got.Data.HoldsSealed():
		r.Status = staysSealed
	}
	return r
}
