package copies

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret"
)

// The guesses at what is secret though nothing marks it.

var credentialEndings = []string{
	"password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "connectionstring",
	"apikey", "secretkey", "privatekey", "accesskey", "accountkey", "authkey", "clientkey", "licensekey", "masterkey", "sshkey",
}

// IsCredentialName reports whether a name ends as those of credentials do, in any casing.
func IsCredentialName(name string) bool {
	name = strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	return slices.ContainsFunc(credentialEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// pathStart wants a first folder in lower case, because a key in base64 may start with a slash.
var pathStart = regexp.MustCompile(`^(~/|/[a-z.][a-z0-9_.-]*(/|$)|/Users/|\.\.?/|[A-Za-z]:\\)`)

// ordinaryName matches what also stands inside other names by chance: postgres, us-west-2.
var ordinaryName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*(-\d)?$`)

func isOrdinaryName(text string) bool { return len(text) < 16 && ordinaryName.MatchString(text) }

// IsFilePath reports whether text starts as the name of a file does.
func IsFilePath(text string) bool { return pathStart.MatchString(text) }

// MayBeCredential is false for an empty text, a switch, a mask and the name of a file.
func MayBeCredential(text string) bool {
	return text != "" && text != "true" && text != "false" && text != secret.Mask && !IsFilePath(text)
}

// isPassword reports whether a text that stands under a name inside a secret is the reason
// for its secrecy. Some names mean that only there, and some only for random text.
func isPassword(name, text string) bool {
	if name == "" || len(text) < MinLength {
		return false
	}
	lower := strings.ToLower(name)
	isNamed := IsCredentialName(name) || slices.Contains([]string{"pwd", "pass", "auth"}, lower)
	return isNamed && MayBeCredential(text) || (lower == "sig" || strings.HasSuffix(lower, "key")) && LooksRandom(text)
}
