package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/form"
	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret/passphrase"
)

// change decides about a revealed value that stands under a key.
func (r *redactor) change(key string, n inspect.Node) *change {
	if n.IsSecret() {
		return replaceWith(r.blankSecrets(n))
	}
	if why := r.known.Bare(key, n); why != secrets.NoReason {
		return replaceWith(r.bare(n, why))
	}
	var after inspect.Node
	switch tag := n.Tag(); {
	case tag.IsPlainContainer():
		return r.changeParts(key, n)
	case tag == inspect.String:
		if changed := r.text(key, n.Text()); changed != n.Text() {
			return replaceWith(text(changed))
		}
		return nil
	case r.standIns != nil && tag == inspect.Number && r.isProtocolNumber(key):
		after = n
	case r.standIns != nil:
		after = r.standIns.node(r.opened(n), false)
	default:
		if after = r.known.Hide(key, n, func(n inspect.Node, _ secrets.Reason) inspect.Node { return blank(n) }); !after.Same(n) {
			r.Copies++
		}
		after = r.blankSecrets(after.Reveal())
	}
	// A float's envelope is read as a number, so the writer has to look at what else it holds.
	if after.Same(n) && (n.Tag() != inspect.Number || !r.mayHaveFloats) {
		return nil
	}
	return replaceWith(after)
}

func (r *redactor) changeParts(key string, n inspect.Node) *change {
	var parts []partChange
	isMap := n.Tag() == inspect.Map
	for i, child := range n.Children() {
		step, newKey := stepTo(n, i), ""
		if isMap {
			key, newKey = step.Key, r.key(key, step.Key, i)
		}
		r.at.enter(n, step)
		c := r.change(key, child)
		r.at.leave()
		if newKey != step.Key {
			if c == nil {
				c = &change{}
			}
			c.key = newKey
		}
		if c != nil {
			parts = append(parts, partChange{i, step.Key, c})
		}
	}
	if parts == nil {
		return nil
	}
	return &change{parts: parts}
}

// bare replaces a plain value that the finder hides as a whole.
func (r *redactor) bare(n inspect.Node, why secrets.Reason) inspect.Node {
	r.Bare[why]++
	switch {
	case r.standIns != nil:
		return r.standIns.node(n, true)
	case why == secrets.Variable:
		return r.known.Masked(n, why)
	}
	return blank(n)
}

// opened returns a value with its secrets opened. The finder has counted those that cannot be.
func (r *redactor) opened(n inspect.Node) inspect.Node {
	opened, _ := r.file.Unseal(n.Value())
	return inspect.Reveal(opened)
}

func (r *redactor) blankSecrets(n inspect.Node) inspect.Node {
	switch {
	case !n.Value().ContainsSecret():
		return n
	case !n.IsSecret():
		return n.Rewrite(func(_ int, child inspect.Node) inspect.Node { return r.blankSecrets(child) })
	}
	if r.Secrets++; r.standIns != nil {
		return r.standIns.node(r.opened(n), true)
	}
	return blank(r.opened(n))
}

// text decides about a string that stands under a key.
func (r *redactor) text(key, before string) string {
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
	// A copy is of no use if it cannot be told what its calls are, or how its secrets were kept.
	if r.known.Copies(before) == before || len(r.at.steps) == 1 && r.at.role() == "" && protocolWord.MatchString(before) {
		return before
	}
	return r.copies(before)
}

var (
	protocolWord = regexp.MustCompile(`^(/\w+\.[\w.]+/\w+|request_started|response_completed|passphrase)$`)
	opaqueBytes  = regexp.MustCompile(`^[A-Za-z0-9+/]{22,}={0,2}$`)
)

// material returns the stand-in for a salt, a wrapped key or a secure value. Where a user
// chose the keys, their names are not enough to tell.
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
	r.Copies++
	return strings.ToValidUTF8(masked, "?")
}

var (
	memberName = regexp.MustCompile(`^[a-z][A-Za-z_]*$`)
	// keyedByUser matches the members of Pulumi's messages whose keys a user has chosen.
	keyedByUser = regexp.MustCompile(`Dependencies$|^(detailedDiff|nameTable|providers|providerInputs|environment|tags)$`)
)

// key decides about the i-th key of the map that stands under parent. The names of Pulumi's
// own members stay, so that a file is readable even if one of its secrets is such a word.
func (r *redactor) key(parent, key string, i int) string {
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
