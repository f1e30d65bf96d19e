package codec

// UnmarshalJSON refuses everything but null, which encoding/json ignores. Plain JSON
// cannot say what is secret or unknown, so [Value.MarshalJSON] does not read back.
func (*Value) UnmarshalJSON(text []byte) error {
	return refuseJSON(text, "a codec.Value; use pvjson.Decode")
}

// UnmarshalJSON refuses everything but null, as [Value.UnmarshalJSON] does.
func (*Output[T]) UnmarshalJSON(text []byte) error {
	return refuseJSON(text, "a codec.Output; use pvjson.Decode and then Into, or codec.KnownOutput")
}

func refuseJSON(text []byte, typeAndCure string) error {
	if string(text) == "null" {
		return nil
	}
	return &Error{Err: ErrUnsupported, Detail: "encoding/json cannot fill " + typeAndCure}
}
