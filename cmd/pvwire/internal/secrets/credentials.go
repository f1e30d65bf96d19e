package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
)

// The guesses at what is secret though nothing marks it.

var credentialEndings = []string{
	"password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "connectionstring",
	"apikey", "secretkey", "privatekey", "accesskey", "accountkey", "authkey", "clientkey", "licensekey", "masterkey", "sshkey",
}

// isCredentialName reports whether a name ends as those of credentials do, in any casing.
func isCredentialName(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	return slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// isPasswordName also knows the short names that mean a password inside a secret, but are too
// common to be guessed at elsewhere.
func isPasswordName(name string) bool {
	return isCredentialName(name) || slices.Contains([]string{"pwd", "pass", "auth"}, strings.ToLower(name))
}

// pathStart wants a first folder in lower case, because a key in base64 may start with a slash.
var pathStart = regexp.MustCompile(`^(~/|/[a-z.][a-z0-9_.-]*(/|$)|/Users/|\.\.?/|[A-Za-z]:\\)`)

// mayBeCredential is false for a switch, a small number and the name of a file.
func mayBeCredential(n inspect.Node) bool {
	const leastPIN = 1000
	if number, isNumber := n.Value().AsNumber(); isNumber {
		return number >= leastPIN
	}
	text := n.Text()
	return text != "" && text != "true" && text != "false" && text != secret.Mask && !pathStart.MatchString(text)
}

// settingInComment matches a setting that was turned into a comment.
var settingInComment = regexp.MustCompile(`^([\w:.-]+): +(\S+|".*"|'.*')$`)

// WithoutCredential masks the value in a comment of the form name: value, if that is named
// like a credential.
func WithoutCredential(comment string) string {
	if setting := settingInComment.FindStringSubmatch(comment); setting != nil && isCredentialName(setting[1]) {
		return setting[1] + ": " + secret.Mask
	}
	return comment
}

// looksRandom reports whether text is one long word with both letters and digits.
func looksRandom(text string) bool {
	return len(text) >= 16 && strings.ContainsAny(text, "0123456789") && strings.ContainsAny(text, alphanumerics[:52]) &&
		!strings.ContainsAny(text, " \t\n")
}

// ordinaryName matches what also stands inside other names by chance: postgres, us-west-2.
var ordinaryName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*(-\d)?$`)

func isOrdinaryName(text string) bool { return len(text) < 16 && ordinaryName.MatchString(text) }

const shortestPrivateKey = 64

// privateKeyBlock wants a body, so that a mere mention of the first line is no key.
var privateKeyBlock = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\+[rn]|[\w-]+: [^\n\\]*)*[A-Za-z0-9+/]{32}` +
	`[A-Za-z0-9+/=\s\\]*(-----END [A-Z0-9 ]*-----)?`)

func findPrivateKeys(text []byte, found []span) []span {
	if len(text) >= shortestPrivateKey && bytes.Contains(text, []byte("PRIVATE KEY")) {
		for _, at := range privateKeyBlock.FindAllIndex(text, -1) {
			found = append(found, span{start: at[0], end: at[1], cause: privateKey})
		}
	}
	return found
}
