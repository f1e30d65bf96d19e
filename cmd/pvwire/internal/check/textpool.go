package check

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
)

// textPool keeps a file's plain texts until all its secrets are known, so that only the
// records with a leak have to be read again. The texts are a small part of most files.
type textPool struct {
	// texts has one text after another, and ends says where each ends.
	texts strings.Builder
	ends  []int32
	// uses lists the numbers of each record's texts. firstUse is indexed by records.
	uses, firstUse []int32
	// recent has the numbers of texts that need not be kept again, by their hashes.
	recent     [1 << 13]int32
	overflowed bool
}

const mostPooled = 16 << 20

var poolSeed = maphash.MakeSeed()

// addAll adds the plain texts in a value. Records come in order.
func (p *textPool) addAll(record int, n inspect.Node) {
	if p.overflowed || n.IsSecret() {
		return
	}
	for len(p.firstUse) <= record {
		p.firstUse = append(p.firstUse, int32(len(p.uses)))
	}
	n = n.Data()
	eachOwnText(n, p.add)
	for _, child := range n.Children() {
		p.addAll(record, child)
	}
}

// eachOwnText calls f on the texts that have no path of their own below a plain node: a
// string itself, a long number's digits, the keys of a map, and all that is in an asset, an archive or a reference.
func eachOwnText(n inspect.Node, f func(string)) {
	switch tag := n.Tag(); tag {
	case inspect.String, inspect.Bytes:
		f(n.Text())
	case inspect.Number:
		f(secrets.LongNumber(n))
	case inspect.Map:
		for i := range n.Len() {
			f(n.Key(i))
		}
	case inspect.Asset, inspect.Archive, inspect.Ref:
		for _, key := range []string{"text", "uri", "id"} {
			f(n.Field(key).Text())
		}
		for _, member := range n.Field("assets").Children() {
			eachOwnText(member, f)
		}
	}
}

func (p *textPool) text(number int32) string {
	if number == 0 {
		return ""
	}
	return p.texts.String()[p.ends[number-1]:p.ends[number]]
}

func (p *textPool) add(text string) {
	if len(text) < lint.MinCopyLength || p.overflowed {
		return
	}
	if p.texts.Len()+len(text)+4*(len(p.ends)+len(p.uses)) > mostPooled {
		*p = textPool{overflowed: true}
		return
	}
	if p.ends == nil {
		p.ends = []int32{0}
	}
	number := &p.recent[maphash.String(poolSeed, text)%uint64(len(p.recent))]
	if p.text(*number) != text {
		p.texts.WriteString(text)
		*number, p.ends = int32(len(p.ends)), append(p.ends, int32(p.texts.Len()))
	}
	p.uses = append(p.uses, *number)
}

// recordsWith returns a test of whether a record may have a text that leaks, or nil if none has.
func (p *textPool) recordsWith(leaks func(text string) bool) func(record int) bool {
	if p.overflowed {
		return func(int) bool { return true }
	}
	leaking := make([]bool, len(p.ends))
	for number := range leaking {
		leaking[number] = leaks(p.text(int32(number)))
	}
	if !slices.Contains(leaking, true) {
		return nil
	}
	firstUse := append(slices.Clone(p.firstUse), int32(len(p.uses)))
	return func(record int) bool {
		return record < len(p.firstUse) && slices.ContainsFunc(p.uses[firstUse[record]:firstUse[record+1]], func(number int32) bool { return leaking[number] })
	}
}
