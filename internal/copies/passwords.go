package copies

import (
	"iter"
	"net/url"
	"regexp"
	"strings"
)

// A password that a person chose is short, or made of words, so it is no random stretch. It can be
// recognised only by where it stands in a secret URL, connection string or line of settings.
var (
	assignment = regexp.MustCompile(`([\w-]+)["']?\s*[:=]\s*(["'{]?)([^\s"';&,]+)`)
	// signIn matches up to the last @ of a word, and notes whether a database's address follows.
	signIn = regexp.MustCompile(`(\S+)@(tcp\(|unix\(|/)?`)
	// userAndPassword is what a Basic header or a Docker config has in base64.
	userAndPassword = regexp.MustCompile(`^[\w.@-]+:([^\s/]\S*)$`)
)

const longestPassword = 256

// PasswordsIn learns the passwords in a line that is no secret itself.
func (learn Learner) PasswordsIn(line string) { learn.passwordsIn(line, 1) }

func (learn Learner) passwordsIn(line string, depth int) {
	const longestLine = 4 << 10
	if len(line) > longestLine || !strings.ContainsAny(line, ":=") {
		return
	}
	for _, at := range assignment.FindAllStringSubmatchIndex(line, -1) {
		name, quote, word, rest := line[at[2]:at[3]], line[at[4]:at[5]], line[at[6]:at[7]], line[at[6]:]
		if isPassword(name, word) {
			learn.text(word, true, depth)
		}
		for password := range assigned(rest[:min(len(rest), longestPassword)], quote) {
			if isPassword(name, password) {
				learn.Password(password)
			}
		}
	}
	if strings.Contains(line, "@") {
		for _, match := range signIn.FindAllStringSubmatch(line, -1) {
			learn.signIn(match[1], match[2] != "")
		}
	}
	if match := userAndPassword.FindStringSubmatch(line); match != nil {
		learn.MaskOnly().Password(match[1])
	}
}

// assigned yields the candidates for the value at the start of text. Formats differ in which
// character ends a value. For a;b c it yields "a", "a;b" and "a;b c".
func assigned(text, quote string) iter.Seq[string] {
	return func(yield func(string) bool) {
		ends := ";& "
		if quote != "" {
			ends = strings.Replace(quote, "{", "}", 1)
		}
		for _, end := range ends {
			if value, _, _ := strings.Cut(text, string(end)); !yield(value) {
				return
			}
		}
	}
}

// signIn learns the password in what stands before an @: scheme://user:password,
// scheme://token, user:password or Oracle's user/password.
func (learn Learner) signIn(text string, beforeDatabase bool) {
	_, user, isURL := strings.Cut(text, "://")
	separator := ":"
	switch {
	case isURL:
	case strings.Contains(text, ":oracle:"):
		user, separator = text, "/"
	case beforeDatabase:
		user = text
	default:
		return
	}
	name, password, hasPassword := strings.Cut(user, separator)
	switch {
	case isURL && strings.Contains(name, "/"):
		// The @ is in the path.
	case hasPassword:
		// Either the password has an @, or the path does.
		shorter, _, _ := strings.Cut(password, "@")
		learn.Password(shorter)
		learn.Password(password)
	case LooksRandom(name):
		learn.Password(name)
	default:
		learn.MaskOnly().Password(name)
	}
}

// Password learns a password with and without its percent escapes.
func (learn Learner) Password(text string) {
	learn.text(text, true, MostUnpackings)
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		learn.text(decoded, true, MostUnpackings)
	}
}
