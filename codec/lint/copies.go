package lint

import (
	"hash/maphash"
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/secret"
	"github.com/pvwire/pvwire/sig"
)

// MinCopyLength is the length in bytes from which a string is taken for a copy of a
// secret. Shorter strings are too often equal by chance.
const MinCopyLength = 8

// IsCopyable reports whether a secret's text can be recognised where it stands
// unmarked. It cannot if it is short, or is a mask or a sentinel.
func IsCopyable(text string) bool {
	return len(text) >= MinCopyLength && text != secret.Mask && !sig.IsUnknown(text)
}

// copyFinder finds secret strings that also stand unmarked. It keeps hashes, so
// that a large file need not stay in memory.
type copyFinder struct {
	seed    maphash.Seed
	secrets map[uint64]bool
	// plain is in chunks, because growing one slice would double the peak.
	plain [][]uint64
}

const (
	plainChunk = 8 << 10
	// mostCopies bounds the findings that wait until their originals are known.
	mostCopies = 1 << 20
)

func newCopyFinder() *copyFinder {
	return &copyFinder{seed: maphash.MakeSeed(), secrets: map[uint64]bool{}, plain: [][]uint64{nil}}
}

func (f *copyFinder) note(n inspect.Node, text string) {
	switch {
	case !IsCopyable(text):
	case n.IsSecret():
		f.secrets[maphash.String(f.seed, text)] = true
	case !n.InSecret():
		if len(f.plain[len(f.plain)-1]) == plainChunk {
			f.plain = append(f.plain, make([]uint64, 0, plainChunk))
		}
		last := &f.plain[len(f.plain)-1]
		*last = append(*last, maphash.String(f.seed, text))
	}
}

func (f *copyFinder) suspects() map[uint64]bool {
	suspects := map[uint64]bool{}
	for _, chunk := range f.plain {
		for _, hash := range chunk {
			if f.secrets[hash] {
				suspects[hash] = true
			}
		}
	}
	return suspects
}

// report reads the bags again, to find the places of the strings whose hashes matched.
func (f *copyFinder) report(bags iter.Seq[Bag], emit func(Finding) bool) {
	suspects := f.suspects()
	if len(suspects) == 0 {
		return
	}
	type plainCopy struct {
		hash    uint64
		finding Finding
	}
	var copies []plainCopy
	originals := map[uint64]Finding{}
	for bag := range bags {
		inspect.Reveal(bag.Value).Walk(bag.Path, func(n inspect.Node, path func() codec.Path) bool {
			hash := maphash.String(f.seed, n.Data().Text())
			if !suspects[hash] {
				return true
			}
			if _, seen := originals[hash]; n.IsSecret() && !seen {
				originals[hash] = bag.finding("", "", path(), "", "")
			} else if !n.IsSecret() && !n.InSecret() && len(copies) < mostCopies {
				copies = append(copies, plainCopy{hash, bag.finding(SecretCopy, Warning, path(), "",
					"mark this copy secret too (for an output, with additionalSecretOutputs), and change the secret: it was stored in the clear")})
			}
			return true
		})
	}
	for _, c := range copies {
		original := originals[c.hash]
		c.finding.Message = "this plain string repeats the secret at " + original.Path.String()
		if original.Resource != c.finding.Resource && original.Resource != "" {
			c.finding.Message += " of " + string(original.Resource)
		}
		if !emit(c.finding) {
			return
		}
	}
}
