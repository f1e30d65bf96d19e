package form

import "github.com/pvwire/pvwire/codec"

// Editor returns the replacement for each part of a record in [Form.Rewrite].
type Editor interface {
	// Value replaces a property value. keys are as for Text.
	Value(keys []string, v codec.Value) codec.Value
	// Text replaces any other string. keys are those of the maps around it, outermost first. A
	// comment has no keys.
	Text(keys []string, text string) string
	// Key replaces the i-th key of a map.
	Key(key string, i int) string
}
