package secrets

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/secret"
)

// textSet finds any of many texts inside another. It keeps only hashes and first bytes, so
// its memory does not grow with the length of the secrets, and a comparison takes the same
// time for any length. The zero textSet is empty.
type textSet struct {
	// added has the hash of each text, and hashes that of each of its spellings.
	added, hashes map[uint64]bool
	// lengths has, for the first bytes of a spelling, the lengths that there are, longest first.
	lengths map[uint64][]length
	// filter has a bit for each key of lengths, and rules out most places quickly.
	filter []uint64
}

// length comes with the power of hashBase that shifts a hash by that many bytes.
type length struct {
	bytes int
	power uint64
}

const (
	startSize  = lint.MinCopyLength
	filterBits = 22
)

func startOf(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:startSize])) }

func filterSlot(start uint64) (word, bit uint64) {
	slot := start * 0x9e3779b97f4a7c15 >> (64 - filterBits)
	return slot / 64, 1 << (slot % 64)
}

// add notes a secret's text as it is, and as it stands in JSON text and in URLs.
func (s *textSet) add(text string) {
	if !lint.IsCopyable(text) {
		return
	}
	if s.added == nil {
		*s = textSet{map[uint64]bool{}, map[uint64]bool{}, map[uint64][]length{}, make([]uint64, 1<<filterBits/64)}
	}
	hash := extendHash(0, text)
	if s.added[hash] {
		return
	}
	s.added[hash] = true
	s.addSpelling(text)
	inQuery := url.QueryEscape(text)
	if inQuery == text {
		return
	}
	s.addSpelling(inQuery)
	s.addSpelling(url.PathEscape(text))
	inGoJSON, _ := json.Marshal(text) // A string always marshals.
	s.addSpelling(string(inGoJSON[1 : len(inGoJSON)-1]))
	inJSON, _ := jsontext.AppendQuote(nil, text) // Bytes that are not UTF-8 are replaced.
	s.addSpelling(string(inJSON[1 : len(inJSON)-1]))
}

func (s *textSet) addSpelling(text string) {
	start := startOf(text)
	word, bit := filterSlot(start)
	s.filter[word] |= bit
	s.hashes[extendHash(0, text)] = true
	at, known := slices.BinarySearchFunc(s.lengths[start], len(text), func(l length, bytes int) int { return bytes - l.bytes })
	if !known {
		s.lengths[start] = slices.Insert(s.lengths[start], at, length{len(text), powerOfBase(len(text))})
	}
}

// mask returns text with the mask in place of each stretch that secrets cover.
//
// Time is linear. Only a great many secrets that start alike and differ in length could
// make it more, and a text that takes too many tries is masked as a whole.
func (s *textSet) mask(text string) string {
	const triesPerByte, spareTries = 8, 4096
	var masked strings.Builder
	hashes := prefixHashes{text: text}
	done, tries := 0, spareTries+triesPerByte*len(text)
	for at := 0; s.filter != nil && at+startSize <= len(text); at++ {
		start := startOf(text[at:])
		if word, bit := filterSlot(start); s.filter[word]&bit == 0 {
			continue
		}
		for _, l := range s.lengths[start] {
			end := at + l.bytes
			if tries--; tries < 0 {
				return secret.Mask
			} else if end <= done {
				break
			} else if end > len(text) || !s.hashes[hashes.of(at, l)] {
				continue
			}
			if at >= done {
				masked.WriteString(text[done:at])
				masked.WriteString(secret.Mask)
			}
			done = end
		}
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// The hash is a polynomial modulo a prime, at a random point. Two texts collide with a
// chance of about their length in 2^61, and a collision only hides too much.
const hashPrime = 1<<61 - 1

var hashBase = 256 + rand.Uint64N(hashPrime-256)

func multiply(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return reduce((high<<3 | low>>61) + low&hashPrime)
}

func reduce(x uint64) uint64 {
	if x >= hashPrime {
		return x - hashPrime
	}
	return x
}

func extendHash(hash uint64, text string) uint64 {
	for i := range len(text) {
		hash = reduce(multiply(hash, hashBase) + uint64(text[i]) + 1)
	}
	return hash
}

func powerOfBase(exponent int) uint64 {
	power := uint64(1)
	for square := hashBase; exponent > 0; exponent, square = exponent/2, multiply(square, square) {
		if exponent%2 == 1 {
			power = multiply(power, square)
		}
	}
	return power
}

// prefixHashes gives the hash of any stretch of a text in constant time. It keeps the hash
// of every stride-th prefix, as far as it has been asked.
type prefixHashes struct {
	text string
	kept []uint64
}

const stride = 8

func (p *prefixHashes) upTo(end int) uint64 {
	if p.kept == nil {
		p.kept = make([]uint64, 1, len(p.text)/stride+1)
	}
	for last := len(p.kept) - 1; last < end/stride; last++ {
		p.kept = append(p.kept, extendHash(p.kept[last], p.text[last*stride:][:stride]))
	}
	return extendHash(p.kept[end/stride], p.text[end/stride*stride:end])
}

func (p *prefixHashes) of(at int, l length) uint64 {
	return reduce(p.upTo(at+l.bytes) + hashPrime - multiply(p.upTo(at), l.power))
}
