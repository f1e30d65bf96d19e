package fuzz

import (
	"encoding/base64"
	"maps"
	"slices"

	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/sig"
)

const maxLevels = 4

// Struct generates well-formed property bags, in every spelling that the protocol
// allows: stacked envelopes, typed sentinels, extra fields, NaN and -0.
func Struct() *rapid.Generator[*structpb.Struct] {
	return rapid.Custom(func(t *rapid.T) *structpb.Struct { return wireMaker{T: t}.bag(maxLevels) })
}

// NearMissStruct generates property bags in which many envelopes are slightly
// wrong: a field is missing or has another kind, or the signature is another one.
func NearMissStruct() *rapid.Generator[*structpb.Struct] {
	return rapid.Custom(func(t *rapid.T) *structpb.Struct { return wireMaker{t, true}.bag(maxLevels) })
}

// Value generates values of every kind that the RPC form has, with and without marks.
func Value() *rapid.Generator[codec.Value] {
	return rapid.Custom(func(t *rapid.T) codec.Value {
		v, err := codec.DecodeValue[codec.Value](wireMaker{T: t}.value(maxLevels))
		must(t, err)
		return v
	})
}

// SealedValue generates values as an encrypted state file holds them. Each
// ciphertext is the base64 of its plaintext.
func SealedValue() *rapid.Generator[codec.Value] {
	return rapid.Custom(func(t *rapid.T) codec.Value {
		v, err := pvjson.Seal(Value().Draw(t, "open"), base64Key{}, codec.DropDependencies())
		must(t, err)
		return v
	})
}

type base64Key struct{}

func (base64Key) Encrypt(plaintext []byte) (string, error) {
	return base64.StdEncoding.EncodeToString(plaintext), nil
}

func (base64Key) Decrypt(ciphertext string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(ciphertext)
}

// wireMaker builds messages by hand, so that they owe nothing to the decoder.
type wireMaker struct {
	*rapid.T
	nearMisses bool
}

type fields = map[string]*structpb.Value

var text = structpb.NewStringValue

func (w wireMaker) bag(levels int) *structpb.Struct {
	s, size := &structpb.Struct{Fields: fields{}}, choose(w.T, 5)
	if oneIn(w.T, 24) {
		size, levels = 60, 1
	}
	for range size {
		s.Fields[keys.Draw(w.T, "key")] = w.value(levels - 1)
	}
	return s
}

func (w wireMaker) value(levels int) *structpb.Value {
	if levels <= 0 || choose(w.T, 3) == 0 {
		return w.leaf()
	}
	switch choose(w.T, 4) {
	case 0:
		list := &structpb.ListValue{}
		for range choose(w.T, 4) {
			list.Values = append(list.Values, w.value(levels-1))
		}
		return structpb.NewListValue(list)
	case 1:
		return structpb.NewStructValue(w.bag(levels))
	case 2:
		return w.envelope(sig.Secret, fields{"value": w.value(levels - 1)})
	}
	return w.output(levels)
}

func (w wireMaker) output(levels int) *structpb.Value {
	f := fields{}
	if !oneIn(w.T, 4) {
		f["value"] = w.value(levels - 1)
	}
	if oneIn(w.T, 2) {
		f["secret"] = structpb.NewBoolValue(oneIn(w.T, 2))
	}
	if !oneIn(w.T, 3) {
		list := &structpb.ListValue{}
		for range choose(w.T, 4) {
			list.Values = append(list.Values, text("urn:pulumi:s::p::a:b:C::"+rapid.SampledFrom([]string{"x", "y", "z"}).Draw(w.T, "dependency")))
		}
		f["dependencies"] = structpb.NewListValue(list)
	}
	return w.envelope(sig.Output, f)
}

func (w wireMaker) leaf() *structpb.Value {
	switch choose(w.T, 12) {
	case 0:
		return structpb.NewNullValue()
	case 1:
		return structpb.NewBoolValue(oneIn(w.T, 2))
	case 2, 3:
		return structpb.NewNumberValue(numbers.Draw(w.T, "number"))
	case 4, 5, 6:
		return text(plainTexts.Draw(w.T, "string"))
	case 7:
		return text(sentinels[max(choose(w.T, 10)-3, 0)])
	case 8:
		return w.envelope(sig.ByteString, fields{"value": text(base64.StdEncoding.EncodeToString([]byte(texts.Draw(w.T, "bytes"))))})
	case 9:
		return w.reference()
	}
	return w.member(2)
}

// maybe gives a field the chance of one in two to be there.
func (w wireMaker) maybe(f fields, key string, values *rapid.Generator[string]) {
	if oneIn(w.T, 2) {
		f[key] = text(values.Draw(w.T, key))
	}
}

func (w wireMaker) reference() *structpb.Value {
	urn := urns.Draw(w.T, "urn")
	f := fields{"urn": text(string(urn))}
	w.maybe(f, "id", rapid.SampledFrom([]string{"i-1", "", sig.Unknown}))
	w.maybe(f, "packageVersion", rapid.SampledFrom([]string{"", "1.2.3"}))
	w.maybe(f, "name", rapid.Just(urn.Name()))
	w.maybe(f, "type", rapid.Just(string(urn.Type())))
	return w.envelope(sig.Reference, f)
}

func (w wireMaker) member(levels int) *structpb.Value {
	f := fields{}
	w.maybe(f, "hash", hashes)
	if oneIn(w.T, 2) {
		w.maybe(f, "path", rapid.SampledFrom([]string{"nowhere", ""}))
		w.maybe(f, "uri", rapid.SampledFrom([]string{"file:///nowhere.zip", ""}))
	}
	if levels == 0 || !oneIn(w.T, 2) {
		w.maybe(f, "text", plainTexts)
		return w.envelope(sig.Asset, f)
	}
	if !oneIn(w.T, 3) {
		members := fields{}
		for range choose(w.T, 3) {
			members[keys.Draw(w.T, "member")] = w.member(levels - 1)
		}
		f["assets"] = structpb.NewStructValue(&structpb.Struct{Fields: members})
	}
	return w.envelope(sig.Archive, f)
}

func (w wireMaker) envelope(signature string, f fields) *structpb.Value {
	f[sig.Key] = text(signature)
	if oneIn(w.T, 8) {
		f["__extra"] = structpb.NewBoolValue(true)
	}
	if w.nearMisses && oneIn(w.T, 3) {
		key := rapid.SampledFrom(slices.Sorted(maps.Keys(f))).Draw(w.T, "spoiled")
		switch choose(w.T, 4) {
		case 0:
			delete(f, key)
		case 1:
			f[key] = w.value(1)
		case 2:
			f["__extra"] = w.value(2)
		default:
			f[sig.Key] = text(rapid.SampledFrom(append([]string{"", signature[1:]}, signatures...)).Draw(w.T, "signature"))
		}
	}
	return structpb.NewStructValue(&structpb.Struct{Fields: f})
}
