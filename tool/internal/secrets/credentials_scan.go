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
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (!startsLikeJSON(text) || jsonMayHoldCredential(text))
}

func startsLikeJSON[T string | []byte](text T) bool {
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

var isTelltale = [256]bool{'"': true, '@': true, '\\': true, '\n': true}

// jsonMayHoldCredential looks at the words between quotes. It does not matter which quotes open
// a string, nor how deeply they are escaped.
func jsonMayHoldCredential[T string | []byte](text T) bool {
	start, colons, counted := 0, 0, 0
	for i := 0; i < len(text); i++ {
		if !isTelltale[text[i]] {
			continue
		}
		switch text[i] {
		case '\n':
			// Half of an export is indentation.
			for i+5 < len(text) && string(text[i+1:i+5]) == "    " {
				i += 4
			}
		case '\\':
			// Any letter may be escaped, but Go escapes only <, > and &.
			if code := text[i+1 : min(i+6, len(text))]; len(code) > 0 && code[0] == 'u' && string(code) != "u003c" && string(code) != "u003e" && string(code) != "u0026" {
				return true
			}
		case '@':
			// A URL has one colon after its scheme, and one before its password.
			for counted = max(counted, start); counted < i; counted++ {
				if text[counted] == ':' {
					colons++
				}
			}
			if colons >= 2 {
				return true
			}
		default:
			end := i
			for end > start && text[end-1] == '\\' {
				end--
			}
			if copies.KindOfName(text[start:end]) != copies.OtherName && !isFollowedBySecret(text[i+1:]) {
				return true
			}
			start, colons = i+1, 0
		}
	}
	return false
}

func isFollowedBySecret[T string | []byte](text T) bool {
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
