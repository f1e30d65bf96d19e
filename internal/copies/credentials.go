package copies

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret"
)

// This file guesses what is secret though nothing marks it.

// NameKind says how strongly the name of a property suggests that its value is a credential.
type NameKind uint8

// The kinds of name.
const (
	OtherName NameKind = iota
	// LookalikeName ends as a credential's name does, but usually means something else, as clientToken does.
	LookalikeName
	// AmbiguousName, such as secret, is used both for a credential and for the name of one.
	AmbiguousName
	// PasswordName, such as password or apiKey, is used for the credential itself.
	PasswordName
)

var nameEndings = map[NameKind]string{
	PasswordName: "password passwd passphrase token apikey secretaccesskey privatekey accountkey authkey licensekey " +
		"clientsecret apisecret appsecret jwtsecret sessionsecret sharedsecret signingsecret webhooksecret",
	AmbiguousName: "secret credential credentials connectionstring secretkey accesskey clientkey masterkey sshkey",
	LookalikeName: "clienttoken requesttoken idempotencytoken creationtoken changetoken locktoken updatetoken synctoken nexttoken pagetoken " +
		"continuetoken continuationtoken paginationtoken verificationtoken typetoken existingsecret imagepullsecret",
}

type nameEnding struct {
	text string
	kind NameKind
}

// endings has all the endings, longest first. mayEndName rules out most names by their last
// two characters.
var endings, mayEndName = func() (all []nameEnding, pairs [32][32]bool) {
	for kind, texts := range nameEndings {
		for text := range strings.FieldsSeq(texts) {
			all = append(all, nameEnding{text, kind})
			pairs[text[len(text)-2]%32][text[len(text)-1]%32] = true
		}
	}
	for i := range pairs {
		pairs[i]['_'%32], pairs[i]['-'%32], pairs['_'%32][i], pairs['-'%32][i] = true, true, true, true
	}
	slices.SortFunc(all, func(a, b nameEnding) int { return len(b.text) - len(a.text) })
	return all, pairs
}()

// KindOfName goes by the longest ending that fits, so dbPassword and DB_PASSWORD are a
// password's names, and passwordLength is not. It is asked about every key of a file.
func KindOfName[T string | []byte](name T) NameKind {
	// A letter has the same remainder in either case.
	if n := len(name); n < len("token") || !mayEndName[name[n-2]%32][name[n-1]%32] {
		return OtherName
	}
	return kindOfEnding(name)
}

func kindOfEnding[T string | []byte](name T) NameKind {
	for len(name) > 1 && (name[len(name)-1] == '_' || name[len(name)-1] == '-') {
		name = name[:len(name)-1]
	}
	last := lower(name[len(name)-1])
	for _, ending := range endings {
		if len(ending.text) <= len(name) && ending.text[len(ending.text)-1] == last && endsIn(name, ending.text) {
			return ending.kind
		}
	}
	return OtherName
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// endsIn ignores case, and the separators between words.
func endsIn[T string | []byte](name T, ending string) bool {
	left := len(ending)
	for i := len(name) - 1; i >= 0 && left > 0; i-- {
		if c := lower(name[i]); c == ending[left-1] {
			left--
		} else if c != '_' && c != '-' {
			return false
		}
	}
	return left == 0
}

// IsCredentialName reports whether a name ends as those of credentials do, in any casing.
func IsCredentialName(name string) bool { return KindOfName(name) != OtherName }

// pathStart requires the first folder to be in lower case, because a key in base64 may start with a
// slash too.
var pathStart = regexp.MustCompile(`^(~/|/[a-z.][a-z0-9_.-]*(/|$)|/Users/|\.\.?/|[A-Za-z]:\\)`)

// ordinaryName matches names such as postgres or us-west-2, which also stand inside other text by
// chance.
var ordinaryName = regexp.MustCompile(`^[a-z]+(-[a-z]+)*(-\d)?$`)

func isOrdinaryName(text string) bool { return len(text) < 16 && ordinaryName.MatchString(text) }

// IsFilePath reports whether text starts as the name of a file does.
func IsFilePath(text string) bool { return pathStart.MatchString(text) }

// MayBeCredential is false for an empty text, a switch, a mask and the name of a file.
func MayBeCredential(text string) bool {
	return text != "" && text != "true" && text != "false" && text != secret.Mask && !IsFilePath(text)
}

// isPassword reports whether a text under a name, inside a secret, is the part that makes it
// secret. For example, the "password" of a secret map is, and its "region" is not. Some names count
// only if the text looks random.
func isPassword(name, text string) bool {
	if name == "" || len(text) < MinLength {
		return false
	}
	name = strings.ToLower(name)
	isNamed := IsCredentialName(name) || slices.Contains([]string{"pwd", "pass", "auth"}, name)
	return isNamed && MayBeCredential(text) || (name == "sig" || strings.HasSuffix(name, "key")) && LooksRandom(text)
}
