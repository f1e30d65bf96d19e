package direct

import (
	"github.com/pvwire/pvwire/asset"
	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/resourceref"
)

// Builder receives one value from a [Route], from the top down. Each method but Key and Decline
// adds a value: the next item of the list that is open, the value for the last Key, or the whole.
//
// The Builder writes the envelopes and checks the limits. After a fault it stops calling the
// functions that it is given, so a recursion ends even on a value that contains itself. A Builder
// is valid only during the call that receives it.
type Builder struct {
	nodes *tree.Builder
	// inMap says that the open container is a map, and key is for its next value.
	inMap    bool
	declined bool
	key      string
	// These count down to the points at which the Builder declines.
	levels, marks, parts, room int
}

const (
	// mostParts bounds what is built from a value that holds one container many times over. The
	// codec's general code converts such a container only once.
	mostParts = 1 << 21
	// mostMarks is far enough below the codec's limit on a chain of adapters for secrets inside
	// secrets to stay within it.
	mostMarks = 16
)

// build returns the one value that write adds, and what is left of room.
func build(nodes *tree.Builder, levels, room int, write func(*Builder)) (tree.Node, int, bool) {
	// An adapter may convert a part in a call of its own, which has the default limits.
	levels = min(levels, settings.DefaultMaxDepth)
	b := &Builder{nodes: nodes, levels: levels, marks: mostMarks, parts: mostParts, room: room}
	// The nodes go back to a pool, so a Builder that the route keeps must not reach them.
	defer func() { *b = Builder{declined: true} }()
	n := b.one(func() { write(b) })
	return n, b.room, !b.stopped() && n.Height() <= levels && n.Size() <= uint64(min(room, settings.DefaultMaxSize))
}

// Decline gives the whole value to the adapters. Call it for a part that the route does not know.
func (b *Builder) Decline() { b.declined = true }

func (b *Builder) stopped() bool { return b.declined || b.levels|b.marks|b.parts|b.room < 0 }

func (b *Builder) add(n tree.Node) {
	b.parts--
	if b.inMap {
		b.nodes.PushEntry(b.key, n)
	} else {
		b.nodes.Push(n)
	}
}

// Null adds a null.
func (b *Builder) Null() { b.add(tree.Node{}) }

// Unknown adds a value that is not known yet.
func (b *Builder) Unknown() { b.add(tree.NewUnknown()) }

// Bool adds a bool.
func (b *Builder) Bool(x bool) { b.add(tree.NewBool(x)) }

// Number adds a number.
func (b *Builder) Number(x float64) { b.add(tree.NewNumber(x)) }

// Text adds a string, which may hold any bytes.
func (b *Builder) Text(x string) {
	if b.spend(len(x)) {
		b.add(tree.NewString(x))
	}
}

// spend counts bytes against the size limit, before any time is spent on them.
func (b *Builder) spend(size int) bool {
	if size > b.room {
		b.declined = true
		return false
	}
	b.room -= size
	return true
}

// Member adds an asset or an archive.
func (b *Builder) Member(m asset.Member) {
	if !b.stopped() {
		b.leaf(tree.NewMember(m))
	}
}

// Ref adds a reference to a resource.
func (b *Builder) Ref(ref resourceref.Ref) {
	if !b.stopped() {
		b.leaf(tree.NewRef(ref))
	}
}

func (b *Builder) leaf(n tree.Node) {
	if n.Tag() == tree.Malformed {
		b.Decline()
	} else if b.spend(int(min(n.BodySize(), settings.HighestMaxSize))) {
		b.add(n)
	}
}

// List adds a list of the values that items adds.
func (b *Builder) List(items func()) {
	if mark, ok := b.fill(false, items); ok && b.spend(tree.LeastValueSize*(b.nodes.Mark()-mark)) {
		b.add(b.nodes.List(mark))
	} else {
		b.nodes.Drop(mark)
	}
}

// Map adds a map. entries calls [Builder.Key] before it adds each value. The keys may come in any order.
func (b *Builder) Map(entries func()) {
	mark, ok := b.fill(true, entries)
	if !ok {
		b.nodes.Drop(mark)
		return
	}
	n, repeated := b.nodes.Map(mark)
	b.declined = repeated
	b.add(n)
}

// Key names the next value of the map that is open.
func (b *Builder) Key(key string) {
	if b.key = key; !b.spend(tree.LeastValueSize+len(key)) || tree.KeyProblem(key) != "" {
		b.Decline()
	}
}

// fill pushes a container's children, from mark on.
func (b *Builder) fill(isMap bool, children func()) (mark int, ok bool) {
	mark = b.nodes.Mark()
	if b.levels--; b.stopped() {
		return mark, false
	}
	inMap, key := b.inMap, b.key
	b.inMap = isMap
	children()
	b.inMap, b.key, ok = inMap, key, !b.stopped()
	if ok {
		b.levels++
	}
	return mark, ok
}

// Marked adds the one value that data adds, as a secret or with dependencies or both. Secrets
// inside a secret merge into it.
func (b *Builder) Marked(secret bool, dependencies []resourceref.URN, data func()) {
	if b.marks--; b.stopped() {
		return
	}
	n := b.one(data)
	if b.stopped() {
		return
	}
	b.marks++
	if secret {
		n = tree.Conceal(n)
	}
	b.add(tree.Wrap(n, tree.Marks{Deps: tree.NewDeps(dependencies)}))
}

// one returns the value that write adds, and declines unless there is exactly one.
func (b *Builder) one(write func()) (n tree.Node) {
	mark, inMap, key := b.nodes.Mark(), b.inMap, b.key
	b.inMap = false
	write()
	b.inMap, b.key = inMap, key
	if pushed := b.nodes.Pushed(mark); len(pushed) == 1 {
		n = pushed[0]
	} else {
		b.Decline()
	}
	b.nodes.Drop(mark)
	return n
}
