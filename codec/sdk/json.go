package sdk

import (
	"bytes"
	"encoding/json"
	"math"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/internal/visit"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
)

// PlainJSON returns the data of a value as JSON with no envelope, for a cloud's API. Use
// it in place of json.Marshal, which writes a mask for a secret. Go values follow the rules
// of codec.ValueOf, so a pulumi tag wins over a json tag, and an integer that a double would
// round needs the tag option string. As in encoding/json, omitempty leaves out an empty
// field, and a json.RawMessage is JSON.
//
// A secret is an error unless codec.RevealSecrets is given, and an unknown unless
// [DropUnknowns] is. A reference becomes its ID, or a component's URN, and dependencies
// are left out. An asset, an archive, NaN, an infinity and text that is not UTF-8 are errors.
func PlainJSON(x any, opts ...codec.Option) ([]byte, error) {
	v, err := codec.ValueOf(x, append([]codec.Option{rawJSON, omitEmpty}, opts...)...)
	if err == nil {
		err = v.Err()
	}
	if err != nil {
		return nil, err
	}
	s := settings.Of(opts)
	v, err = visit.Rewrite(v, func(c *visit.Cursor, n tree.Node) (tree.Node, error) { return plainPart(c, n, s) })
	if err != nil {
		return nil, err
	}
	return v.Reveal().MarshalJSON()
}

func omitEmpty(s *settings.Settings) { s.Absent = settings.OmitEmpty }

var rawJSON = codec.Adapt(func(text json.RawMessage) (data any, err error) {
	// The decoder's own error would quote the text.
	if !json.Valid(text) {
		return nil, &codec.Error{Err: codec.ErrMalformed, Detail: "the json.RawMessage is not JSON"}
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&data)
	return data, err
}, nil)

// plainPart leaves the marks on, so that the paths of errors stop at a secret's edge.
func plainPart(c *visit.Cursor, n tree.Node, s *settings.Settings) (tree.Node, error) {
	data := n.Data()
	if data.Tag() == tree.Ref {
		data = idOrURN(data)
	}
	text, _ := data.Text()
	switch tag := data.Tag(); {
	case tag == tree.Sealed:
		return n, c.Error(codec.ErrSealed, "the secret is still encrypted")
	case (n.IsSecret() || c.InSecret()) && !s.RevealSecrets:
		return n, c.Error(codec.ErrSecret, "plain JSON would show the secret; the option RevealSecrets allows that")
	case tag == tree.Unknown && s.DropUnknowns:
		return n, codec.Omit
	case tag == tree.Unknown:
		return n, c.Error(codec.ErrUnknown, "plain JSON cannot say that a value is unknown; call no API in a preview, or use the option DropUnknowns")
	case tag == tree.Asset || tag == tree.Archive:
		return n, c.Error(codec.ErrType, "plain JSON cannot hold an asset or archive; read its contents with package assetio")
	case tag == tree.Number && (math.IsNaN(data.Float()) || math.IsInf(data.Float(), 0)):
		return n, c.Error(codec.ErrNumber, "plain JSON cannot hold NaN or an infinity")
	case !tree.ValidUTF8(text):
		return n, c.Error(codec.ErrMalformed, "plain JSON cannot hold text that is not UTF-8; encode it, as base64 for example")
	}
	return tree.WithData(n, data), nil
}
