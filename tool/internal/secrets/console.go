package secrets

import (
	"regexp"
	"strings"

	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret"
)

// This file has what only redacting hides. These are guesses, so they are no part of learning a
// file: they are not enough to redact console output by.

// LearnGuesses learns the passphrases that were given for the file, which a shell may have echoed.
// In plain text it also learns what looks like a credential.
func (f *File) LearnGuesses() {
	if f.isGuessed {
		return
	}
	f.isGuessed = true
	for text, err := range f.keys.passphrases {
		if err == nil {
			f.finder.Known.Texts.Learner(0, 0).MaskOnly().Password(text)
		}
	}
	if f.IsPlainText() {
		text, _ := f.Text() // Learning the file has met any error.
		f.finder.Known.GuessIn(text)
	}
}

// GuessIn learns the password of each URL in plain text, and each value that is assigned to a
// credential's name.
func (k *Known) GuessIn(text string) {
	learn := k.Texts.Learner(0, 0).MaskOnly()
	for _, password := range urlPasswords(text) {
		learn.Password(password)
	}
	for _, found := range assignment.FindAllString(text, -1) {
		if _, value, is := assignedCredential(found); is {
			learn.Password(value)
		}
	}
}

// assignment matches NAME=value, as a shell prints it or as it stands in the query of a URL.
var assignment = regexp.MustCompile(`[\w.-]+=("[^"\n]*"|'[^'\n]*'|\[secret\]|[^\s&"',;)\]}]+)`)

func assignedCredential(found string) (name, value string, is bool) {
	name, value, _ = strings.Cut(found, "=")
	value = strings.Trim(value, `"'`)
	return name, value, copies.IsCredentialName(name) && value != "" && !isStandIn(value) && !strings.Contains(value, "[secret")
}

// MaskConsole masks plain text, and returns how many masks it wrote. An assigned credential is
// hidden even if it is too short to be searched for.
func (k *Known) MaskConsole(text string) (masked string, count int) {
	// The known secrets go first, because an assignment may match only the start of one.
	masked, count = k.Texts.MaskLines(text)
	masked = assignment.ReplaceAllStringFunc(masked, func(found string) string {
		name, _, is := assignedCredential(found)
		if !is {
			return found
		}
		count++
		return name + "=" + secret.Mask
	})
	return masked, count
}
