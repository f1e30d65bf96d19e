package copies

import (
	"bytes"
	"regexp"
	"slices"
)

const shortestPrivateKey = 64

// privateKeyBlock requires a body, so that text which only mentions the BEGIN line is no key.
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

// publicKey matches a public key, a certificate or a request for one, as PEM or for OpenSSH.
var publicKey = regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*(PUBLIC KEY|CERTIFICATE)[A-Z ]*-----[A-Za-z0-9+/=\s\\]*(-----END [A-Z0-9 ]*-----\s*)?` +
	`|(ssh-(rsa|dss|ed25519)|ecdsa-sha2-\w+)[\w@.-]* AAAA[A-Za-z0-9+/=]+\s*`)

// withoutPublicKeys drops the spans that lie within a public key, and blanks those keys in
// the text, so that they are not decoded. A private key holds its public numbers, so without
// this every public key would be a copy of a part of a secret.
func withoutPublicKeys(text []byte, found []span) []span {
	if !bytes.Contains(text, []byte("-----BEGIN ")) && !bytes.Contains(text, []byte(" AAAA")) {
		return found
	}
	keys := publicKey.FindAllIndex(text, -1)
	for _, key := range keys {
		clear(text[key[0]:key[1]])
	}
	return slices.DeleteFunc(found, func(s span) bool {
		i, _ := slices.BinarySearchFunc(keys, s.end, func(key []int, end int) int { return key[1] - end })
		return i < len(keys) && keys[i][0] <= s.start && (s.cause == copied || s.cause == piece)
	})
}
