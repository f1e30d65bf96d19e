package codec

import (
	"encoding"
	"errors"
	"reflect"
	"strconv"
)

// isTextKey reports whether a map's keys go through their text marshalers.
func isTextKey(t reflect.Type) bool {
	return t != stringType && pointerImplements[encoding.TextMarshaler](t) && pointerImplements[encoding.TextUnmarshaler](t)
}

var stringType = reflect.TypeFor[string]()

func isKeyType(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return isTextKey(t) || t.Kind() == reflect.String || zero.CanInt() || zero.CanUint()
}

func formatKey(key reflect.Value) (string, error) {
	switch {
	case isTextKey(key.Type()):
		text, err := as[encoding.TextMarshaler](key).MarshalText()
		return string(text), err
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), nil
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), nil
	}
	return key.String(), nil
}

var errNotAnInteger = errors.New("not an integer")

func parseKey(text string, key reflect.Value) error {
	switch {
	case isTextKey(key.Type()):
		key.SetZero()
		return as[encoding.TextUnmarshaler](key).UnmarshalText([]byte(text))
	case key.Kind() == reflect.String:
		key.SetString(text)
	case !parseInteger(text, key):
		return errNotAnInteger
	}
	return nil
}
