package lint

import (
	"iter"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/internal/copies"
	"github.com/pvwire/pvwire/internal/tree"
)

// MinCopyLength is the length in bytes from which a string is taken for a copy of a
// secret. Shorter strings are too often equal by chance.
const MinCopyLength = 8

// IsCopyable reports whether a secret's text can be recognised where it stands
// unmarked. It cannot if it is short, or is a mask or a sentinel.
func IsCopyable(text string) bool { return copies.IsCopyable(text) }

// copyFinder finds secrets that also stand unmarked. It keeps hashes of the secrets and a
// bounded pool of the plain texts, so that a large file need not stay in memory.
type copyFinder struct {
	secrets copies.Set
	plain   copies.Pool
	// bagCount and secretCount number what has been noted, in the order of the bags.
	bagCount, secretCount int
}

// mostCopies bounds the findings that wait until their originals are known.
const mostCopies = 1 << 20

func newCopyFinder() *copyFinder {
	return &copyFinder{plain: copies.Pool{Room: new(copies.MostPooled)}}
}

func (f *copyFinder) note(bag Bag) {
	f.plain.AddAll(f.bagCount, tree.Node(bag.Value))
	f.bagCount++
	eachSecret(bag, func(secret inspect.Node, _ func() codec.Path) {
		f.secrets.Learner(0, f.secretCount).Value(tree.Node(secret.Value()))
		f.secretCount++
	})
}

func eachSecret(bag Bag, f func(secret inspect.Node, path func() codec.Path)) {
	inspect.Reveal(bag.Value).Walk(bag.Path, func(n inspect.Node, path func() codec.Path) bool {
		if n.IsSecret() {
			f(n, path)
		}
		return !n.IsSecret() && n.HoldsOpenSecret()
	})
}

// plainCopy is a finding that still lacks the place of its original.
type plainCopy struct {
	Finding
	leak copies.Leak
}

// report reads the bags again if some text leaks: once for the copies, and once for their originals.
func (f *copyFinder) report(bags iter.Seq[Bag], emit func(Finding) bool) {
	if f.secrets.Size() == 0 {
		return
	}
	mayLeak := f.plain.RecordsWith(func(text string) bool { return f.secrets.LeakIn(text, 0).Secret != 0 || f.secrets.IsInWhole(text) })
	if mayLeak == nil {
		return
	}
	var found []plainCopy
	number := 0
	for bag := range bags {
		if mayLeak(number) {
			found = f.appendCopies(found, bag)
		}
		number++
	}
	originals := f.originalsOf(found, bags)
	for _, c := range found {
		_, secretNumber := f.secrets.Origin(c.leak.Secret)
		original := originals[secretNumber]
		if c.Message = c.leak.Cause(original.Path.String()); original.Resource != c.Resource && original.Resource != "" {
			c.Message += " of " + string(original.Resource)
		}
		if !emit(c.Finding) {
			return
		}
	}
}

func (f *copyFinder) appendCopies(found []plainCopy, bag Bag) []plainCopy {
	inspect.Of(bag.Value).Walk(bag.Path, func(n inspect.Node, path func() codec.Path) bool {
		if leak := f.secrets.LeakAt(tree.Node(n.Value()), 0); leak.Secret != 0 && len(found) < mostCopies {
			found = append(found, plainCopy{bag.finding(SecretCopy, Warning, path(), "", copies.MarkIt), leak})
		}
		return !n.IsSecret()
	})
	return found
}

// originalsOf returns the places of the secrets that were copied, by their numbers.
func (f *copyFinder) originalsOf(found []plainCopy, bags iter.Seq[Bag]) map[int]Finding {
	originals := map[int]Finding{}
	for _, c := range found {
		_, number := f.secrets.Origin(c.leak.Secret)
		originals[number] = Finding{}
	}
	number := 0
	for bag := range bags {
		eachSecret(bag, func(_ inspect.Node, path func() codec.Path) {
			if _, isWanted := originals[number]; isWanted {
				originals[number] = bag.finding("", "", path(), "", "")
			}
			number++
		})
	}
	return originals
}
