// Package copies finds the secrets that stand in plain text. It is the one search behind
// masking, redacting, finding and the rule secret-copy.
//
// A [Learner] takes a secret apart into the texts by which a copy can be known. A [Set]
// remembers their hashes, and searches other text for them, under any encoding.
package copies

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// MinLength is the length in bytes from which a text is taken for a copy of a secret.
// Shorter texts are too often equal by chance.
const MinLength = 8

// IsCopyable reports whether a secret's text can be recognised where it stands unmarked.
func IsCopyable(text string) bool {
	return len(text) >= MinLength && text != secret.Mask && !sig.IsUnknown(text)
}

// ID names a text that was learned.
type ID uint64

// IDOf returns the ID that a text has if it is learned.
func IDOf(text string) ID { return ID(extendHash(0, text)) }

// Set is the secrets that have been learned. The zero Set is empty.
type Set struct {
	// Limit is how many texts the set takes. If it is 0, that is [MostTexts].
	Limit int

	texts  textSet
	pieces pieceSet
	// words has the secrets that are ordinary words, with the file of each.
	words map[fileWord]bool
	full  bool
}

type fileWord struct {
	file int32
	id   ID
}

// MostTexts is the usual [Set.Limit]. A set takes four times as many pieces of random text.
const MostTexts = 4_000_000

// Learner returns the learner for the secrets in one record of one file. The numbers are
// the caller's own, and [Set.Origin] gives them back.
func (s *Set) Learner(file, record int) Learner {
	return func(part Part) {
		limit := cmp.Or(s.Limit, MostTexts)
		if s.full = s.full || len(s.texts.origins) >= limit || s.pieces.count >= 4*limit; s.full {
			return
		}
		id := s.texts.add(part.Text, origin{int32(file), int32(record), part.Weight, uint16(min(len(part.Text), 1<<16-1))})
		s.pieces.add(part.Random, id)
		if part.Weight == ReportIfWhole {
			if s.words == nil {
				s.words = map[fileWord]bool{}
			}
			s.words[fileWord{int32(file), id}] = true
		}
	}
}

// Origin returns the file and record that a text was learned from. If it was learned several times,
// that is the first with the greatest [Weight].
func (s *Set) Origin(id ID) (file, record int) {
	from := s.texts.origins[id]
	return int(from.file), int(from.record)
}

// Size grows whenever the set learns something new.
func (s *Set) Size() int { return len(s.texts.origins) + s.pieces.count }

// IsFull reports whether the set has reached its limit. Some secrets are then unknown, so any text
// may hold one.
func (s *Set) IsFull() bool { return s.full }

// search returns the spans of a text that hold a secret, an envelope or a private key. forFinding
// is for a finding of check: it leaves out public keys, and does not widen a match to the whole
// token.
func (s *Set) search(text string, forFinding bool) []span {
	shortest := min(len(sig.Key), shortestPrivateKey)
	switch {
	case s.full && len(text) >= MinLength:
		return []span{{end: len(text), cause: unsearched}}
	case s.pieces.count > 0:
		shortest = min(shortestRow, s.texts.shortest)
	case s.texts.origins != nil:
		shortest = min(shortest, s.texts.shortest)
	}
	if len(text) < shortest {
		return nil
	}
	return target{func(text []byte, found []span) []span {
		found = s.pieces.find(text, s.texts.find(text, found))
		return findPrivateKeys(text, findEnvelopes(text, found))
	}, shortest, forFinding}.in(text)
}

// Mask returns text with the mask in place of each secret in it, and of each needle. Text
// that holds an envelope, or is too tangled to search, is masked as a whole.
func (s *Set) Mask(text string, needles ...*Needle) string {
	spans := s.search(text, false)
	for _, needle := range needles {
		spans = append(append(spans, needle.literal.spans(text)...), needle.parts.search(text, false)...)
	}
	masked, _ := withMasks(text, spans)
	return masked
}

func withMasks(text string, spans []span) (masked string, count int) {
	if len(spans) == 0 {
		return text, 0
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var result strings.Builder
	done := 0
	for i, s := range spans {
		// Spans that overlap share one mask.
		if s.start >= done || i == 0 {
			result.WriteString(text[done:s.start])
			result.WriteString(secret.Mask)
			count++
		}
		done = max(done, s.end)
	}
	return result.String() + text[done:], count
}

// HoldsEnvelope reports whether text holds the JSON of an envelope that may be a secret.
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

func findEnvelopes(text []byte, found []span) []span {
	if len(text) > len(sig.Key) && bytes.Contains(text, []byte(sig.Key)) && HoldsEnvelope(string(text)) {
		return append(found, span{end: len(text), cause: enveloped})
	}
	return found
}
