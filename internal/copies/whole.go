package copies

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"strconv"
	"strings"

	"github.com/pvwire/pvwire/internal/tree"
)

// One item of a secret list may be harmless, as a region is. A plain copy of the whole list
// or map gives the secret away all the same.
//
// Hashing every plain list and map would be slow. So such a secret is learned as two digests:
// that of the whole, and that of its longest text. Only a record that has this text is searched
// for the whole.

// tallestWhole bounds how often one part of a value is hashed.
const tallestWhole = 16

// someWhole is a marker that is learned with every secret list or map. If a set lacks it, the
// search for those is skipped.
var someWhole, someWholeID = digest(maphash.String(poolSeed, "")), IDOf(someWhole)

func isWhole(n tree.Node) bool {
	return (n.Tag() == tree.List || n.Tag() == tree.Map) && n.Height() <= tallestWhole
}

// whole learns a secret that is a list or a map.
func (learn Learner) whole(n tree.Node) {
	if !isWhole(n) {
		return
	}
	longest, leaves := longestText(n)
	if IsCopyable(longest) && (leaves > 1 || !isOrdinaryName(longest)) {
		learn(Part{Text: digest(hashOfData(n)), Weight: Report})
		learn(Part{Text: digest(^maphash.String(poolSeed, longest)), Weight: MaskOnly})
		learn(Part{Text: someWhole, Weight: MaskOnly})
	}
}

// longestText returns the longest of the texts that a [Pool] would keep of a value, keys aside.
func longestText(n tree.Node) (longest string, leaves int) {
	if n = n.Data(); n.Tag() != tree.Map {
		EachOwnText(n, func(text string) { longest = longer(longest, text) })
		if longest = longer(longest, joinedShortItems(n)); n.Tag() != tree.List {
			return longest, 1
		}
	}
	for _, child := range n.Children() {
		text, count := longestText(child)
		longest, leaves = longer(longest, text), leaves+count
	}
	return longest, leaves
}

func longer(a, b string) string {
	if len(b) > len(a) {
		return b
	}
	return a
}

// joinedShortItems returns one text for a list whose items are each too short to recognise, such
// as recovery codes. For any other node, and for a list that is too short in all, it returns "".
func joinedShortItems(n tree.Node) string {
	const leastItems = 3
	if n.Tag() != tree.List || n.Len() < leastItems {
		return ""
	}
	var joined strings.Builder
	for _, item := range n.Items() {
		text, isText := item.Data().Text()
		if item.Data().Tag() == tree.Number {
			text, isText = strconv.FormatFloat(item.Data().Float(), 'g', -1, 64), true
		}
		if !isText || len(text) >= MinLength {
			return ""
		}
		joined.WriteString(text)
	}
	if joined.Len() < 2*MinLength {
		return ""
	}
	return joined.String()
}

// hashOfData ignores the marks in a value.
func hashOfData(n tree.Node) uint64 {
	type state struct {
		hash uint64
		text string
		part uint64
	}
	n = n.Data()
	own := state{hash: uint64(n.Tag())}
	inner := 0
	switch text, isText := n.Text(); {
	case isText:
		own.text = text
	case n.Tag() == tree.Number:
		own.part = math.Float64bits(n.Float())
	case n.Tag() == tree.Bool && n.Bool():
		own.part = 1
	case n.Tag() >= tree.List: // A list, a map or an envelope.
		inner = n.Len()
	}
	hash := maphash.Comparable(poolSeed, own)
	for i := range inner {
		hash = maphash.Comparable(poolSeed, state{hash, n.KeyAt(i), hashOfData(n.Child(i))})
	}
	return hash
}

// digest turns a hash into a text that a [Set] can learn. No real file has such a text.
func digest(hash uint64) string {
	var text [16]byte
	binary.LittleEndian.PutUint64(text[:], hash)
	return string(text[:])
}

// IsInWhole reports whether a plain text may be part of a copy of a secret list or map, which
// only [Set.LeakAt] can tell.
func (s *Set) IsInWhole(text string) bool {
	if _, hasAny := s.texts.origins[someWholeID]; !hasAny {
		return false
	}
	_, is := s.texts.origins[IDOf(digest(^maphash.String(poolSeed, text)))]
	return is
}

// wholeCopiedBy returns the secret that a plain list or map is equal to, or 0. A leak further
// down says more, so then it also returns 0.
func (s *Set) wholeCopiedBy(n tree.Node, files []int) ID {
	if !isWhole(n) || n.Has(tree.HasSecret) {
		return 0
	}
	id := IDOf(digest(hashOfData(n)))
	if s.texts.origins[id].weight != Report || s.leaksBelow(n, files) {
		return 0
	}
	return id
}

func (s *Set) leaksBelow(n tree.Node, files []int) bool {
	for _, child := range n.Data().Children() {
		if leak := s.LeakAt(child, files...); leak.Secret != 0 || s.leaksBelow(child, files) {
			return true
		}
	}
	return false
}
