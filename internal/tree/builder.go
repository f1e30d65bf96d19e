package tree

import (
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
	// Containers are cut from chunks, which belong to the nodes made from them.
	chunk     []Node
	chunkSize int
	// chained: the chunk was started in the middle of a value.
	chained bool
}

const (
	minChunk = 16
	maxChunk = 2048
	// maxPooled keeps the scratch space of a pooled Builder to about 1 MiB.
	maxPooled = 1 << 16
)

var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns a Builder for about that many keys and values.
func NewBuilder(expected int) *Builder {
	b := builders.Get().(*Builder)
	b.chunkSize = min(max(expected, minChunk), maxChunk)
	return b
}

// Release gives the Builder back, wiped of all that it saw.
func (b *Builder) Release() {
	b.Drop(0)
	clear(b.stack[:b.stackUsed])
	b.sorter.wipe()
	b.stackUsed, b.chunk, b.chained = 0, nil, false
	if cap(b.stack) <= maxPooled {
		builders.Put(b)
	}
}

// Separate comes between the values of a stream. A value that spans two chunks
// links them, and without a break each chunk would keep all earlier ones alive.
func (b *Builder) Separate() {
	if b.chained || len(b.chunk) < b.chunkSize/8 {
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
	order := b.sorter.order(entries)
	slots := b.slots(2 * len(order))
	sorted := asEntries(slots[1:])
	for i, at := range order {
		sorted[i] = entries[at]
	}
	b.Drop(mark)
	return newMap(slots), len(order) < len(entries)
}

func (b *Builder) slots(children int) []Node {
	n := children + 1
	if n > len(b.chunk) {
		if n > b.chunkSize/2 {
			return make([]Node, n)
		}
		b.chunk, b.chained = make([]Node, b.chunkSize), b.chunk != nil
		b.chunkSize = min(2*b.chunkSize, maxChunk)
	}
	slots := b.chunk[:n:n]
	b.chunk = b.chunk[n:]
	return slots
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
	own := asEntries(slots[1:])
	copy(own, entries)
	slices.SortFunc(own, func(a, b Entry) int { return strings.Compare(a.Key(), b.Key()) })
	return newMap(slots)
}
