package secrets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// This is the one rule for what is taken for a credential though nothing marks it. Masking and
// redacting hide all that it finds, and check warns of the part that it is sure of.

// Scope says how much the names in a value mean.
type Scope uint8

// The scopes.
const (
	// InText is for a value whose keys may mean anything. Only a URL's password counts there.
	InText Scope = iota
	// InResource is for properties, where a string under a password's name counts too.
	InResource
	// InSettings is for config and a provider's settings, which is where credentials belong.
	// All that lies under a credential's name is hidden there.
	InSettings
)

// ScopeOf returns the scope of a record's field.
func ScopeOf(r *form.Record, field form.Field) Scope {
	switch field.Role {
	case form.Prose, form.ID, form.Trigger, form.Other:
		return InText
	}
	if r.HasSettings(field) {
		return InSettings
	}
	return InResource
}

// Guess is a plain value that is taken for a credential, or for text that holds some.
type Guess struct {
	// Key is the key that Node stands under.
	Key  string
	Node inspect.Node
	// Inside has the credentials if they are only parts of the text, as the password of a URL is.
	Inside []string
	// IsLikely says that the guess is good enough for a warning.
	IsLikely bool
	// IsNamed says that the value's name makes it likely, and not something in its text.
	IsNamed bool
}

// EachCredential calls found on each credential in a value. Their paths begin with start, and
// path is valid only during the call.
func EachCredential(v codec.Value, start codec.Path, scope Scope, found func(g Guess, path func() codec.Path)) {
	if scope.hasCandidate(tree.Node(v)) {
		(&credentialWalk{scope: scope, found: found, start: start}).visit("", "", inspect.Of(v), false)
	}
}

type credentialWalk struct {
	scope Scope
	found func(g Guess, path func() codec.Path)
	start codec.Path
	// depth counts the strings of JSON text around the value.
	depth int
	// trail leads from start to the node that is being visited.
	trail []turn
}

type turn struct {
	parent inspect.Node
	child  int
}

func (w *credentialWalk) path() codec.Path {
	path := w.start
	for _, t := range w.trail {
		if !t.parent.Tag().IsPlainContainer() {
			break
		}
		path = t.parent.ChildPath(path, t.child)
	}
	return path
}

// hasCandidate rules out most values, at a small part of the cost of a visit.
func (s Scope) hasCandidate(n tree.Node) bool {
	switch n.Tag() {
	case tree.String, tree.Bytes:
		return mayHaveSignIn(n.Raw()) || s != InText && mayBeJSONWithCredential(n.Raw())
	case tree.List:
		return slices.ContainsFunc(n.Items(), s.hasCandidate)
	case tree.Map:
		for i, entry := range n.Entries() {
			name := entry.Key()
			if name == "value" {
				name = nameOf(n, i, "")
			}
			if s != InText && copies.KindOfName(name) != copies.OtherName && !entry.Value.IsSecret() || s.hasCandidate(entry.Value) {
				return true
			}
		}
	case tree.Output, tree.Asset, tree.Archive:
		return !n.IsSecret()
	}
	return false
}

// nameOf returns the name of the i-th child of a node whose own name is given. That is the
// child's key, with one exception: in {"name": "DB_PASSWORD", "value": ...} and in
// "dbPassword": {"value": ...}, the value has the password's name.
func nameOf(n tree.Node, i int, own string) string {
	if n.Tag() == tree.List {
		return own
	}
	if key := n.KeyAt(i); key != "value" {
		return key
	}
	if name := n.TextField("name"); copies.IsCredentialName(name) {
		return name
	}
	return own
}

// visit takes isBelowName if some map around the node has a credential's name.
func (w *credentialWalk) visit(key, name string, n inspect.Node, isBelowName bool) {
	if n.IsSecret() || IsSecureValue(n) {
		return
	}
	n = n.Data()
	if g, is := w.guess(name, n, isBelowName); is {
		g.Key, g.Node = key, n
		w.found(g, w.path)
	}
	isBelowName = n.Tag().IsPlainContainer() && (isBelowName || copies.IsCredentialName(name))
	for i := range n.Len() {
		w.trail = append(w.trail, turn{n, i})
		w.visit(KeyOf(n, i, key), nameOf(tree.Node(n.Value()), i, name), n.Child(i), isBelowName)
		w.trail = w.trail[:len(w.trail)-1]
	}
}

