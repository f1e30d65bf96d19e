package codec

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode"
)

// A misspelled tag that was ignored would leak a secret or skip a replacement, so it is an error.

var tagName = regexp.MustCompile(`(\w+):""`)

// checkTagNames refuses a tag whose name is nearly pulumi, or nearly provider if it holds one of our
// options. Other libraries have tags such as provide.
func checkTagNames(tag reflect.StructTag) error {
	for _, found := range tagName.FindAllStringSubmatch(withoutQuotedText(string(tag)), -1) {
		for _, ours := range []string{"pulumi", "provider"} {
			if name := found[1]; name != ours && editDistance(strings.ToLower(name), ours) <= 1 && (ours == "pulumi" || meantOption(tag.Get(name)) != "") {
				return fmt.Errorf("it has the unknown tag %s; did you mean %s?", name, ours)
			}
		}
	}
	return nil
}

// meantOption returns the provider option that text, or a word in it, is, nearly is or abbreviates.
func meantOption(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	for _, word := range append(words, strings.Join(words, "")) {
		for _, option := range []string{"secret", "replaceOnChanges", "set"} {
			if lower := strings.ToLower(option); editDistance(word, lower) <= len(option)/3 || len(word) > 3 && strings.HasPrefix(lower, word) {
				return option
			}
		}
	}
	return ""
}

// editDistance counts the bytes to add, drop or change, and the neighbours to swap, to turn a into b.
func editDistance(a, b string) int {
	// distance[i][j] is that of the first i bytes of a and the first j of b.
	distance := make([][]int, len(a)+1)
	for i := range distance {
		distance[i] = make([]int, len(b)+1)
		for j := range distance[i] {
			switch {
			case i == 0 || j == 0:
				distance[i][j] = i + j
			case a[i-1] == b[j-1]:
				distance[i][j] = distance[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				distance[i][j] = 1 + min(distance[i-2][j-2], distance[i-1][j], distance[i][j-1])
			default:
				distance[i][j] = 1 + min(distance[i-1][j-1], distance[i-1][j], distance[i][j-1])
			}
		}
	}
	return distance[len(a)][len(b)]
}
