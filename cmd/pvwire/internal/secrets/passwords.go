package secrets

import (
	"net/url"
	"regexp"
	"strings"
)

// The passwords inside a secret URL, connection string or line of settings. Programs take
// them out, and may store them unmarked.

var (
	assignment = regexp.MustCompile(`([\w-]+)["']?\s*[:=]\s*(["'{]?)([^\s"';&,]+)`)
	// signIn matches up to the last @ of a word, and notes whether a database's address follows.
	signIn = regexp.MustCompile(`(\S+)@(tcp\(|unix\(|/)?`)
	// userAndPassword is what a Basic header or a Docker config has in base64.
	userAndPassword = regexp.MustCompile(`^[\w.@-]+:([^\s/]\S*)$`)
)

const longestPassword = 256

func (learn learner) credentialsIn(line string, depth int) {
	const longestLine = 4 << 10
	if len(line) > longestLine {
		return
	}
	for _, at := range assignment.FindAllStringSubmatchIndex(line, -1) {
		if name, quote, word := line[at[2]:at[3]], line[at[4]:at[5]], line[at[6]:at[7]]; isPasswordName(name) {
			learn.text(word, true, depth)
			learn.assigned(line[at[6]:], quote)
		}
	}
	if strings.Contains(line, "@") {
		for _, match := range signIn.FindAllStringSubmatch(line, -1) {
			learn.signIn(match[1], match[2] != "")
		}
	}
	if match := userAndPassword.FindStringSubmatch(line); match != nil {
		learn.faintly().password(match[1])
	}
}

// assigned learns a password that text starts with. Formats differ in what ends one, so it
// learns the text up to each character that may.
func (learn learner) assigned(text, quote string) {
	ends := []string{";", "&", " "}
	if quote != "" {
		ends = []string{strings.Replace(quote, "{", "}", 1)}
	}
	for _, end := range ends {
		password, _, _ := strings.Cut(text[:min(len(text), longestPassword)], end)
		learn.password(password)
	}
}

// signIn learns the password in what stands before an @: scheme://user:password,
// scheme://token, user:password or Oracle's user/password.
func (learn learner) signIn(text string, beforeDatabase bool) {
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
		learn.password(shorter)
		learn.password(password)
	case looksRandom(name):
		learn.password(name)
	default:
		learn.faintly().password(name)
	}
}

// password learns a password with and without its percent escapes.
func (learn learner) password(text string) {
	learn.text(text, true, mostUnpackings)
	if decoded, err := url.PathUnescape(text); err == nil && decoded != text {
		learn.text(decoded, true, mostUnpackings)
	}
}
