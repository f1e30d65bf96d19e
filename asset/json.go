package asset

import "errors"

var errJSON = errors.New("encoding/json cannot fill an asset or archive; use pvjson.Decode and then Into")

// UnmarshalJSON refuses everything but null, which encoding/json ignores. Without it, an
// object would be discarded and leave an empty asset.
func (*Asset) UnmarshalJSON(text []byte) error { return refuseJSON(text) }

// UnmarshalJSON refuses everything but null, as [Asset.UnmarshalJSON] does.
func (*Archive) UnmarshalJSON(text []byte) error { return refuseJSON(text) }

func refuseJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return errJSON
}
