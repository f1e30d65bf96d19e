package input

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"sync/atomic"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
)

// LearnSecrets goes through the whole file, so that the opener knows every secret
// that can be opened and can mask its copies. A key that does not fit is no error
// here, because plain values need none.
func (f *File) LearnSecrets() error {
	for bag, err := range f.Bags(nil) {
		if err != nil {
			return err
		}
		_, _ = f.Unseal(bag.Value)
	}
	return nil
}

// LearnSecretsFor is LearnSecrets for printing one part of a resource. In a large
// encrypted file it stays quick: it derives the key only if a secret of the same
// resource has the length of a string in that part, and says so.
func (f *File) LearnSecretsFor(part, resource codec.Value) error {
	if part.IsSecret() || tree.Node(part).Data().Tag() < tree.String {
		return nil
	}
	if f.hasPlaintext.Load() || f.source.size < largeFile {
		return f.LearnSecrets()
	}
	lengths := map[int]bool{}
	new(visit.Cursor).Walk(tree.Node(part), func(n tree.Node) bool {
		if text, ok := n.CopyableText(); ok && !n.IsSecret() {
			quoted, _ := json.Marshal(text) // A string always marshals.
			lengths[len(quoted)] = true
		}
		return !n.IsSecret()
	})
	if _, err := f.opener.Passphrases(); err == nil && f.Form == State && len(lengths) > 0 {
		f.opener.Warn("in a file this large, get masks only exact copies of the same resource's secrets; show masks all")
	}
	f.opener.Secrets.Learn(resource)
	new(visit.Cursor).Walk(tree.Node(resource), func(n tree.Node) bool {
		if n.Tag() == tree.Sealed && lengths[plaintextLength(n.TextField("ciphertext"))] {
			_, _ = f.Unseal(codec.Value(n))
		}
		return n.Has(tree.HasSealed)
	})
	return nil
}

func plaintextLength(ciphertext string) int {
	const tagSize = 16
	sealed := strings.TrimRight(ciphertext[strings.LastIndex(ciphertext, ":")+1:], "=")
	return base64.RawStdEncoding.DecodedLen(len(sealed)) - tagSize
}

// plaintextWatcher notes whether a state file may show its secrets, also in the
// resources that are skipped.
type plaintextWatcher struct {
	io.Reader
	found *atomic.Bool
	// seam is the end of what was read before.
	seam []byte
}

const plaintextKey = `"plaintext"`

func (w *plaintextWatcher) Read(b []byte) (int, error) {
	n, err := w.Reader.Read(b)
	w.seam = append(w.seam, b[:min(n, len(plaintextKey))]...)
	if !w.found.Load() && (holdsPlaintextKey(w.seam) || holdsPlaintextKey(b[:n])) {
		w.found.Store(true)
	}
	last := w.seam
	if n > len(plaintextKey) {
		last = b[:n]
	}
	w.seam = append(w.seam[:0], last[max(len(last)-len(plaintextKey), 0):]...)
	return n, err
}

// holdsPlaintextKey searches for the key's end, because "x" is rare and a quote is not.
func holdsPlaintextKey(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte(`xt"`))
		if !found || bytes.HasSuffix(before, []byte(`"plainte`)) {
			return found
		}
		text = after
	}
}
