package codec

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// A misspelled secret, replaceOnChanges or set would leak a secret or change what is replaced if it
// were ignored, so it is an error. Any other unfamiliar word may be another library's.

var tagName = regexp.MustCompile(`(\w+):""`)

// checkSpelling refuses a field whose tags nearly ask for an option that t lacks. The slip may be in
// the option or in the tag's name.
func (t *tag) checkSpelling(f reflect.StructField) error {
	tags, isList := f.Tag, f.Type.Kind() == reflect.Slice
	for _, found := range tagName.FindAllStringSubmatch(withoutQuotedText(string(tags)), -1) {
		name, ours, options := found[1], "provider", tags.Get(found[1])
		if isNear(name, "pulumi", 1) {
			ours = "pulumi"
			_, options, _ = strings.Cut(options, ",")
		} else if !t.present || !isNear(name, ours, 1) {
			continue
		}
		for option := range strings.SplitSeq(options, ",") {
			switch meant := t.lackedOption(option, isList); {
			case meant == "":
			case name == ours:
				return fmt.Errorf("its %s tag has the unknown option %q; did you mean %s?", name, option, meant)
			default:
				return fmt.Errorf("it has the unknown tag %s; did you mean %s?", name, ours)
			}
		}
	}
	return nil
}

// lackedOption returns the option that text is a misspelling of, unless t has that option anyway.
// text may be several options with something other than a comma between them.
func (t *tag) lackedOption(text string, isList bool) string {
	if text = strings.TrimSuffix(text, "=true"); strings.Contains(text, "=") {
		return ""
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ;|", r) })
	for _, word := range append(words, strings.Join(words, "")) {
		switch {
		// Two slips would also match words such as select and secure.
		case !t.secret && isNear(word, "secret", 1):
			return "secret"
		case !t.replaces && isNear(word, "replaceOnChanges", 3):
			return "replaceOnChanges"
		// This word is so short that one slip would also match net and get.
		case !t.set && isList && strings.TrimSuffix(strings.ToLower(word), "s") == "set":
			return "set"
		}
	}
	return ""
}

func isNear(word, ours string, slips int) bool {
	return editDistance(strings.ToLower(word), strings.ToLower(ours)) <= slips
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
