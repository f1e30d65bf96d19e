// Package mask hides the secrets that stand outside their envelopes: plain copies,
// and envelopes inside strings.
package mask

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/internal/jsontree"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// Set holds the secret strings of the files that have been read. The zero Set is empty.
type Set struct {
	// added waits to be indexed, which a run that prints nothing never needs.
	added []string
	texts map[string]bool
	// lengths holds, for the first bytes of each text, the lengths to try, longest last.
	lengths map[[tree.MinCopyLength]byte][]int
}

// Add notes one secret text.
func (s *Set) Add(text string) {
	if len(text) >= tree.MinCopyLength && !s.texts[text] {
		s.added = append(s.added, strings.Clone(text))
	}
}

func (s *Set) index() {
	if s.texts == nil {
		s.texts, s.lengths = map[string]bool{}, map[[tree.MinCopyLength]byte][]int{}
	}
	for _, text := range s.added {
		start := startOf(text)
		if at, found := slices.BinarySearch(s.lengths[start], len(text)); !found {
			s.lengths[start] = slices.Insert(s.lengths[start], at, len(text))
		}
		s.texts[text] = true
	}
	s.added = nil
}

func startOf(text string) (start [tree.MinCopyLength]byte) {
	copy(start[:], text)
	return start
}

// Learn notes each string that is directly wrapped as a secret. A string that is
// only inside a secret list or map is often public, such as the host beside a password.
func (s *Set) Learn(v codec.Value) { s.learn(tree.Node(v), true) }

func (s *Set) learn(n tree.Node, inStrings bool) {
	text, isText := n.CopyableText()
	if isText && n.IsSecret() {
		s.Add(text)
	}
	if isText && inStrings && HoldsEnvelope(text) {
		if inner, err := jsontree.Decode([]byte(text), jsontree.Either, []codec.Option{codec.Lenient()}); err == nil {
			s.learn(tree.Node(inner), false)
		}
	}
	if data := n.Data(); data.Tag() >= tree.List {
		for i := range data.Len() {
			s.learn(data.Child(i), inStrings)
		}
	}
}

// HoldsEnvelope reports whether text holds an envelope that may be a secret.
func HoldsEnvelope(text string) bool {
	if len(text) <= len(sig.Key) {
		return false
	}
	envelopes := strings.Count(text, sig.Key)
	if envelopes == 0 {
		return false
	}
	for _, harmless := range []string{sig.Asset, sig.Archive, sig.Reference, sig.ByteString, sig.Float} {
		envelopes -= strings.Count(text, harmless)
	}
	return envelopes > 0 || strings.Contains(text, sig.Secret) || strings.Contains(text, sig.Output)
}

// Text returns text with the mask in place of each secret in it. Text that holds
// an envelope is masked as a whole.
func (s *Set) Text(text string) string {
	if HoldsEnvelope(text) {
		return secret.Mask
	}
	s.index()
	var masked strings.Builder
	done := 0
	for at := 0; len(s.texts) > 0 && at+tree.MinCopyLength <= len(text); at++ {
		for _, length := range slices.Backward(s.lengths[startOf(text[at:])]) {
			if end := at + length; end <= len(text) && end > done && s.texts[text[at:end]] {
				if at >= done {
					masked.WriteString(text[done:at] + secret.Mask)
				}
				done = end
				break
			}
		}
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// Value applies Text to every string and key of a value that is not in a secret.
// If there is nothing to mask, the result is the same node.
func (s *Set) Value(n tree.Node) tree.Node {
	if text, ok := n.Text(); ok {
		if masked := s.Text(text); masked != text {
			return tree.NewString(masked)
		}
		return n
	}
	if n.IsSecret() || n.Tag() < tree.List {
		return n
	}
	masked := tree.Rebuild(n, func(i int, child tree.Node) (tree.Node, bool) {
		if n.Tag() > tree.Map && n.Entries()[i].Key() == sig.Key {
			return child, false
		}
		return s.Value(child), false
	})
	switch {
	case n.Tag() == tree.Map:
		return s.keys(masked)
	case !masked.Same(n) && (n.Tag() == tree.Asset || n.Tag() == tree.Archive):
		// The hash of contents that hold a secret would confirm a guess at it.
		return tree.Rebuild(masked, func(i int, field tree.Node) (tree.Node, bool) { return field, masked.Entries()[i].Key() == "hash" })
	}
	return masked
}

func (s *Set) keys(n tree.Node) tree.Node {
	if !slices.ContainsFunc(n.Entries(), func(e tree.Entry) bool { return s.Text(e.Key()) != e.Key() }) {
		return n
	}
	entries := slices.Clone(n.Entries())
	for i, e := range entries {
		entries[i] = tree.NewEntry(s.Key(e.Key(), i), e.Value)
	}
	return tree.NewMap(entries...)
}

// Key is Text for the i-th key of a map. A masked key gets that number, to stay unique.
func (s *Set) Key(key string, i int) string {
	if masked := s.Text(key); masked != key {
		return strings.ToValidUTF8(masked, "?") + "#" + strconv.Itoa(i+1)
	}
	return key
}

// Path applies Text to each key of a path.
func (s *Set) Path(path codec.Path) (masked codec.Path) {
	for _, step := range path.Steps() {
		if step.Kind == codec.StepIndex {
			masked = masked.Index(step.Index)
		} else {
			masked = masked.Key(s.Text(step.Key))
		}
	}
	return masked
}
