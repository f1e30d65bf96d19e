package secrets

import (
	"bytes"
	"sync"
)

// span is a stretch of a text that has to be hidden.
type span struct {
	start, end int
	cause      cause
	// hash and weight are those of the secret's text, if the cause is copied.
	hash   uint64
	weight weight
}

type cause uint8

const (
	copied cause = iota
	enveloped
	privateKey
	// unsearched text would have taken too long to search.
	unsearched
)

// target is what a search looks for.
type target struct {
	// find appends what stands in the text as it is.
	find func(text []byte, found []span) []span
	// shortest is the least length of what find finds.
	shortest int
}

const (
	// mostLayers is how many encodings are undone, one inside another.
	mostLayers = 5
	// A search may go through this many decoded bytes for each byte of its text.
	workPerByte, spareWork = 128, 64 << 10
)

// search looks for a target in a text, and in all that the text may be an encoding of.
type search struct {
	target
	work int
	// scratch has the decoded text of each layer, and digits those of a base64 run.
	scratch, digits [mostLayers + 1][]byte
}

var searches = sync.Pool{New: func() any { return new(search) }}

// in returns the stretches of text that hold the target, in no order. They may overlap.
func (t target) in(text string) []span {
	if len(text) < t.shortest {
		return nil
	}
	s := searches.Get().(*search)
	s.target, s.work = t, spareWork+workPerByte*len(text)
	s.scratch[0] = append(s.scratch[0][:0], text...)
	found := s.layer(s.scratch[0], 0, nil)
	if s.work < 0 {
		found = append(found, span{end: len(text), cause: unsearched})
	}
	if len(text) <= spareWork {
		searches.Put(s)
	}
	return found
}

func (s *search) layer(text []byte, depth int, found []span) []span {
	if s.work -= len(text); s.work < 0 || len(text) < s.shortest {
		return found
	}
	return s.below(text, depth, s.find(text, found))
}

// below searches what the text decodes to.
func (s *search) below(text []byte, depth int, found []span) []span {
	if depth == mostLayers {
		return found
	}
	for _, e := range escapings {
		if bytes.IndexByte(text, e.needs) < 0 {
			continue
		}
		decoded := e.undo(s.scratch[depth+1][:0], text)
		if s.scratch[depth+1] = decoded; !bytes.Equal(decoded, text) {
			before := len(found)
			found = s.layer(decoded, depth+1, found)
			e.locate(found[before:], text)
		}
	}
	for _, a := range alphabets {
		for start, end := a.nextRun(text, 0, s.shortest); start < end; start, end = a.nextRun(text, end, s.shortest) {
			before := len(found)
			found = s.run(a, text[start:end], depth+1, found)
			// The digits beside a secret's own share bits with it, so the whole run goes.
			for i := before; i < len(found); i++ {
				found[i].start, found[i].end = start, end
			}
		}
	}
	return found
}

// run tries every alignment, because other text may stand right before the digits.
func (s *search) run(a *alphabet, run []byte, depth int, found []span) []span {
	digits := a.digitsOf(s.digits[depth][:0], run)
	s.digits[depth] = digits
	for skip := 0; skip < a.alignments && (len(digits)-skip)*a.bits >= s.shortest*8; skip++ {
		s.scratch[depth] = a.decode(s.scratch[depth][:0], digits[skip:])
		found = s.binary(s.scratch[depth], depth, found)
	}
	return found
}

// binary searches bytes that are mostly noise. Only their readable parts are decoded further.
func (s *search) binary(data []byte, depth int, found []span) []span {
	if s.work -= len(data); s.work < 0 {
		return found
	}
	found = s.find(data, found)
	if unpacked, isWhole := gunzip(data, s.work); !isWhole {
		s.work = -1
	} else if unpacked != nil && depth < mostLayers {
		return s.binary(unpacked, depth+1, found)
	}
	for start, end := nextReadable(data, 0, s.shortest); start < end; start, end = nextReadable(data, end, s.shortest) {
		found = s.below(data[start:end], depth, found)
	}
	return found
}
