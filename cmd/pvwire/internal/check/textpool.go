package check

import (
	"hash/maphash"

	"github.com/pvwire/pvwire/cmd/pvwire/internal/secrets"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
)

// textPool keeps a file's plain texts until all secrets are known, so that only the
// records with a leak have to be read again. The texts are a small part of most files.
type textPool struct {
	// chunks have one text after another. Growing one buffer would double the peak.
	chunks [][]byte
	texts  []pooledText
	size   int
	// room is how many more bytes the pools of a run may take.
	room *int
	// recent has the texts that need not be kept again, by their hashes.
	recent     *recentTexts
	overflowed bool
}

type recentTexts [1 << 12]struct {
	hash   uint64
	number int32
}

// pooledText says where a text is kept, and which records from first to last may have it.
type pooledText struct{ chunk, start, end, first, last int32 }

const (
	mostPooled = 16 << 20
	chunkSize  = 64 << 10
)

var poolSeed = maphash.MakeSeed()

// addAll adds the plain texts in a value. Records come in order.
func (p *textPool) addAll(record int, n inspect.Node) {
	if p.overflowed || n.IsSecret() {
		return
	}
	n = n.Data()
	eachOwnText(n, func(text string) { p.add(int32(record), text) })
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

func (p *textPool) add(record int32, text string) {
	if len(text) < lint.MinCopyLength || p.overflowed {
		return
	}
	if p.recent == nil {
		p.recent = new(recentTexts)
	}
	hash := maphash.String(poolSeed, text)
	slot := &p.recent[hash%uint64(len(p.recent))]
	if slot.hash == hash {
		p.texts[slot.number].last = record
		return
	}
	const perText = 20
	p.size, *p.room = p.size+len(text)+perText, *p.room-len(text)-perText
	if *p.room < 0 {
		*p.room += p.size
		*p = textPool{overflowed: true}
		return
	}
	last := len(p.chunks) - 1
	if last < 0 || len(p.chunks[last])+len(text) > cap(p.chunks[last]) {
		p.chunks, last = append(p.chunks, make([]byte, 0, max(len(text), min(p.size, chunkSize)))), last+1
	}
	start := len(p.chunks[last])
	p.chunks[last] = append(p.chunks[last], text...)
	slot.hash, slot.number = hash, int32(len(p.texts))
	p.texts = append(p.texts, pooledText{int32(last), int32(start), int32(start + len(text)), record, record})
}

// close says that no more texts will be added.
func (p *textPool) close() { p.recent = nil }

// recordsWith returns a test of whether a record may have a text that leaks, or nil if none has.
func (p *textPool) recordsWith(leaks func(text string) bool) func(record int) bool {
	if p.overflowed {
		return func(int) bool { return true }
	}
	var suspects []bool
	for _, t := range p.texts {
		// The texts are in the order of their first records.
		if int(t.last) >= len(suspects) && leaks(string(p.chunks[t.chunk][t.start:t.end])) {
			for record := len(suspects); record <= int(t.last); record++ {
				suspects = append(suspects, record >= int(t.first))
			}
		}
	}
	if suspects == nil {
		return nil
	}
	return func(record int) bool { return record < len(suspects) && suspects[record] }
}
