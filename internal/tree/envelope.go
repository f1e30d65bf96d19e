package tree

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// The causes that a Reason can have. Package codec exports them.
var (
	ErrMalformed = errors.New("malformed value")
	ErrTooLarge  = errors.New("too large")
	ErrTooDeep   = errors.New("too deep")
)

// Reason says why a node is Malformed, without quoting it.
type Reason struct {
	Cause  error
	Detail string
	// Nearest is the double for a number that would be rounded.
	Nearest float64
}

// NewMalformed keeps the entries of a map or envelope that breaks a rule.
// Nobody knows what they mean, so they count as secret.
func NewMalformed(n Node, detail string) Node {
	return withReason(NewMap(n.Entries()...), 0, &Reason{Cause: ErrMalformed, Detail: detail})
}

// NewInvalid stands in for something that no message can hold.
func NewInvalid(reason *Reason) Node { return withReason(NewMap(), HasInvalid, reason) }

func withReason(fresh Node, flags Flags, reason *Reason) Node {
	fresh.setReason(reason)
	return fresh.retagged(Malformed, fresh.flags()&HasInvalid|flags|HasMalformed|isSecret)
}

// NewSealed tags a state file's secret envelope that still holds its ciphertext. Its
// other fields are not encrypted, so an open secret in one of them still counts.
func NewSealed(n Node) Node {
	return n.retagged(Sealed, n.flags()&(HasOpenSecret|HasMalformed|HasInvalid)|HasSealed|isSecret)
}

// NewSealedText returns an encrypted config value. Unlike a secret in state, its
// plaintext is the string itself and not JSON.
func NewSealedText(ciphertext string) Node {
	n := NewSealed(NewMap(NewEntry(sig.Key, NewString(sig.Secret)), NewEntry("ciphertext", NewString(ciphertext))))
	return n.retagged(Sealed, n.flags()|isSealedText)
}

// IsSealedText reports whether the node came from [NewSealedText].
func (n Node) IsSealedText() bool { return n.Has(isSealedText) }

// IsMask reports whether the node is a secret of which a file has only the mask.
func (n Node) IsMask() bool { return n.Tag() == Sealed && n.TextField("ciphertext") == secret.Mask }

// NewEnvelope returns the envelope with that signature and those other fields.
func NewEnvelope(signature string, fields ...Entry) Node {
	slots := make([]Node, 3+2*len(fields))
	entries := asEntries(slots[1:])
	entries[0] = NewEntry(sig.Key, textNode(String, 0, signature))
	copy(entries[1:], fields)
	return Classify(newSortedMap(slots))
}

// Signature returns what a map or envelope holds under the signature key.
func (n Node) Signature() (signature string, found bool) {
	for _, e := range n.Entries() {
		key := e.Key()
		if key == sig.Key {
			if e.Value.Tag() == String {
				signature = e.Value.Raw()
			}
			return signature, true
		}
		// Keys are sorted, and few come before this one's first digit.
		if key != "" && key[0] > sig.Key[0] {
			break
		}
	}
	return "", false
}

// Classify tags a Map that holds the signature key as its envelope, by the rules
// of the RPC form, or as Malformed. Fields that no rule names are kept.
func Classify(n Node) Node {
	signature, found := n.Signature()
	if !found {
		return n
	}
	var tagged Node
	var problem string
	switch signature {
	case sig.Secret:
		tagged, problem = classifySecret(n)
	case sig.Output:
		tagged, problem = classifyOutput(n)
	case sig.Reference:
		tagged, problem = n.retagged(Ref, n.flags()&^HasUnknown|HasRef), checkRef(n)
	case sig.Asset:
		tagged, problem = asLeaf(n, Asset), checkTextFields(n, "an asset", "text", "path", "uri", "hash")
	case sig.Archive:
		tagged, problem = asLeaf(n, Archive), checkArchive(n)
	case sig.ByteString:
		tagged, problem = asLeaf(n, Bytes), checkBytes(n)
	case sig.Float:
		problem = "a float envelope belongs in state files only"
	default:
		problem = "a map holds the signature key, with an unfamiliar signature"
	}
	if problem != "" {
		return NewMalformed(n, problem)
	}
	return tagged
}

func asLeaf(n Node, tag Tag) Node { return n.retagged(tag, n.flags()&^HasUnknown) }

// asWrapper tags an envelope whose data is value.
func asWrapper(n Node, tag Tag, value Node, own Flags) Node {
	return n.retagged(tag, n.flags()&^HasUnknown|value.flags()&(HasUnknown|isSecret)|own)
}

func classifySecret(n Node) (Node, string) {
	value, ok := n.Field("value")
	if !ok {
		return n, `a secret has no "value"`
	}
	return asWrapper(n, Secret, value, HasOpenSecret|isSecret), ""
}

func classifyOutput(n Node) (Node, string) {
	value, own := NewUnknown(), HasOutput
	for _, e := range n.Entries() {
		switch e.Key() {
		case "value":
			value = e.Value
		case "secret":
			if e.Value.Tag() != Bool {
				return n, `the "secret" of an output is not a bool`
			}
			if e.Value.Bool() {
				own |= HasOpenSecret | isSecret
			}
		case "dependencies":
			if !e.Value.Has(isPair) && !isTextList(e.Value) {
				return n, `the "dependencies" of an output are not a list of strings`
			}
		}
	}
	return asWrapper(n, Output, value, own), ""
}

func isText(n Node) bool { return n.Tag() == String || n.Tag() == Bytes }

func isTextList(n Node) bool {
	if n.Tag() != List {
		return false
	}
	for _, item := range n.Items() {
		if !isText(item) {
			return false
		}
	}
	return true
}

func checkTextFields(n Node, what string, names ...string) string {
	for _, e := range n.Entries() {
		if !isText(e.Value) && slices.Contains(names, e.Key()) {
			return `the "` + e.Key() + `" of ` + what + " is not a string" + cureFor(e.Value)
		}
	}
	return ""
}

func cureFor(field Node) string {
	switch {
	case field.Has(HasOpenSecret | HasSealed):
		return "; only the whole of it can be secret"
	case field.Has(HasUnknown):
		return "; only the whole of it can be unknown"
	}
	return ""
}

func checkRef(n Node) string {
	if _, ok := n.Field("urn"); !ok {
		return `a reference has no "urn"`
	}
	if id, ok := n.Field("id"); ok && id.Tag() != Unknown && !isText(id) {
		return checkTextFields(n, "a reference", "id")
	}
	return checkTextFields(n, "a reference", "urn", "packageVersion", "name", "type")
}

func checkArchive(n Node) string {
	if members, ok := n.Field("assets"); ok {
		if members.Tag() != Map {
			return `the "assets" of an archive are not a map` + cureFor(members)
		}
		for _, e := range members.Entries() {
			if tag := e.Value.Tag(); tag != Asset && tag != Archive {
				return "a member of an archive is not a well-formed asset or archive" + cureFor(e.Value)
			}
		}
	}
	return checkTextFields(n, "an archive", "path", "uri", "hash")
}

func checkBytes(n Node) string {
	if value, _ := n.Field("value"); value.Tag() == String {
		if _, err := base64.StdEncoding.DecodeString(value.Raw()); err == nil {
			return ""
		}
	}
	return `the "value" of a byte string is not padded base64`
}
