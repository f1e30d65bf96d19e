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

var pathStart = regexp.MustCompile(`^(~?/[a-z.][\w.-]*(/|$)|/Users/|\.\.?/|[A-Za-z]:\\)`)

// isCredential reports whether a setting looks like a credential, and not like a switch or
// the name of a file that holds one.
func isCredential(name string, n inspect.Node) bool {
	text := n.Text()
	return text != "" && text != "true" && text != "false" && text != secret.Mask && isCredentialName(name) && !pathStart.MatchString(text)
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
