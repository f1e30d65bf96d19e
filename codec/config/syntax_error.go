package config

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
)

// yamlError splits an error of the YAML library into its line, if it has one, and its complaint.
var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

// aboutCollection matches the complaints whose line is where the list or map around the
// fault starts. The library counts those lines from 0.
var aboutCollection = regexp.MustCompile(`^did not find expected (key|node content|'-'|',')`)

const tabInIndentation = "a tab in the indentation"

// causes gives our wording for each of the library's complaints, by how the complaint starts.
// The library's own text is never passed on, because it may quote a secret from the file.
var causes = []struct{ start, cause string }{
	{"found a tab character", tabInIndentation},
	{"mapping values are not allowed", "wrong indentation, or a colon in text without quotes"},
	{"block sequence entries are not allowed", "a list that does not start on a line of its own"},
	{"did not find expected key", "wrong indentation, or text after a closing quote"},
	{"did not find expected '-'", "wrong indentation in a list"},
	{"could not find expected ':'", "a key without a colon and a space"},
	{"did not find expected ','", "a bracket that is not closed, or a missing comma"},
	{"found unexpected end of stream", "a quote that is not closed"},
	{"found unknown escape", "an unknown escape in double quotes"},
	{"found character that cannot start", "a character such as @ or % that needs quotes"},
	{"unknown anchor", "text that starts with * and names no anchor"},
	{"control characters", "a control character"},
	{"invalid leading UTF-8", "text that is not UTF-8"},
	{"invalid trailing UTF-8", "text that is not UTF-8"},
}

// syntaxError names the cause and the line of a YAML error, and quotes nothing.
func syntaxError(text []byte, err error) error {
	detail := "invalid YAML"
	parts := yamlError.FindStringSubmatch(err.Error())
	if parts == nil {
		return &codec.Error{Err: codec.ErrSyntax, Detail: detail}
	}
	line, _ := strconv.Atoi(parts[1]) // 0 if the library gives none
	cause, where := "", " at line "
	for _, known := range causes {
		if strings.HasPrefix(parts[2], known.start) {
			cause = known.cause
		}
	}
	if line > 0 && aboutCollection.MatchString(parts[2]) {
		line, where = line+1, " at or after line "
	}
	if slip, at := invisibleSlip(string(text), line, cause); slip != "" {
		cause, line, where = slip, at, " at line "
	}
	if cause != "" {
		detail += ": " + cause
	}
	if line > 0 {
		detail += where + strconv.Itoa(line)
	}
	return &codec.Error{Err: codec.ErrSyntax, Detail: detail}
}

var (
	indentedWithTab   = regexp.MustCompile(`^ *\t`)
	noBreakSpaceAtKey = regexp.MustCompile(`^[ -]*(?:[^\s#]+:)?\x{a0}`)
)

// invisibleSlip looks for what an editor shows as an ordinary space. The library may give
// the line after a no-break space, and for a tab the line of the value before it.
func invisibleSlip(text string, line int, cause string) (slip string, at int) {
	for each := range strings.Lines(text) {
		switch at++; {
		case (at == line || at > line && cause == tabInIndentation) && indentedWithTab.MatchString(each):
			return tabInIndentation, at
		case (at == line || at == line-1) && noBreakSpaceAtKey.MatchString(each):
			return "a no-break space", at
		}
	}
	return "", 0
}
