package secrets

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// shortestEnvelope is the length of a signature with its key.
const shortestEnvelope = len(sig.Key) + len(sig.Secret)

// decodeText returns the value of JSON text, revealed, and null for any other text.
func decodeText(text string) inspect.Node {
	if form.CheckSize([]byte(text)) != nil {
		return inspect.Node{}
	}
	v, _ := pvjson.Decode([]byte(text), pvjson.Either, codec.Lenient(), pvjson.OnLoss(func(*codec.Error) {}))
	return inspect.Reveal(v)
}

// Embedded returns the values with envelopes that a string holds, revealed: as JSON, also
// amid other text, or as base64 of JSON, of a protobuf message or of a value in the CLI's log.
func Embedded(text string) (values []inspect.Node) {
	if len(text) < shortestEnvelope {
		return nil
	}
	for _, logged := range form.LoggedValues(text) {
		values = append(values, inspect.Reveal(logged))
	}
	switch {
	case copies.HoldsEnvelope(text):
		return append(values, inJSON(text)...)
	case values != nil || !copies.IsBase64(text[:32]):
		return values
	}
	decoded, _ := base64.StdEncoding.DecodeString(text) // What comes before a fault will do.
	return inMessage(decoded, 0, nil)
}

func inJSON(text string) (values []inspect.Node) {
	if whole := decodeText(text); whole.Tag() != inspect.Null {
		return []inspect.Node{whole}
	}
	// A failed attempt may read all the rest of the text, so the attempts are limited.
	const mostFailures = 8
	for failures := 0; failures < mostFailures; {
		key := strings.Index(text, sig.Key)
		if key < 0 {
			break
		}
		start := max(strings.LastIndexByte(text[:key], '{'), 0)
		value, err := jsontext.NewDecoder(strings.NewReader(text[start:])).ReadValue()
		if err != nil {
			failures++
		} else {
			values = append(values, decodeText(string(value)))
		}
		text = text[max(key+len(sig.Key), start+len(value)):]
	}
	return values
}

// inMessage finds the values with envelopes in a protobuf message of unknown type. It tries each
// field that has a signature as a Struct, as a message, and as JSON.
func inMessage(wire []byte, depth int, values []inspect.Node) []inspect.Node {
	const deepest = 6
	if depth > deepest || !bytes.Contains(wire, []byte(sig.Key)) {
		return values
	}
	// A Struct can be an envelope only as a Value.
	const structValue = 5
	if v, ok := form.DecodeProtobufValue(protowire.AppendBytes(protowire.AppendTag(nil, structValue, protowire.BytesType), wire)); ok && v.ContainsSecret() {
		return append(values, inspect.Reveal(v))
	}
	if bytes.Contains(wire, []byte(`"`+sig.Key)) && bytes.IndexByte([]byte(`{["`), wire[0]) >= 0 {
		if found := inJSON(string(wire)); len(found) > 0 {
			return append(values, found...)
		}
	}
	before := len(values)
	for rest := wire; len(rest) > 0; {
		_, kind, size := protowire.ConsumeField(rest)
		if size < 0 {
			break
		}
		if _, _, tagSize := protowire.ConsumeTag(rest); kind == protowire.BytesType {
			field, _ := protowire.ConsumeBytes(rest[tagSize:])
			values = inMessage(field, depth+1, values)
		}
		rest = rest[size:]
	}
	if len(values) == before {
		return append(values, inJSON(string(wire))...)
	}
	return values
}

// mayEmbed is false only if [Embedded] finds nothing in a text that is long enough.
func mayEmbed(text string) bool {
	return strings.Contains(text, sig.Key) || form.LoggedValues(text) != nil || copies.IsBase64(text[:32])
}
