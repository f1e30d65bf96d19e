// Package sig holds the constants of Pulumi's property protocol, and tells
// which one a string is.
package sig

// Key is the signature key. A map that holds it is an envelope, and the value
// under it is one of the signatures.
const Key = "4dabf18193072939515e22adb298388d"

// The signatures.
const (
	// Secret wraps a value that must not be shown.
	Secret = "1b47061264138c4ac30d75fd1eb44270"
	// Asset describes one file.
	Asset = "c44067f5952c0a294b673a41bacd8c17"
	// Archive describes a set of files.
	Archive = "0def7320c3a5731c473e5ecbe6d01bc7"
	// Reference points to a resource.
	Reference = "5cf8f73096256a8f31e491e813e4eb8e"
	// Output wraps a value with its secrecy and dependencies. RPC form only.
	Output = "d0e6a833031e9bbcd3f4e8bde6ca49a4"
	// ByteString carries a string as base64.
	ByteString = "803fd3297a5875dc03ca845dda5d2a98"
	// Float carries the bits of NaN or an infinity. State form only.
	Float = "8ad145fe-0d11-4827-bfd7-1abcbf086f5c"
)

// The sentinels: strings that stand for a value not known yet.
const (
	// Unknown is the unknown string, and the only sentinel that every SDK knows.
	Unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
	// UnknownBool is an unknown bool.
	UnknownBool = "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7"
	// UnknownNumber is an unknown number.
	UnknownNumber = "3eeb2bf0-c639-47a8-9e75-3b44932eb421"
	// UnknownList is an unknown list.
	UnknownList = "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2"
	// UnknownMap is an unknown map.
	UnknownMap = "dd056dcd-154b-4c76-9bd3-c8f88648b5ff"
	// UnknownAsset is an unknown asset.
	UnknownAsset = "030794c1-ac77-496b-92df-f27374a8bd58"
	// UnknownArchive is an unknown archive.
	UnknownArchive = "e48ece36-62e2-4504-bad9-02848725956a"
)

// IsSignature reports whether s is one of the seven signatures.
func IsSignature(s string) bool {
	switch s {
	case Secret, Asset, Archive, Reference, Output, ByteString, Float:
		return true
	}
	return false
}

// IsUnknown reports whether s is one of the seven sentinels.
func IsUnknown(s string) bool {
	switch s {
	case Unknown, UnknownBool, UnknownNumber, UnknownList, UnknownMap, UnknownAsset, UnknownArchive:
		return true
	}
	return false
}

// Name says which constant s is, in words such as "secret" or "unknown
// number". It is empty for any other string.
func Name(s string) string { return names[s] }

var names = map[string]string{
	Key:            "signature key",
	Secret:         "secret",
	Asset:          "asset",
	Archive:        "archive",
	Reference:      "reference",
	Output:         "output",
	ByteString:     "byte string",
	Float:          "float",
	Unknown:        "unknown",
	UnknownBool:    "unknown bool",
	UnknownNumber:  "unknown number",
	UnknownList:    "unknown list",
	UnknownMap:     "unknown map",
	UnknownAsset:   "unknown asset",
	UnknownArchive: "unknown archive",
}
