package codec

import (
	"strconv"

	"github.com/pvwire/pvwire/internal/tree"
)

// Kind is the kind of a value's data. Secrecy and dependencies are not kinds
// but marks.
type Kind uint8

// The kinds.
const (
	KindNull Kind = iota
	KindBool
	KindNumber
	KindString
	KindList
	KindMap
	KindAsset
	KindArchive
	KindRef
	// KindUnknown is a value that a preview cannot know yet.
	KindUnknown
	// KindSealed is a secret from a state file that has not been decrypted.
	KindSealed
	// KindMalformed is a broken or unfamiliar envelope, kept by [Lenient].
	KindMalformed
)

var kindNames = [...]string{
	"null", "bool", "number", "string", "list", "map", "asset", "archive", "reference", "unknown", "sealed", "malformed",
}

// String returns the kind's name, such as "list".
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

var kindOfTag = [16]Kind{
	tree.Null: KindNull, tree.Bool: KindBool, tree.Number: KindNumber, tree.String: KindString,
	tree.Bytes: KindString, tree.List: KindList, tree.Map: KindMap, tree.Asset: KindAsset,
	tree.Archive: KindArchive, tree.Ref: KindRef, tree.Unknown: KindUnknown, tree.Sealed: KindSealed,
	tree.Malformed: KindMalformed,
}
