package secrets

import (
	"regexp"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret"
)

// The guesses at what is secret though nothing marks it.

// eachCredential calls f on the plain settings that look like credentials, at any depth. A
// setting that is JSON text counts if anything in it does. isNamed says that the node lies
// under a credential's name, where every string and long number counts.
func eachCredential(key string, n inspect.Node, isNamed bool, f func(key string, n inspect.Node)) {
	if n.IsSecret() || IsSecureValue(n) {
		return
	}
	n, isNamed = n.Data(), isNamed || copies.IsCredentialName(key)
	if isNamed && mayBeCredential(n) || holdsCredential(n.Text()) {
		f(key, n)
	}
	for i, child := range n.Children() {
		eachCredential(KeyOf(n, i, key), child, isNamed && n.Tag().IsPlainContainer(), f)
	}
}

func holdsCredential(text string) (holds bool) {
	if (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[{")) && !copies.HoldsEnvelope(text) {
		eachCredential("", decodeText(text), false, func(string, inspect.Node) { holds = true })
	}
	return holds
}

// IsCredential reports whether a plain setting that stands under a key looks like a
// credential, or is JSON text that holds one.
func IsCredential(key string, n inspect.Node) bool {
	return copies.IsCredentialName(key) && mayBeCredential(n) || holdsCredential(n.Text())
}

// mayBeCredential is false for a switch, a small number and the name of a file.
func mayBeCredential(n inspect.Node) bool {
	const leastPIN = 1000
	if number, isNumber := n.Value().AsNumber(); isNumber {
		return number >= leastPIN
	}
	return copies.MayBeCredential(n.Text())
}

// settingInComment matches a setting that was turned into a comment.
var settingInComment = regexp.MustCompile(`^([\w:.-]+): +(\S+|".*"|'.*')$`)

// WithoutCredential masks the value in a comment of the form name: value, if that is named
// like a credential.
func WithoutCredential(comment string) string {
	if setting := settingInComment.FindStringSubmatch(comment); setting != nil && copies.IsCredentialName(setting[1]) {
		return setting[1] + ": " + secret.Mask
	}
	return comment
}
