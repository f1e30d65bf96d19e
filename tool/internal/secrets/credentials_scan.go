package secrets

import (
	"bytes"

	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/sig"
)

// MayHoldCredential is a quick test of a record's JSON text. If it is false, then
// [EachCredential] finds nothing in that record, in any scope. It is true of text that is no
// JSON object or array.
func MayHoldCredential(text []byte) bool {
	if text = bytes.TrimSpace(text); len(text) > 0 && text[0] != '{' && text[0] != '[' || hasEscapedLetter(text) {
		return true
	}
	hasAt := bytes.IndexByte(text, '@') >= 0
	// It does not matter which quotes open a string, nor how deeply they are escaped.
	for start, end := 0, 0; end < len(text); end++ {
		quote := bytes.IndexByte(text[end:], '"')
		if end += quote; quote < 0 {
			break
		}
		word := text[start:end]
		for len(word) > 0 && word[len(word)-1] == '\\' {
			word = word[:len(word)-1]
		}
		if start = end + 1; copies.KindOfName(word) != copies.OtherName && !isFollowedBySecret(text[start:]) || hasAt && maySignIn(word) {
			return true
		}
	}
	return false
}

// hasEscapedLetter passes over the escapes that Go writes for <, > and &.
func hasEscapedLetter(text []byte) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte(`\u`))
		if code := string(rest[:min(len(rest), 4)]); !found || code != "003c" && code != "003e" && code != "0026" {
			return found
		}
		text = rest
	}
}

func maySignIn(word []byte) bool {
	at := bytes.LastIndexByte(word, '@')
	return at > 0 && bytes.Count(word[:at], []byte(":")) >= 2
}

func isFollowedBySecret(text []byte) bool {
	for _, token := range [...]string{":", "{", `"` + sig.Key + `"`, ":", `"` + sig.Secret + `"`} {
		for len(text) > 0 && text[0] <= ' ' {
			text = text[1:]
		}
		if len(text) < len(token) || string(text[:len(token)]) != token {
			return false
		}
		text = text[len(token):]
	}
	return true
}
