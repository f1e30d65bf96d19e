package bridge

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// fromStateForm reads Go data whose JSON is in the state form.
func fromStateForm[T any](data T) (any, error) {
	text, err := json.Marshal(data)
	if err != nil {
		// The error is left out, since it may quote the data.
		return nil, &codec.Error{Err: codec.ErrMalformed, Detail: "data in the state form must be what JSON can hold"}
	}
	return pvjson.Decode(text, pvjson.State)
}

// toStateForm writes an open secret as Pulumi's exports that show secrets do: marked, in plaintext.
func toStateForm[T any](v codec.Value) (data T, err error) {
	text, err := pvjson.Encode(v, pvjson.State, codec.RevealSecrets())
	if err != nil {
		return data, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	// An envelope where a struct is needed would otherwise leave that struct empty.
	decoder.DisallowUnknownFields()
	if decoder.Decode(&data) != nil {
		return data, &codec.Error{Err: codec.ErrType, Detail: "the value has another shape than Pulumi's struct, or is secret outside its property values"}
	}
	return data, nil
}

func stateStruct[T any]() codec.Option { return codec.Adapt(fromStateForm[T], toStateForm[T]) }

var stateSecrets = codec.Adapt(
	func(s apitype.SecretV1) (any, error) {
		s.Sig = sig.Secret
		return fromStateForm(s)
	},
	func(v codec.Value) (apitype.SecretV1, error) { return toStateForm[apitype.SecretV1](v.WithSecret()) },
)

// looseStateData adapts the inputs and outputs of apitype's structs, once they are taken
// out of those. What is neither an envelope nor the sentinel is encoded as usual.
var looseStateData = join(
	codec.Adapt(func(m map[string]any) (any, error) {
		if _, isEnvelope := m[sig.Key]; isEnvelope {
			return fromStateForm(m)
		}
		var changed map[string]any
		for key, value := range m {
			if isSentinel(value) {
				if changed == nil {
					changed = maps.Clone(m)
				}
				changed[key] = codec.Unknown()
			}
		}
		if changed == nil {
			return m, nil
		}
		return changed, nil
	}, nil),
	codec.Adapt(func(items []any) (any, error) {
		if !slices.ContainsFunc(items, isSentinel) {
			return items, nil
		}
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = orUnknown(item)
		}
		return items, nil
	}, nil),
)

func isSentinel(x any) bool {
	text, _ := x.(string)
	return text == sig.Unknown
}

func orUnknown(x any) any {
	if isSentinel(x) {
		return codec.Unknown()
	}
	return x
}

// automationOutputs adapts a stack's outputs as the Automation API has them: the JSON of
// the state form with its secrets taken out, and one flag for all of an output.
var automationOutputs = codec.Adapt(
	func(o auto.OutputValue) (any, error) {
		if o.Secret {
			return secret.New(orUnknown(o.Value)), nil
		}
		return orUnknown(o.Value), nil
	},
	func(v codec.Value) (auto.OutputValue, error) {
		// The secrets stay on for a first pass, so that the path of an error stops at them.
		if _, err := toStateForm[any](v); err != nil {
			return auto.OutputValue{}, err
		}
		if v.Reveal().ContainsSecret() {
			return auto.OutputValue{}, &codec.Error{Err: codec.ErrSealed, Detail: "a secret is still encrypted; open it with pvjson.Unseal"}
		}
		data, err := toStateForm[any](v.Reveal())
		return auto.OutputValue{Value: data, Secret: v.ContainsSecret()}, err
	},
)
