package copies

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret"
)

// The guesses at what is secret though nothing marks it.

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

// endingsByLetter has the endings by their last letters, longest first.
var endingsByLetter = func() (all ['z' + 1][]nameEnding) {
	for kind, endings := range nameEndings {
		for text := range strings.FieldsSeq(endings) {
			last := text[len(text)-1]
			all[last] = append(all[last], nameEnding{text, kind})
		}
	}
	for _, endings := range all {
		slices.SortFunc(endings, func(a, b nameEnding) int { return len(b.text) - len(a.text) })
	}
	return all
}()

// KindOfName goes by the longest ending that fits, so dbPassword and DB_PASSWORD are a
// password's names, and passwordLength is not. It is asked about every key of a file.
func KindOfName[T string | []byte](name T) NameKind {
	const shortest = len("token")
	if len(name) < shortest || lower(name[len(name)-1]) > 'z' {
		return OtherName
	}
	if last := name[len(name)-1]; last == '_' || last == '-' {
		return KindOfName(withoutEndSeparators(name))
	}
	for _, ending := range endingsByLetter[lower(name[len(name)-1])] {
		if endsIn(name, ending.text) {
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

func withoutEndSeparators[T string | []byte](name T) T {
	for len(name) > 0 && (name[len(name)-1] == '_' || name[len(name)-1] == '-') {
		name = name[:len(name)-1]
	}
	return name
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
	name = strings.ToLower(name)
	isNamed := IsCredentialName(name) || slices.Contains([]string{"pwd", "pass", "auth"}, name)
	return isNamed && MayBeCredential(text) || (name == "sig" || strings.HasSuffix(name, "key")) && LooksRandom(text)
}
