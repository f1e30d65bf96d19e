// Package mask hides the secrets that stand outside their envelopes: plain copies,
// and envelopes inside strings.
package mask

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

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
	// sorted holds every spelling of every text, and starts their first bytes.
	sorted []string
	starts map[string]bool
}

// Add notes one secret text.
func (s *Set) Add(text string) {
	if len(text) >= tree.MinCopyLength && text != secret.Mask {
		s.added = append(s.added, strings.Clone(text))
	}
}

func (s *Set) index() {
	if s.starts == nil {
		s.starts = map[string]bool{}
	}
	known := len(s.sorted)
	for _, text := range s.added {
		if _, found := slices.BinarySearch(s.sorted[:known], text); found {
			continue
		}
		for _, spelling := range spellings(text) {
			s.sorted, s.starts[spelling[:tree.MinCopyLength]] = append(s.sorted, spelling), true
		}
	}
	if s.added = nil; len(s.sorted) > known {
		slices.Sort(s.sorted)
		s.sorted = slices.Compact(s.sorted)
	}
}

// spellings returns text as it is, and as it stands in JSON text and in URLs.
func spellings(text string) []string {
	inGoJSON, _ := json.Marshal(text) // A string always marshals.
	inJSON, _ := jsontext.AppendQuote(nil, text)
	return slices.Compact([]string{
		text, string(inGoJSON[1 : len(inGoJSON)-1]), string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(text), url.PathEscape(text),
	})
}

// longestAt returns the length of the longest secret that text starts with, or 0.
func (s *Set) longestAt(text string) int {
	for s.starts[text[:min(len(text), tree.MinCopyLength)]] {
		at, found := slices.BinarySearch(s.sorted, text)
		if found {
			return len(text)
		}
		if at == 0 {
			break
		}
		// Any secret that text starts with is also a start of the one just before it.
		before, shared := s.sorted[at-1], 0
		for shared < len(before) && before[shared] == text[shared] {
			shared++
		}
		text = text[:shared]
	}
	return 0
}

// Learn notes each string that is directly wrapped as a secret. A string that is
// only inside a secret list or map is often public, such as the host beside a password.
func (s *Set) Learn(v codec.Value) { s.learn(tree.Node(v), true) }

func (s *Set) learn(n tree.Node, inStrings bool) {
	text, isText := n.CopyableText()
	if isText && n.IsSecret() {
		s.Add(text)
	}
	if n.IsSecret() && n.Data().Tag() == tree.Asset && !n.Data().LacksSource() {
		s.Add(n.Data().TextField("text"))
		s.Add(n.Data().TextField("hash"))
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

// AddConfig notes secret config, and if that is JSON text, each string in it.
func (s *Set) AddConfig(text string) {
	s.Add(text)
	if v, err := jsontree.Decode([]byte(text), jsontree.RPC, nil); err == nil {
		for _, part := range v.Walk() {
			leaf, _ := part.AsString()
			s.Add(leaf)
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
	for at := 0; len(s.sorted) > 0 && at+tree.MinCopyLength <= len(text); at++ {
		if length := s.longestAt(text[at:]); length > 0 && at+length > done {
			if at >= done {
				masked.WriteString(text[done:at] + secret.Mask)
			}
			done = at + length
		}
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}
