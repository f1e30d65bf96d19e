package tree

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/sig"
)

// Tag says what a node is on the wire.
type Tag uint8

// The tags. From List on they are containers, and from Map on they have entries.
const (
	Null Tag = iota
	Bool
	Number
	String
	Unknown
	List
	Map
	Secret
	Output
	Bytes
	Asset
	Archive
	Ref
	Sealed
	Malformed
)

// Flags say what a node is or holds at any depth.
type Flags uint16

// The flags.
const (
	// HasOpenSecret: a secret envelope, or an output whose flag is set.
	HasOpenSecret Flags = 0x10 << iota
	HasSealed
	HasMalformed
	// HasInvalid: a Malformed node that not even a lenient reader can keep.
	HasInvalid
	HasUnknown
	HasOutput
	HasRef
	// HasPairedDeps: dependencies that [Inherit] has paired and [Settle] has yet to merge.
	HasPairedDeps
	// isSecret says that the node is secret as a whole. Parents do not inherit it, or the flags below.
	isSecret
	isTrue
	// isSealedText marks a Sealed node whose plaintext is a bare string, not JSON.
	isSealedText
	// isPair marks the List of two lists of dependencies that Inherit makes.
	isPair

	// HasSecret: anything that must not be shown.
	HasSecret = HasOpenSecret | HasSealed | HasMalformed
	inherited = isSecret - HasOpenSecret
)

// Has reports whether any of the flags is set.
func (n Node) Has(flags Flags) bool { return n.flags()&flags != 0 }

// IsSecret reports whether the node as a whole must not be shown.
func (n Node) IsSecret() bool { return n.Has(isSecret) }

// Bool returns the value of a Bool.
func (n Node) Bool() bool { return n.Has(isTrue) }

// NewUnknown returns the unknown that every SDK understands.
func NewUnknown() Node { return textNode(Unknown, HasUnknown, sig.Unknown) }

// FromWire returns the node for UTF-8 text read from the wire, where a sentinel
// is an unknown.
func FromWire(s string) Node {
	if isSentinel(s) {
		return textNode(Unknown, HasUnknown, s)
	}
	return textNode(String, 0, s)
}

// NewString returns the node that reads back as exactly s: a byte string if s
// is not UTF-8 or looks like a sentinel.
func NewString(s string) Node {
	switch {
	case uint64(len(s)) > math.MaxUint32/2:
		return NewInvalid(&Reason{Cause: ErrTooLarge, Detail: "the string is too large for any message"})
	case isSentinel(s) || !ValidUTF8(s):
		encoded := textNode(String, 0, base64.StdEncoding.EncodeToString([]byte(s)))
		return NewEnvelope(sig.ByteString, NewEntry("value", encoded))
	}
	return textNode(String, 0, s)
}

func isSentinel(s string) bool { return len(s) == len(sig.Unknown) && s[8] == '-' && sig.IsUnknown(s) }

// Text returns the data of a string or byte string.
func (n Node) Text() (string, bool) {
	if n.Tag() == String {
		return n.Raw(), true
	}
	return n.byteString()
}

func (n Node) byteString() (string, bool) {
	if n.Tag() != Bytes {
		return "", false
	}
	value, _ := n.Field("value")
	decoded, err := base64.StdEncoding.DecodeString(value.Raw())
	return string(decoded), err == nil
}

// Field looks up a key among the entries of a map or envelope.
func (n Node) Field(key string) (Node, bool) {
	entries := n.Entries()
	if len(entries) <= 8 {
		for i := range entries {
			if entries[i].Key() == key {
				return entries[i].Value, true
			}
		}
		return Node{}, false
	}
	at, found := slices.BinarySearchFunc(entries, key, func(e Entry, key string) int {
		return strings.Compare(e.Key(), key)
	})
	if !found {
		return Node{}, false
	}
	return entries[at].Value, true
}

// TextField returns the string under a key, or "".
func (n Node) TextField(key string) string {
	value, _ := n.Field(key)
	text, _ := value.Text()
	return text
}
