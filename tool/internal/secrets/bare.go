package secrets

import (
	"cmp"
	"math"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/secret"
)

// Reason says why an unmarked value is hidden as a whole.
type Reason uint8

// The reasons.
const (
	NoReason Reason = iota
	// SamePlace: the same property or setting is marked elsewhere.
	SamePlace
	// Credential: it is a setting that is named like a credential.
	Credential
	// Variable: it is a NAME=value of an environment.
	Variable
	// Message: it is an encoded message, or a plugin's output.
	Message
	// CopiedNumber: it is a long number whose digits are a secret.
	CopiedNumber
)

// bareValues has the plain values that were found in secret places. "Bare" means that a value is
// secret, but has no mark.
//
// They are not marked in their records. Otherwise diff could not see that a leak was mended, and
// trace could not see where secrecy was lost. The Masker gets a value without its path. So it
// recognises a bare value by its key and its contents, or by its contents alone if there is no key.
type bareValues struct {
	reasons map[uint64]Reason
	// outlines rules out most values without a look at their contents.
	outlines map[uint64]bool
	// keyLengths has a bit for the length of each key, and is quicker still.
	keyLengths uint64
	// limit is the most values that are kept. If it is 0, the limit on texts applies.
	limit int
	full  bool
}

func outlineOf(key string, n inspect.Node) uint64 {
	return mix(hashOf(key), uint64(n.Tag())<<56^uint64(n.Len())<<32^uint64(len(n.Text())))
}

// SaysNothing reports whether a value has no contents to hide, as null or an empty string has none.
func SaysNothing(n inspect.Node) bool {
	switch n.Tag() {
	case inspect.Null, inspect.Unknown:
		return true
	case inspect.String:
		return n.Text() == "" || n.Text() == secret.Mask
	}
	return n.Tag().IsPlainContainer() && n.Len() == 0
}

// fingerprint hashes the data of a value, which must be revealed or hold no secret. It calls found
// with each part and that part's hash.
func fingerprint(n inspect.Node, found func(part inspect.Node, hash uint64)) uint64 {
	n = n.Data()
	hash := mix(uint64(n.Tag()), hashOf(n.Text()))
	switch n.Tag() {
	case inspect.Number:
		number, _ := n.Value().AsNumber()
		hash = mix(hash, math.Float64bits(number))
	case inspect.Bool:
		if isTrue, _ := n.Value().AsBool(); isTrue {
			hash++
		}
	}
	for i := range n.Len() {
		hash = mix(mix(hash, hashOf(n.Key(i))), fingerprint(n.Child(i), found))
	}
	if found != nil && !SaysNothing(n) {
		found(n, hash)
	}
	return hash
}

// add notes a value that holds no secret.
func (b *bareValues) add(key string, n inspect.Node, why Reason) {
	if n = n.Data(); SaysNothing(n) {
		return
	}
	b.put(key, n, fingerprint(n, func(part inspect.Node, hash uint64) { b.put("", part, hash, why) }), why)
}

func (b *bareValues) put(key string, n inspect.Node, hash uint64, why Reason) {
	if b.reasons == nil {
		b.reasons, b.outlines = map[uint64]Reason{}, map[uint64]bool{}
	}
	if b.full = len(b.reasons) >= cmp.Or(b.limit, copies.MostTexts); !b.full {
		b.keyLengths |= lengthBit(key)
		b.reasons[mix(hashOf(key), hash)], b.outlines[outlineOf(key, n)] = why, true
	}
}

// Bare says why a plain value that stands under a key has to be hidden as a whole. The key
// is empty if it is not known.
func (k *Known) Bare(key string, n inspect.Node) Reason {
	switch b := &k.bare; {
	case b.full && n.Len() == 0 && !SaysNothing(n):
		return SamePlace
	case b.keyLengths&lengthBit(key) == 0 || !b.outlines[outlineOf(key, n)] || n.Value().ContainsSecret():
		return NoReason
	default:
		return b.reasons[mix(hashOf(key), fingerprint(n, nil))]
	}
}
