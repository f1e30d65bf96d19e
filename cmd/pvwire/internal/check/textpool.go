package check

import (
	"hash/maphash"
	"strings"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
)

// textPool keeps a file's plain texts until all its secrets are known, so that a file with
// no leak is read only once. They are a small part of most files.
type textPool struct {
	chunks []*textChunk
	// recent has the hashes of texts that need not be kept again.
	recent     [1 << 13]uint64
	size       int
	overflowed bool
}

// textChunk is texts one after another, and where each ends.
type textChunk struct {
	texts strings.Builder
	ends  []int32
}

const (
	chunkSize  = 256 << 10
	mostPooled = 16 << 20
)

var poolSeed = maphash.MakeSeed()

func (p *textPool) addAll(n inspect.Node) {
	if p.overflowed || n.IsSecret() {
		return
	}
	n = n.Data()
	eachOwnText(n, p.add)
	for _, child := range n.Children() {
		p.addAll(child)
	}
}

// eachOwnText calls f on the texts that have no path of their own below a plain node: a
// string itself, the keys of a map, and all that is in an asset, an archive or a reference.
func eachOwnText(n inspect.Node, f func(string)) {
	switch tag := n.Tag(); tag {
	case inspect.String, inspect.Bytes:
		f(n.Text())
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

func (p *textPool) add(text string) {
	if len(text) < lint.MinCopyLength {
		return
	}
	hash := maphash.String(poolSeed, text)
	slot := &p.recent[hash%uint64(len(p.recent))]
	if *slot == hash {
		return
	}
	if *slot, p.size = hash, p.size+len(text)+4; p.size > mostPooled {
		p.chunks, p.overflowed = nil, true
		return
	}
	if len(p.chunks) == 0 || p.chunks[len(p.chunks)-1].texts.Len()+len(text) > chunkSize {
		p.chunks = append(p.chunks, &textChunk{})
		p.chunks[len(p.chunks)-1].texts.Grow(min(chunkSize, 4*p.size))
	}
	chunk := p.chunks[len(p.chunks)-1]
	chunk.texts.WriteString(text)
	chunk.ends = append(chunk.ends, int32(chunk.texts.Len()))
}

// any reports whether a text may pass a test. It is sure to, unless the pool overflowed.
func (p *textPool) any(test func(string) bool) bool {
	for _, chunk := range p.chunks {
		start := int32(0)
		for _, end := range chunk.ends {
			if test(chunk.texts.String()[start:end]) {
				return true
			}
			start = end
		}
	}
	return p.overflowed
}
