package passphrase

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// Stand-ins for a file that is shared without its secrets. They are well-formed, and
// no key opens them.
const (
	BlankCiphertext = version + "AAAAAAAAAAAAAAAA:AAAAAAAAAAAAAAAAAAAAAA=="
	BlankSalt       = version + "AAAAAAAAAAA=:" + BlankCiphertext
)

// LooksEncrypted reports whether text starts as this package's ciphertexts and salts
// do. The rest of it may be damaged.
func LooksEncrypted(text string) bool { return strings.HasPrefix(text, version) }

// PlaintextSize returns the number of bytes that a ciphertext hides, which takes no
// key. ok is false if it is not a ciphertext.
func PlaintextSize(ciphertext string) (size int, ok bool) {
	_, sealed, err := parseCiphertext(ciphertext)
	if err != nil || len(sealed) < tagSize {
		return 0, false
	}
	return len(sealed) - tagSize, true
}

var errForm = fmt.Errorf("%w: it is not of the form v1:<nonce>:<sealed>", ErrCorrupt)

func parseCiphertext(text string) (nonce, sealed []byte, err error) {
	nonce, rest, err := splitVersioned(text)
	if err == nil {
		sealed, err = base64.StdEncoding.DecodeString(rest)
	}
	if err != nil || len(nonce) != nonceSize {
		return nil, nil, errForm
	}
	return nonce, sealed, nil
}

// splitVersioned reads v1:<base64>:<rest>, the form of salts and ciphertexts alike.
func splitVersioned(text string) (first []byte, rest string, err error) {
	text, versioned := strings.CutPrefix(text, version)
	encoded, rest, found := strings.Cut(text, ":")
	if !versioned || !found {
		return nil, "", errForm
	}
	first, err = base64.StdEncoding.DecodeString(encoded)
	return first, rest, err
}

func joinVersioned(first []byte, rest string) string {
	return version + base64.StdEncoding.EncodeToString(first) + ":" + rest
}
