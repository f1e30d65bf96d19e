package copies

import (
	"hash/maphash"

	"github.com/pvwire/pvwire/internal/tree"
)

// Pool keeps a file's plain texts until all secrets are known, so that only the
// records with a leak have to be read again. The texts are a small part of most files.
type Pool struct {
	// chunks are filled one after another. Growing one buffer would double the peak.
	chunks []chunk
	size   int
	// Room is how many more bytes the pools of a run may take.
	Room *int
	// recent has the texts that need not be kept again, by their hashes.
	recent     *recentTexts
	overflowed bool
}

type recentTexts [1 << 12]struct {
	hash uint64
	text *pooledText
}

// chunk never outgrows the capacity of its slices, so a pointer to one of its texts stays valid.
type chunk struct {
	bytes []byte
	texts []pooledText
}

// pooledText says where in its chunk a text is kept, and which records from first to last may have it.
type pooledText struct{ start, end, first, last int32 }

const (
	// MostPooled is the Room that the pools of one run start with.
	MostPooled = 16 << 20
	chunkSize  = 64 << 10
)

var poolSeed = maphash.MakeSeed()

// AddAll adds the plain texts in a value. Records come in order.
func (p *Pool) AddAll(record int, n tree.Node) {
	if p.overflowed || n.IsSecret() {
		return
	}
	n = n.Data()
	EachOwnText(n, func(text string) { p.add(int32(record), text) })
	p.add(int32(record), joinedShortItems(n))
	for _, child := range n.Children() {
		p.AddAll(record, child)
	}
}

// EachOwnText calls f on the texts that have no path of their own below a plain node: a
// string itself, a long number's digits, the keys of a map, and all that is in an asset, an archive or a reference.
func EachOwnText(n tree.Node, f func(string)) {
	switch tag := n.Tag(); tag {
	case tree.String, tree.Bytes:
		text, _ := n.Text()
		f(text)
	case tree.Number:
		f(LongNumber(n.Float()))
	case tree.Map:
		for i := range n.Len() {
			f(n.KeyAt(i))
		}
	case tree.Asset, tree.Archive, tree.Ref:
		for _, key := range []string{"text", "uri", "id"} {
			f(n.TextField(key))
		}
		members, _ := n.Field("assets")
		for _, member := range members.Children() {
			EachOwnText(member, f)
		}
	}
}

func (p *Pool) add(record int32, text string) {
	if len(text) < MinLength || p.overflowed {
		return
	}
	if p.recent == nil {
		p.recent = new(recentTexts)
	}
	hash := maphash.String(poolSeed, text)
	slot := &p.recent[hash%uint64(len(p.recent))]
	if slot.hash == hash && slot.text != nil {
		slot.text.last = record
		return
	}
	const perText = 16
	p.size, *p.Room = p.size+len(text)+perText, *p.Room-len(text)-perText
	if *p.Room < 0 {
		*p.Room += p.size
		*p = Pool{overflowed: true}
		return
	}
	c := p.chunkFor(text)
	start := len(c.bytes)
	c.bytes = append(c.bytes, text...)
	c.texts = append(c.texts, pooledText{int32(start), int32(len(c.bytes)), record, record})
	slot.hash, slot.text = hash, &c.texts[len(c.texts)-1]
}

// chunkFor returns the last chunk, which is a new one if the text would not fit.
func (p *Pool) chunkFor(text string) *chunk {
	if len(p.chunks) > 0 {
		if c := &p.chunks[len(p.chunks)-1]; len(c.bytes)+len(text) <= cap(c.bytes) && len(c.texts) < cap(c.texts) {
			return c
		}
	}
	const usualLength = 32
	size := min(p.size, chunkSize)
	p.chunks = append(p.chunks, chunk{make([]byte, 0, max(len(text), size)), make([]pooledText, 0, size/usualLength+1)})
	return &p.chunks[len(p.chunks)-1]
}

// Close says that no more texts will be added.
func (p *Pool) Close() { p.recent = nil }

// RecordsWith returns a test of whether a record may have a text that leaks, or nil if none has.
func (p *Pool) RecordsWith(leaks func(text string) bool) func(record int) bool {
	if p.overflowed {
		return func(int) bool { return true }
	}
	var suspects []bool
	for _, c := range p.chunks {
		all := string(c.bytes)
		for _, t := range c.texts {
			// The texts are in the order of their first records.
			if int(t.last) >= len(suspects) && leaks(all[t.start:t.end]) {
				for record := len(suspects); record <= int(t.last); record++ {
					suspects = append(suspects, record >= int(t.first))
				}
			}
		}
	}
	if suspects == nil {
		return nil
	}
	return func(record int) bool { return record < len(suspects) && suspects[record] }
}
