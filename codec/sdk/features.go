package sdk

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Feature is one thing that a peer may accept. Up to 61 its number is that of the
// engine's ResourceMonitorFeature enum, so any member of that enum converts.
type Feature int32

// The features that concern values.
const (
	Secrets              Feature = 0
	References           Feature = 1
	OutputValues         Feature = 2
	ByteStrings          Feature = 13
	InvokeOutputValues   Feature = 17
	CallOutputValues     Feature = 18
	RegisterOutputValues Feature = 19
	// CheckOutputValues comes from a provider's handshake only.
	CheckOutputValues Feature = 62
	// Unknowns is not negotiated, and every From function includes it. Take it
	// out where no unknown may go, as in the result of a Create outside a preview.
	Unknowns Feature = 63
)

// Features is what a peer accepts. The zero value accepts plain data only. A provider or an engine
// learns it with [FromMessages], and a program with [FromDeploymentInfo], or from an old engine with
// [FromSupportsFeature]. Code with no peer uses [AllFeatures].
//
// Some calls accept less than the peer does. Without(Unknowns) makes sure that a Create outside a
// preview returns no unknown. An SDK uses Without(OutputValues) for an ordinary registration, and
// OutputValuesIf(InvokeOutputValues) for an invoke.
type Features struct{ bits uint64 }

func (f Feature) bit() uint64 {
	if f < 0 {
		return 0
	}
	return 1 << f
}

// Has reports whether the peer accepts a feature.
func (f Features) Has(feature Feature) bool { return f.bits&feature.bit() != 0 }

// With returns the set with more features.
func (f Features) With(features ...Feature) Features {
	for _, feature := range features {
		f.bits |= feature.bit()
	}
	return f
}

// Without returns the set with fewer features.
func (f Features) Without(features ...Feature) Features {
	return Features{f.bits &^ Features{}.With(features...).bits}
}

// OutputValuesIf returns the set for one kind of call: it has [OutputValues]
// exactly if the peer has that call's feature, such as [InvokeOutputValues].
func (f Features) OutputValuesIf(feature Feature) Features {
	if f.Has(feature) {
		return f.With(OutputValues)
	}
	return f.Without(OutputValues)
}

// String lists the features: by name those that concern values, and the others by number.
func (f Features) String() string {
	var all []string
	for feature := range Unknowns + 1 {
		if f.Has(feature) {
			all = append(all, cmp.Or(featureNames[feature], strconv.Itoa(int(feature))))
		}
	}
	return fmt.Sprint(all)
}

var featureNames = map[Feature]string{
	Secrets: "Secrets", References: "References", OutputValues: "OutputValues", ByteStrings: "ByteStrings",
	InvokeOutputValues: "InvokeOutputValues", CallOutputValues: "CallOutputValues", RegisterOutputValues: "RegisterOutputValues",
	CheckOutputValues: "CheckOutputValues", Unknowns: "Unknowns",
}

// AllFeatures returns the set of a peer that accepts everything, so that nothing is
// downgraded. It is for results that stay in your own program, and for tests.
func AllFeatures() Features { return Features{math.MaxUint64} }

// FromDeploymentInfo reads the supportedFeatures of a GetDeploymentInfo response.
func FromDeploymentInfo[Enum ~int32](supported []Enum) Features {
	f := Features{}.With(Unknowns)
	for _, feature := range supported {
		if Feature(feature) < CheckOutputValues {
			f = f.With(Feature(feature))
		}
	}
	return f
}

// featureIDs holds the ids of SupportsFeature, by the number of their feature.
var featureIDs = [...]string{
	"secrets", "resourceReferences", "outputValues", "aliasSpecs", "replacementTrigger", "deletedWith", "replaceWith",
	"transforms", "invokeTransforms", "parameterization", "resourceHooks", "errorHooks", "sendsOptionsToHooks",
	RegisterOutputValues: "registerResourceOutputValues",
}

// FromSupportsFeature asks an engine that lacks GetDeploymentInfo about each
// feature that has an id. supports makes one SupportsFeature call.
func FromSupportsFeature(supports func(id string) (bool, error)) (Features, error) {
	f := Features{}.With(Unknowns)
	for feature, id := range featureIDs {
		if id == "" {
			continue
		}
		supported, err := supports(id)
		if err != nil {
			return Features{}, fmt.Errorf("asking about the feature %s: %w", id, err)
		}
		if supported {
			f = f.With(Feature(feature))
		}
	}
	return f, nil
}

// acceptFields names the fields in which a message says what its sender accepts.
// The protocol spells some in two ways.
var acceptFields = map[string]Feature{
	"acceptSecrets": Secrets, "acceptResources": References, "acceptsByteString": ByteStrings,
	"acceptOutputs": OutputValues, "acceptOutputValues": OutputValues, "acceptsOutputValues": OutputValues,
	"acceptsOutputsInInvoke": InvokeOutputValues, "acceptsOutputsInCall": CallOutputValues,
	"acceptsOutputsInCheck": CheckOutputValues,
}

// impliedFeatures holds what the sender of a message accepts without saying so. These
// messages are younger than the features, and have no field for them.
var impliedFeatures = map[protoreflect.FullName][]Feature{
	"pulumirpc.ProviderHandshakeRequest": {Secrets, References},
	"pulumirpc.ConstructRequest":         {Secrets, References},
	"pulumirpc.CallRequest":              {Secrets, References},
	"pulumirpc.ResourceCallRequest":      {Secrets, References},
	"pulumirpc.ResourceInvokeRequest":    {Secrets},
	"pulumirpc.Callback":                 {Secrets, References, OutputValues},
	"pulumirpc.TransformRequest":         {Secrets, References, OutputValues},
	"pulumirpc.TransformInvokeRequest":   {Secrets, References, OutputValues},
}

// FromMessages returns all that the sender of these messages accepts, whether a field
// says so or the kind of message implies it. An engine passes a provider's handshake
// response, or if there was none its Configure response. A provider passes the handshake
// and Configure requests, and for a Construct or Call that request too. Other requests
// that say what their own reply may hold also work. Nil messages are skipped.
func FromMessages(messages ...proto.Message) Features {
	f := Features{}.With(Unknowns)
	for _, message := range messages {
		if message == nil || !message.ProtoReflect().IsValid() {
			continue
		}
		m := message.ProtoReflect()
		f = f.With(impliedFeatures[m.Descriptor().FullName()]...)
		for name, feature := range acceptFields {
			if field := m.Descriptor().Fields().ByJSONName(name); field != nil && m.Get(field).Interface() == true {
				f = f.With(feature)
			}
		}
	}
	return f
}
