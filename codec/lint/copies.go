package lint

import (
	"hash/maphash"
	"iter"

	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/internal/visit"
)

// copyFinder finds secret strings that also stand unmarked. It keeps hashes, so
// that a large file need not stay in memory.
type copyFinder struct {
	seed    maphash.Seed
	secrets map[uint64]bool
	// plain is in chunks, because growing one slice would double the peak.
	plain [][]uint64
}

const plainChunk = 8 << 10

func newCopyFinder() *copyFinder {
	return &copyFinder{seed: maphash.MakeSeed(), secrets: map[uint64]bool{}, plain: [][]uint64{nil}}
}

func (f *copyFinder) note(n tree.Node, inSecret bool) {
	text, ok := n.CopyableText()
	switch {
	case !ok:
	case n.IsSecret():
		f.secrets[maphash.String(f.seed, text)] = true
	case !inSecret:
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

func (f *copyFinder) findings(bags iter.Seq[Bag]) []Finding {
	suspects := f.suspects()
	if len(suspects) == 0 {
		return nil
	}
	var copies []Finding
	var texts []string
	originals := map[string]Finding{}
	for bag := range bags {
		c := visit.Cursor{Start: bag.Path}
		c.Walk(tree.Node(bag.Value), func(n tree.Node) bool {
			text, ok := n.CopyableText()
			if !ok || !suspects[maphash.String(f.seed, text)] {
				return true
			}
			if _, seen := originals[text]; n.IsSecret() && !seen {
				originals[text] = bag.finding("", "", c.Path(), "", "")
			} else if !n.IsSecret() && !c.InSecret() {
				texts = append(texts, text)
				copies = append(copies, bag.finding(SecretCopy, Warning, c.Path(), "",
					"mark this copy secret too (for an output, with additionalSecretOutputs), and change the secret: it was stored in the clear"))
			}
			return true
		})
	}
	found := copies[:0]
	for i, finding := range copies {
		if original, ok := originals[texts[i]]; ok {
			finding.Message = "this plain string repeats the secret at " + original.Path.String()
			if original.Resource != finding.Resource && original.Resource != "" {
				finding.Message += " of " + string(original.Resource)
			}
			found = append(found, finding)
		}
	}
	return found
}
