package refs

import (
	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/stackref"
)

// Receipt is what one language's program gets for one output in an update.
type Receipt struct {
	// Status is "ok", "raw-envelope", "elided", "nil" if all or a part is lost, "unknown", "sealed",
	// or "fails" if the program cannot read the reference at all.
	Status string `json:"status"`
	Secret bool   `json:"secret"`
	// Shape describes the value with no data, and Kind is its outermost kind.
	Shape string     `json:"shape,omitempty"`
	Kind  codec.Kind `json:"-"`
	// Preview is set if the output is unknown in a preview.
	Preview *Receipt `json:"preview,omitempty"`
}

const (
	arrives        = "ok"
	rawEnvelope    = "raw-envelope"
	arrivesElided  = "elided"
	arrivesNil     = "nil"
	arrivesUnknown = "unknown"
	staysSealed    = "sealed"
	fails          = "fails"
)

// predictor returns a function that gives the Receipt for each output of a payload. Its isUnknown
// says that part of the output is only a stand-in, so that its shape is not known.
func predictor(language stackref.Language, payload codec.Value) func(name string, wasElided, isUnknown bool) *Receipt {
	if _, obstacle := language.Fails(payload); obstacle != "" {
		return func(string, bool, bool) *Receipt { return &Receipt{Status: fails} }
	}
	inUpdate, inPreview := language.Receive(payload), language.Preview(payload)
	return func(name string, wasElided, isUnknown bool) *Receipt {
		r := newReceipt(inUpdate(name), wasElided)
		if isUnknown && r.Status == arrives {
			r = &Receipt{Status: arrivesUnknown, Secret: r.Secret, Kind: codec.KindUnknown}
		}
		if previewed := inPreview(name); previewed.Data.Tag() == inspect.Unknown {
			r.Preview = &Receipt{Status: arrivesUnknown, Secret: previewed.Secret}
		}
		return r
	}
}

func newReceipt(got stackref.Receipt, wasElided bool) *Receipt {
	r := &Receipt{Status: arrives, Secret: got.Secret, Shape: got.Data.RawShape(), Kind: got.Data.Value().Kind()}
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