// guess judges a string or a number.
func (w *credentialWalk) guess(name string, n inspect.Node, isBelowName bool) (g Guess, is bool) {
	const leastPIN = 1000
	kind, text := copies.KindOfName(name), n.Text()
	switch number, _ := n.Value().AsNumber(); {
	case w.scope == InText, kind == copies.OtherName && !isBelowName:
	case w.scope == InSettings && (number >= leastPIN || copies.MayBeCredential(text)):
		is, g.IsLikely = true, kind >= copies.AmbiguousName && !isStandIn(text)
	case w.scope == InResource && isCredentialInResource(name, kind, text):
		is, g.IsLikely = true, true
	}
	if g.IsNamed = g.IsLikely; g.IsLikely {
		return g, true
	}
	inside := Guess{Inside: urlPasswords(text)}
	inside.IsLikely = inside.Inside != nil
	if w.scope != InText && w.depth < copies.MostUnpackings && mayBeJSONWithCredential(text) && !copies.HoldsEnvelope(text) {
		inner := credentialWalk{scope: w.scope, depth: w.depth + 1, found: func(part Guess, _ func() codec.Path) {
			if part.Inside == nil {
				part.Inside = []string{part.Node.Text()}
			}
			inside.Inside, inside.IsLikely = append(inside.Inside, part.Inside...), inside.IsLikely || part.IsLikely
			// A setting that is JSON text is hidden as a whole.
			is = is || w.scope == InSettings
		}}
		inner.visit("", "", decodeText(text), false)
	}
	if is {
		return Guess{IsLikely: inside.IsLikely}, true
	}
	return inside, inside.Inside != nil
}

func mayBeJSONWithCredential(text string) bool {
	return startsLikeJSON(text) && jsonMayHoldCredential(text)
}

var (
	// standIn matches what is written in place of a credential: a switch, a mask, a variable
	// of some template, a public key, or the address at which the credential is kept.
	standIn = regexp.MustCompile(`^((?i:true|false|yes|no|on|off|none|null|enabled|disabled|required|optional|redacted)|\*+|[xX]{3,}|<[^<>]*>|%[sv]|\$[A-Z_][A-Z0-9_]*)$` +
		`|\[secret\]|\$\{.*\}|\$\(\w+\)|\{\{.*\}\}|^(arn:|urn:|projects/|alias/|@Microsoft\.|ssh-\w+ |ecdsa-sha2-|[a-z][a-z0-9+.-]*://)`)
	// objectName matches the name of a Kubernetes secret, of a key in one, or of a host.
	objectName = regexp.MustCompile(`^([a-z0-9]+([-_./:][a-z0-9]+)*|[A-Z0-9]+(_[A-Z0-9]+)*|[a-z]+([A-Z][a-z]+)+)$`)
)

func isStandIn(text string) bool { return standIn.MatchString(text) }

func isCredentialInResource(name string, kind copies.NameKind, text string) bool {
	switch {
	case kind < copies.AmbiguousName, !copies.MayBeCredential(text), isStandIn(text), startsLikeJSON(text) && decodeText(text).Tag().IsPlainContainer():
		return false
	case kind == copies.AmbiguousName:
		return !objectName.MatchString(text) || copies.LooksRandom(text)
	}
	// Bridged providers keep a table of renamed properties, such as "apiKey": "api_key".
	return !strings.EqualFold(strings.ReplaceAll(text, "_", ""), strings.ReplaceAll(name, "_", ""))
}

// signIn matches scheme://user:password@host from its colon on. A password may have a slash
// or an @ that nobody escaped.
var signIn = regexp.MustCompile(`://[^\s"'/:?#\[]*:((?:[^\s"@]+@)(?:[^\s"/@,;]*@)*)([\w.-]*:?)`)

// port matches what is taken for a password in https://host:8443/users/@me.
var port = regexp.MustCompile(`^\d*[/?#,;']`)

func mayHaveSignIn(text string) bool {
	return len(text) >= len("://:p@") && strings.IndexByte(text, '@') >= 0 && strings.Contains(text, "://")
}

// urlPasswords returns the passwords of the URLs in a text. A password that is too short to be
// recognised by itself comes with its user and host.
func urlPasswords(text string) (passwords []string) {
	if !mayHaveSignIn(text) {
		return nil
	}
	for _, match := range signIn.FindAllStringSubmatch(text, -1) {
		// In docker://alpine:3@sha256:..., the image has a tag and a digest.
		switch password := strings.TrimSuffix(match[1], "@"); {
		case match[2] == "sha256:", port.MatchString(password), isStandIn(password):
		case copies.IsCopyable(password):
			passwords = append(passwords, password)
		default:
			passwords = append(passwords, strings.TrimSuffix(strings.TrimPrefix(match[0], "://"), ":"))
		}
	}
	return passwords
}

// IsCredential reports whether a plain setting that stands under a key is to be hidden as a whole.
func IsCredential(key string, n inspect.Node) bool {
	_, is := (&credentialWalk{scope: InSettings}).guess(key, n, false)
	return is
}

// settingInComment matches a setting that was turned into a comment.
var settingInComment = regexp.MustCompile(`^([\w:.-]+): +(\S+|".*"|'.*')$`)

// WithoutCredential masks the value in a comment of the form name: value, if that is named
// like a credential or is a URL with a password.
func WithoutCredential(comment string) string {
	if setting := settingInComment.FindStringSubmatch(comment); setting != nil && (copies.IsCredentialName(setting[1]) || urlPasswords(setting[2]) != nil) {
		return setting[1] + ": " + secret.Mask
	}
	return comment
}
