// Package convert moves lists between the string types of pvwire, of Pulumi and of its messages.
package convert

// All returns the texts as another string type, and nil if there are none.
func All[To, From ~string](texts []From) (converted []To) {
	for _, text := range texts {
		converted = append(converted, To(text))
	}
	return converted
}
