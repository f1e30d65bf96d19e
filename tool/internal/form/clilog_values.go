package form

import (
	"bytes"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/pvjson"
)

// A log of the CLI has each property value as base64 of a magic word and a protobuf Value. Its
// secrets are in the clear. The value is an argument of its record, or part of the message if
// pulumi logs decrypt has formatted that.
const (
	loggedValueMagic = "pulumiPv"
	// LoggedValueStart is the base64 that every such value starts with.
	LoggedValueStart = "cHVsdW1pUH"
)

var loggedValue = regexp.MustCompile(LoggedValueStart + `[A-Za-z0-9+/]+=*`)

// LoggedValues returns the values of a CLI's log that stand anywhere in a text.
func LoggedValues(text string) (values []codec.Value) {
	if !strings.Contains(text, LoggedValueStart) {
		return nil
	}
	for _, encoded := range loggedValue.FindAllString(text, -1) {
		if v, ok := decodeLogged(encoded); ok {
			values = append(values, v)
		}
	}
	return values
}

func decodeLogged(encoded string) (v codec.Value, ok bool) {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	wire, isValue := bytes.CutPrefix(decoded, []byte(loggedValueMagic))
	if err != nil || !isValue || bytes.Count(wire, []byte{0x0a}) > maxValues {
		return v, false
	}
	return DecodeProtobufValue(wire)
}

// DecodeProtobufValue reads the bytes of a Value, and keeps broken envelopes in place.
func DecodeProtobufValue(wire []byte) (v codec.Value, ok bool) {
	// The codec reads the bytes of a Struct, so the Value becomes the only entry of one.
	const entryValue, structFields = 2, 1
	for _, number := range []protowire.Number{entryValue, structFields} {
		wire = protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), wire)
	}
	v, err := codec.DecodeBytes[codec.Value](wire, codec.Lenient())
	return inspect.Reveal(v).Child(0).Value(), err == nil
}

// decodeLoggedValues replaces each base64 value in the record by the decoded value. A value inside
// the message moves to a new member, such as "value0", and the message gets "<value0>".
func (r *Record) decodeLoggedValues() {
	entry := inspect.Of(r.Value)
	if entry.Tag() != inspect.Map {
		return
	}
	members := map[string]inspect.Node{}
	decode := func(key, encoded string) bool {
		v, ok := decodeLogged(encoded)
		if ok {
			members[key], r.loggedKeys = inspect.Of(v), append(r.loggedKeys, key)
		}
		return ok
	}
	for i, member := range entry.Children() {
		if key := entry.Key(i); key == "msg" || !strings.HasPrefix(member.Text(), LoggedValueStart) || !decode(key, member.Text()) {
			members[key] = member
		}
	}
	if message := entry.Field("msg").Text(); message != "" {
		count := 0
		members["msg"] = inspect.Of(codec.String(loggedValue.ReplaceAllStringFunc(message, func(encoded string) string {
			key := "value" + strconv.Itoa(count)
			if count++; entry.Has(key) || !decode(key, encoded) {
				return encoded
			}
			return "<" + key + ">"
		})))
	}
	r.Value = inspect.NewMap(members).Value()
}

// HasLoggedValues reports whether the record's Value has decoded base64 values. A changed Value
// must then be written with [Record.Respell].
func (r *Record) HasLoggedValues() bool { return r.loggedKeys != nil }

// Respell returns the line of a CLI's log for a changed Value of the record.
func (r *Record) Respell(changed codec.Value) ([]byte, error) {
	entry := inspect.Reveal(changed)
	members, message := map[string]inspect.Node{}, entry.Field("msg").Text()
	for i, member := range entry.Children() {
		key := entry.Key(i)
		if !slices.Contains(r.loggedKeys, key) {
			members[key] = member
			continue
		}
		value, err := codec.EncodeValue(member.Value())
		if err != nil {
			return nil, err
		}
		wire, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(loggedValueMagic), value)
		if err != nil {
			return nil, errors.New("a logged value cannot be written again")
		}
		if encoded := base64.StdEncoding.EncodeToString(wire); strings.Contains(message, "<"+key+">") {
			message = strings.Replace(message, "<"+key+">", encoded, 1)
		} else {
			members[key] = inspect.Of(codec.String(encoded))
		}
	}
	members["msg"] = inspect.Of(codec.String(message))
	return pvjson.Encode(inspect.NewMap(members).Value(), pvjson.RPC, codec.RevealSecrets())
}
