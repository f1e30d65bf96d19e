package typegen

import (
	"regexp"
	"strconv"
	"strings"
)

// word finds the words of dbHost, DBHost and db-host2 alike, once wordStart has split them.
var (
	word      = regexp.MustCompile(`[A-Za-z0-9]+`)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

// longestName is where a name that is made from keys is cut.
const longestName = 80

// words returns the ASCII words of a key. fallback comes first if they would not start with a letter.
func words(key, fallback string) []string {
	all := word.FindAllString(wordStart.ReplaceAllString(key[:min(len(key), longestName)], "$1 $2"), -1)
	if len(all) == 0 || all[0][0] <= '9' {
		return append([]string{fallback}, all...)
	}
	return all
}

var initialisms = map[string]bool{"API": true, "ARN": true, "CIDR": true, "DB": true, "DNS": true, "ID": true, "IP": true, "URL": true, "URN": true, "VPC": true}

func pascalCase(key, fallback string) string {
	var name strings.Builder
	for _, w := range words(key, fallback) {
		if upper := strings.ToUpper(w); initialisms[upper] {
			name.WriteString(upper)
		} else {
			name.WriteString(upper[:1] + w[1:])
		}
	}
	return name.String()
}

func snakeCase(key, fallback string) string {
	return strings.ToLower(strings.Join(words(key, fallback), "_"))
}

// scope hands out each name once. It holds how often each was asked for.
type scope map[string]int

// take numbers a name that is taken already.
func (s scope) take(name string) string {
	name = name[:min(len(name), longestName)]
	for free := name; ; free = name + strconv.Itoa(s[name]) {
		if s[free] == 0 {
			s[free] = 1
			return free
		}
		s[name]++
	}
}
