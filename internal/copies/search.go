package copies

import (
	"bytes"
	"slices"
	"sync"
)

// span is a stretch of a text that has to be hidden.
type span struct {
	start, end int
	cause      cause
	// id is the secret, if the cause is copied or piece.
	id ID
	// matched is how many characters of the secret were found, if the cause is piece.
	matched int
}

type cause uint8

const (
	copied cause = iota
	piece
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
	// isForFinding passes over public keys and certificates, and leaves a piece as long as it is.
	isForFinding bool
}

const (
	// mostLayers is how many encodings are undone, one inside another.
	mostLayers = 5
	// mostSpans bounds the memory of one search.
	mostSpans = 1 << 20
	// mostScratch is the longest text whose scratch space is kept for the next search.
	mostScratch = 64 << 10
)

// workFor returns how many decoded bytes a search may go through. Escapes of several kinds
// can be undone in many orders, so a text can be made to take a thousand times its length.
func workFor(length int) int64 { return min(64*int64(length)+256<<10, 6*int64(length)+128<<20) }

// search looks for a target in a text, and in all that the text may be an encoding of.
type search struct {
	target
	work int64
	// hasLines says that a layer around the current one has line breaks.
	hasLines bool
	// isUnfolded says that one of those layers has joined them.
	isUnfolded bool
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
	s.target, s.work = t, workFor(len(text))
	s.scratch[0] = append(s.scratch[0][:0], text...)
	found := s.layer(s.scratch[0], 0, nil)
	if s.work < 0 || len(found) > mostSpans {
		found = append(found[:min(len(found), mostSpans)], span{end: len(text), cause: unsearched})
	}
	if len(text) <= mostScratch {
		searches.Put(s)
	}
	return found
}

func (s *search) layer(text []byte, depth int, found []span) []span {
	if s.work -= int64(len(text)); s.work < 0 || len(found) > mostSpans || len(text) < s.shortest {
		return found
	}
	return s.below(text, depth, s.findIn(text, found))
}

func (s *search) findIn(text []byte, found []span) []span {
	before := len(found)
	if found = s.find(text, found); s.isForFinding {
		return found[:before+len(withoutPublicKeys(text, found[before:]))]
	}
	// Where lines were joined, a token would seem to go on with the next line's first word.
	if !s.isUnfolded {
		fitToTokens(text, found[before:])
	}
	return found
}

// below searches what the text decodes to.
func (s *search) below(text []byte, depth int, found []span) []span {
	if depth == mostLayers {
		return found
	}
	// Lines are joined in the first layer that has them, and not again in each below it.
	hadLines := s.hasLines
	defer func() { s.hasLines = hadLines }()
	s.hasLines = hadLines || bytes.IndexByte(text, '\n') >= 0
	for _, e := range escapings {
		found = s.undone(e, text, depth+1, found, s.layer)
	}
	for i := 0; i < len(foldings) && !hadLines; i++ {
		found = s.undone(foldings[i], text, depth+1, found, s.unfolded)
	}
	s.hasLines = false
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

// undone searches the text with one escaping undone, if that changes it.
func (s *search) undone(e escaping, text []byte, depth int, found []span, searchIn func([]byte, int, []span) []span) []span {
	if s.work < 0 || bytes.IndexByte(text, e.needs) < 0 || e.applies != nil && !e.applies(text) {
		return found
	}
	decoded := e.undo(slices.Grow(s.scratch[depth][:0], len(text)), text)
	if s.scratch[depth] = decoded; bytes.Equal(decoded, text) {
		return found
	}
	if e.needs == '+' && bytes.IndexByte(text, '%') < 0 {
		// A text with + and no % is most likely base64. In a URL-encoded form, any inner escape
		// would have left a %.
		searchIn = s.lastLayer
	}
	before := len(found)
	found = searchIn(decoded, depth, found)
	e.locate(found[before:], text)
	return found
}

// unfolded searches text whose lines were joined. A writer folds a string right after it has
// escaped it, so one more layer is enough.
func (s *search) unfolded(text []byte, depth int, found []span) []span {
	s.isUnfolded = true
	defer func() { s.isUnfolded = false }()
	found = s.findIn(text, found)
	for i := 0; i < len(escapings) && depth < mostLayers; i++ {
		found = s.undone(escapings[i], text, depth+1, found, s.lastLayer)
	}
	return found
}

func (s *search) lastLayer(text []byte, _ int, found []span) []span { return s.findIn(text, found) }

// run decodes a run of digits from each of its first few offsets. Other text may stand right before
// the digits, so the true start is unknown.
func (s *search) run(a *alphabet, run []byte, depth int, found []span) []span {
	digits := a.digitsOf(slices.Grow(s.digits[depth][:0], len(run)), run)
	s.digits[depth] = digits
	for skip := 0; skip < a.alignments && (len(digits)-skip)*a.bits >= s.shortest*8; skip++ {
		s.scratch[depth] = a.decode(slices.Grow(s.scratch[depth][:0], len(digits)), digits[skip:])
		found = s.binary(s.scratch[depth], depth, found)
	}
	return found
}

// binary searches bytes that are mostly noise. Only their readable parts are decoded further. Gzip
// and UTF-16 are no layers of their own, since text has them only inside hex or base64.
func (s *search) binary(data []byte, depth int, found []span) []span {
	for unpacked := 0; data != nil && unpacked < mostLayers; unpacked++ {
		if s.work -= int64(len(data)); s.work < 0 || len(found) > mostSpans {
			return found
		}
		found = s.findIn(data, found)
		for _, text := range fromUTF16(data) {
			found = s.layer(text, depth, found)
		}
		for start, end := nextReadable(data, 0, s.shortest); start < end; start, end = nextReadable(data, end, s.shortest) {
			found = s.below(data[start:end], depth, found)
		}
		// Other text, such as the path of a URL, may have been decoded before the gzip data.
		var isWhole bool
		if data, isWhole = gunzip(data[max(bytes.Index(data, gzipMagic), 0):], s.work); !isWhole {
			s.work = -1
		}
	}
	return found
}
