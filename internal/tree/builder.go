package tree

import (
	"math"
	"slices"
	"strings"
	"sync"
)

// Builder makes containers bottom-up. A decoder takes a Mark, pushes the
// children, and closes them with List or Map.
type Builder struct {
	stack     []Node
	stackUsed int
	sorter    sorter
	few       [fewWords]uint64
	// Containers are sliced from larger chunks, to save allocations. The nodes own the chunks.
	chunk     []Node
	chunkSize int
	allocated int
	// chained says that a value began in an earlier chunk and continues in this one.
	chained bool
	// scratch is the first chunk of a scratch builder. It grows to fit the trees that were built.
	scratch     []Node
	usesScratch bool
}

const (
	minChunk   = 16
	maxChunk   = 2000
	minScratch = 512
	// These keep a pooled Builder's scratch chunk to 512 KiB, and its stack to 1 MiB.
	maxScratch = 1 << 15
	maxPooled  = 1 << 16
)

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns a Builder for about that many keys and values.
func NewBuilder(expected int) *Builder {
	b := builders.Get().(*Builder)
	b.chunkSize, b.allocated = min(max(expected, minChunk), maxChunk), 0
	return b
}

// NewScratchBuilder returns a Builder whose nodes may be used only until Release. Most
// trees then cost no allocation.
func NewScratchBuilder() *Builder {
	b := NewBuilder(minScratch)
	if b.scratch == nil {
		b.scratch = make([]Node, minScratch)
	}
	b.chunk, b.usesScratch = b.scratch, true
	return b
}

// Release returns the Builder to its pool, after wiping it, since it may have held secrets.
func (b *Builder) Release() {
	b.Drop(0)
	clear(b.stack[:b.stackUsed])
	b.sorter.wipe()
	clear(b.few[:])
	if b.usesScratch {
		b.wipeScratch()
	}
	b.stackUsed, b.chunk, b.chained, b.usesScratch = 0, nil, false, false
	if cap(b.stack) <= maxPooled {
		builders.Put(b)
	}
}

func (b *Builder) wipeScratch() {
	if b.allocated == 0 {
		clear(b.scratch[:len(b.scratch)-len(b.chunk)])
		return
	}
	clear(b.scratch)
	if size := min(len(b.scratch)+b.allocated, maxScratch); size > len(b.scratch) {
		b.scratch = make([]Node, size)
	}
}

// Separate must be called between the values of a stream. A value that spans two chunks
// links them. Without a break in that chain, each chunk would keep all earlier ones alive.
func (b *Builder) Separate() {
	if b.chained || len(b.chunk) < b.chunkSize/16 {
		b.chunk, b.chained = nil, false
	}
}

// Mark returns the place where the next container's children start.
func (b *Builder) Mark() int { return len(b.stack) }

// Push adds a list's item.
func (b *Builder) Push(item Node) { b.stack = append(b.stack, item) }

// PushEntry adds a map's entry, in any order. The key must be UTF-8.
func (b *Builder) PushEntry(key string, value Node) {
	b.stack = append(b.stack, textNode(String, 0, key), value)
}

// Pushed returns what was pushed since mark. It is valid until the next push.
func (b *Builder) Pushed(mark int) []Node { return b.stack[mark:] }

// Drop forgets all that was pushed since mark.
func (b *Builder) Drop(mark int) {
	b.stackUsed = max(b.stackUsed, len(b.stack))
	b.stack = b.stack[:mark]
}

// List closes the items pushed since mark.
func (b *Builder) List(mark int) Node {
	items := b.stack[mark:]
	slots := b.slots(len(items))
	copy(slots[1:], items)
	b.Drop(mark)
	return newList(slots)
}

// Map closes the entries pushed since mark. Of equal keys the last one stays,
// and repeated says so. The result is a plain Map until [Classify] has seen it.
func (b *Builder) Map(mark int) (n Node, repeated bool) {
	entries := asEntries(b.stack[mark:])
	order, indexMask := b.few[:min(len(entries), fewWords)], uint64(fewIndexMask)
	if len(entries) > fewWords || !orderFew(entries, b.few[:]) {
		order, indexMask = b.sorter.order(entries), math.MaxUint64
	}
	slots := b.slots(2 * len(order))
	sorted := asEntries(slots[1:])[:len(order)]
	for i, word := range order {
		sorted[i] = entries[word&indexMask]
	}
	b.Drop(mark)
	return newMap(slots), len(order) < len(entries)
}

// Draft is a container that is filled in place, which is quicker than pushing when
// its length and order are known. It starts as nulls.
type Draft struct{ slots []Node }

// DraftList starts a list.
func (b *Builder) DraftList(length int) Draft { return Draft{b.slots(length)} }

// DraftMap starts a map of up to that many entries.
func (b *Builder) DraftMap(length int) Draft { return Draft{b.slots(2 * length)} }

// Items returns the places of a list's items.
func (d Draft) Items() []Node { return d.slots[1:] }

// Entries returns the places of a map's entries, to be filled in key order.
func (d Draft) Entries() []Entry { return asEntries(d.slots[1:]) }

// List closes a list.
func (d Draft) List() Node { return newList(d.slots) }

// Map closes a map of the first so many entries. It is plain until [Classify] has seen it.
func (d Draft) Map(length int) Node { return newMap(d.slots[:1+2*length]) }

func (b *Builder) slots(children int) []Node {
	n := children + 1
	if n > len(b.chunk) {
		return b.newChunk(n)
	}
	slots := b.chunk[:n:n]
	b.chunk = b.chunk[n:]
	return slots
}

// newChunk grows slowly after the first chunk, whose size was a guess at the whole,
// because the collector's work goes by what is allocated, used or not.
func (b *Builder) newChunk(n int) []Node {
	if n > b.chunkSize/2 {
		b.allocated += n
		b.chunkSize = min(max(b.chunkSize, b.allocated/4), maxChunk)
		return make([]Node, n)
	}
	chunk := make([]Node, b.chunkSize)
	b.chunk, b.chained = chunk[n:], b.chunk != nil
	b.allocated += b.chunkSize
	b.chunkSize = min(max(b.allocated/4, minChunk), maxChunk)
	return chunk[:n:n]
}

// NewList returns a list of a copy of the items.
func NewList(items ...Node) Node {
	slots := make([]Node, 1+len(items))
	copy(slots[1:], items)
	return newList(slots)
}

// NewMap returns a plain Map of the entries, whose keys must differ.
func NewMap(entries ...Entry) Node {
	slots := make([]Node, 1+2*len(entries))
	copy(asEntries(slots[1:]), entries)
	return newSortedMap(slots)
}

func newSortedMap(slots []Node) Node {
	if entries := asEntries(slots[1:]); !ascending(entries) {
		slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Key(), b.Key()) })
	}
	return newMap(slots)
}
