// Package convert moves data between types that differ only in name: the string types of pvwire
// and of Pulumi, and messages with the same fields.
package convert

// All returns the texts as another string type, and nil if there are none.
func All[To, From ~string](texts []From) []To {
	if len(texts) == 0 {
		return nil
	}
	converted := make([]To, len(texts))
	for i, text := range texts {
		converted[i] = To(text)
	}
	return converted
}
