// Package words has the turns of phrase that the tool packages share in their messages.
package words

import (
	"strconv"
	"strings"
)

// Count returns a number with its noun, such as "2 errors".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// MostListed is how many names [List] gives.
const MostListed = 20

// List joins names, and cuts a long list short.
func List(names []string) string {
	if len(names) > MostListed {
		names = append(names[:MostListed-1:MostListed-1], names[MostListed-1]+" and more")
	}
	return strings.Join(names, ", ")
}
