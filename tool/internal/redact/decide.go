package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/secret/passphrase"
	"github.com/pvwire/pvwire/tool/internal/form"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// The redactor is the [secrets.Editor] that writes blanks or stand-ins.

func (r *redactor) Secret(n inspect.Node) inspect.Node {
	if data := n.Data(); data.IsMask() || data.Text() == secret.Mask {
		r.Masked++
	} else {
		r.Secrets++
	}
	if r.standIns != nil {
		return r.standIns.node(r.opened(n), true)
	}
	return blank(r.opened(n))
}

func (r *redactor) Whole(n inspect.Node, why secrets.Reason) inspect.Node {
	r.Bare[why]++
	switch {
	case r.standIns != nil:
		return r.standIns.node(n, true)
	case why == secrets.Variable:
		return r.known.Masked(n, why)
	}
	return blank(n)
}

func (r *redactor) Other(key string, n inspect.Node) (c *secrets.Change, isDecided bool) {
	isNumber := n.Tag() == inspect.Number
	if r.standIns != nil && (!isNumber || !r.isProtocolNumber(key)) {
		c = secrets.Between(n, r.standIns.node(r.opened(n), false))
	}
	// A float's envelope reads as a number, but may have other fields. The writer must look at
	// those.
	if c == nil && isNumber && r.mayHaveFloats {
		c = secrets.ReplaceWith(n)
	}
	return c, c != nil || r.standIns != nil
}

func (r *redactor) Enter(parent inspect.Node, step codec.Step) { r.at.enter(parent, step) }
func (r *redactor) Leave()                                     { r.at.leave() }

// opened returns a value with its secrets opened. The finder has counted those that cannot be.
func (r *redactor) opened(n inspect.Node) inspect.Node {
	opened, _ := r.file.Unseal(n.Value())
	return inspect.Reveal(opened)
}

func (r *redactor) Text(key, before string) string {
	if before == secret.Mask && r.file.Form.Is(form.PrintsMasks) {
		r.Masked++
	}
	switch key {
	case "secure", "salt", "encryptionsalt", "encryptedkey":
		role := r.at.role()
		isUsers := role != "" && (role != form.Config || key != "secure" || r.at.around(1).Len() > 1)
		if standIn, isMaterial := r.material(r.at.keys(), before, isUsers); isMaterial {
			return standIn
		}
	}
	if r.standIns != nil {
		return r.standInFor(key, before)
	}
	// Method names and the type of the secrets provider stay, even if a secret has the same text.
	// Without them the copy could not be read.
	if r.known.Copies(before) == before || len(r.at.steps) == 1 && r.at.role() == "" && protocolWord.MatchString(before) {
		return before
	}
	return r.copies(before)
}

var (
	protocolWord = regexp.MustCompile(`^(/\w+\.[\w.]+/\w+|request_started|response_completed|passphrase)$`)
	opaqueBytes  = regexp.MustCompile(`^[A-Za-z0-9+/]{22,}={0,2}$`)
)

// material returns the stand-in for a salt, a wrapped key or a secure value. In a map whose keys a
// user chose, a key named "salt" proves nothing, so the value's shape must fit too.
func (r *redactor) material(keys []string, text string, isUsers bool) (standIn string, isMaterial bool) {
	material := secrets.MaterialAt(keys, text)
	wasPasted := r.file.Form.Is(form.Guessed) && (opaqueBytes.MatchString(text) || slices.Contains(keys, "secrets_providers"))
	switch {
	case material == secrets.NoMaterial, isUsers && !wasPasted && !passphrase.LooksEncrypted(text):
		return "", false
	case material == secrets.SecureValue:
		r.Secrets++
	default:
		r.Keys++
	}
	return material.StandIn(), true
}

func (r *redactor) copies(text string) string {
	masked := r.known.Copies(text)
	if masked == text {
		return text
	}
	// A byte string must stay invalid UTF-8. Any other string must stay valid, though a mask may
	// have cut a character.
	if r.Copies++; !utf8.ValidString(text) {
		return masked
	}
	return strings.ToValidUTF8(masked, "?")
}

var (
	memberName = regexp.MustCompile(`^[a-z][A-Za-z_]*$`)
	// keyedByUser matches the members of Pulumi's messages whose keys a user has chosen.
	keyedByUser = regexp.MustCompile(`Dependencies$|^(detailedDiff|nameTable|providers|providerInputs|environment|tags)$`)
)

// Key keeps the names of Pulumi's own members. So the copy is readable even if a secret is a word
// such as "resources".
func (r *redactor) Key(parent, key string, i int) string {
	if r.standIns != nil && parent == "detailedDiff" && r.at.role() == "" {
		key = r.path(key)
	}
	if r.known.Copies(key) == key || key == "secretOutputNames" || r.at.role() == "" && memberName.MatchString(key) && !keyedByUser.MatchString(parent) {
		return key
	}
	return r.maskedKey(key, i)
}

func (r *redactor) maskedKey(key string, i int) string {
	masked := r.known.Key(key, i)
	if masked != key {
		r.Copies++
	}
	return masked
}
