package codec

// Marshaler is a type that chooses its own property value.
type Marshaler interface {
	// MarshalProperty returns the Go value, or the [Value], to encode in the
	// receiver's place.
	MarshalProperty() (any, error)
}

// Unmarshaler is a type that reads itself from a property value.
type Unmarshaler interface {
	// UnmarshalProperty gets the value with its marks, and may get an unknown
	// or a null. Inside an [Output], a secret.Value or a field tagged secret,
	// what those hold has been taken off. The receiver starts as its zero value.
	UnmarshalProperty(Value) error
}
