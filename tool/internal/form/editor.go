package form

import "github.com/pvwire/pvwire/codec"

// Editor says what becomes of the parts of a record in [Form.Rewrite].
type Editor interface {
	// Value is for a property value. keys are as for Text.
	Value(keys []string, v codec.Value) codec.Value
	// Text is for any other string. keys are those of the maps around it, outermost first.
	// A comment has none.
	Text(keys []string, text string) string
	// Key is for the i-th key of a map.
	Key(key string, i int) string
}
