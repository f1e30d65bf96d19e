package copies

import "bytes"

// Needle is a text that someone looks for. It is found in the same encodings as a secret,
// and may have any length.
type Needle struct {
	literal target
	// parts has the passwords, keys and tokens in a needle that is a URL, JSON or the like.
	parts Set
}

// NewNeedle takes a text that is not empty.
func NewNeedle(text string) *Needle {
	wanted := []byte(text)
	find := func(in []byte, found []span) []span {
		for at := 0; ; at += len(wanted) {
			next := bytes.Index(in[at:], wanted)
			if next < 0 || len(found) > mostSpans {
				return found
			}
			at += next
			found = append(found, span{start: at, end: at + len(wanted)})
		}
	}
	// A shorter needle would be found by chance in whatever is decoded from random text.
	const shortestEncoded = 4
	n := &Needle{literal: target{find: find, shortest: max(len(text), shortestEncoded)}}
	learn := n.parts.Learner(0, 0)
	Learner(func(part Part) {
		// Only the needle's passwords and whole tokens count. Its host name does not.
		if part.Weight == Report && part.Text != text {
			learn(Part{Text: part.Text, Weight: Report})
		}
	}).Text(text)
	return n
}

// spans is [target.in], and also looks at text that is too short to be an encoding.
func (t target) spans(text string) []span {
	if len(text) < t.shortest {
		return t.find([]byte(text), nil)
	}
	return t.in(text)
}

// Sighting is what a search knows of a needle in one text. A greater one says more.
type Sighting uint8

// The sightings.
const (
	Absent Sighting = iota
	// Unsearched text was too tangled to search to its end, and had no match up to there.
	Unsearched
	// InPart means that a password, key or token from inside the needle stands there.
	InPart
	InFull
)

// In searches a text.
func (n *Needle) In(text string) (seen Sighting) {
	note := func(spans []span, match Sighting) {
		for _, found := range spans {
			switch found.cause {
			case copied:
				seen = max(seen, match)
			case unsearched:
				seen = max(seen, Unsearched)
			}
		}
	}
	if note(n.literal.spans(text), InFull); seen < InFull && n.parts.Size() > 0 {
		note(n.parts.search(text, true), InPart)
	}
	return seen
}
