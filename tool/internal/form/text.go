package form

import (
	"bytes"
	"errors"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/pvwire/pvwire/codec/pvjson"
)

// damagedJSON matches the start of a JSON object, or of a list of them. Such a file is no plain
// text even if it cannot be read, because its secrets would then go unrecognised.
var damagedJSON = regexp.MustCompile(`^\s*(\[\s*)*\{`)

var (
	startsAsSettings = regexp.MustCompile(`\A(\s*#.*\n|\s*\n|---\s*\n|` + "```.*\n" + `)*` + settingsKey.String())
	yamlName         = regexp.MustCompile(`\.ya?ml$`)
)

// isPlainText reports whether a file of no form is text such as console output.
func (p *probe) isPlainText(form *Form) bool {
	switch {
	case bytes.IndexByte(p.head, 0) >= 0:
		return false
	case form.Is(Refused):
		return true
	case form == &stackSettings:
		// Console output may have a line such as "config:" too.
		return !startsAsSettings.Match(p.head) && !yamlName.MatchString(p.file.Name) && yaml.Unmarshal(p.head, new(yaml.Node)) != nil
	}
	return form.Is(Guessed) && !damagedJSON.Match(p.head) && !startsWithKey.Match(p.head) && p.outline() != nil && p.damaged
}

// IsPlainText reports whether the file has no records, but is text that can be searched and redacted.
func (f *File) IsPlainText() bool { return f.isPlainText }

// Text returns all of a file that [File.IsPlainText].
func (f *File) Text() (string, error) {
	whole, err := readWhole(f.File, pvjson.MaxPieceSize)
	return string(whole.Text), f.Explain(err)
}

var errForeignBinary = errors.New("invalid JSON: the file has zero bytes, so it is binary, or is UTF-16 without a byte order mark; save it as UTF-8")

// IsForeignBinary reports whether the file is of no form, and no text.
func (f *File) IsForeignBinary() bool { return f.isForeignBinary }
