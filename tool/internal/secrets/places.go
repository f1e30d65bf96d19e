package secrets

import (
	"hash/maphash"
	"math/bits"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/form"
)

// place is the hash of a [form.Subject] and of a path in its values. All the bags of one
// subject share their places, so a mark in the inputs also counts for the outputs.
type place uint64

var seed = maphash.MakeSeed()

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xe7037ed1a0b428db)
	return high ^ low
}

func hashOf(text string) uint64 { return maphash.String(seed, text) }

func lengthBit(key string) uint64 { return 1 << (len(key) % 64) }

func placeOf(s form.Subject) place { return place(mix(hashOf(s.Type), hashOf(s.Name))) }

func (p place) key(key string) place { return place(mix(uint64(p), hashOf(key))) }

func (p place) index(i int) place { return place(mix(uint64(p), uint64(i))) }

func (p place) child(n inspect.Node, i int) place {
	if n.Tag() == inspect.List {
		return p.index(i)
	}
	return p.key(n.Key(i))
}

func (p place) step(s codec.Step) place {
	if s.Kind == codec.StepIndex {
		return p.index(s.Index)
	}
	return p.key(s.Key)
}

// places knows where secrets have been marked.
type places struct {
	// marked is true where a secret stood, and false on the way to one.
	marked map[place]bool
	// visits lists the subject of each record, in the order of reading. gained has, for each
	// subject, the length of visits when the subject last got a new mark. Records before that must
	// be read again.
	visits []visit
	gained map[place]int
	// keyLengths has a bit for the length of each key that is marked, and rules out most others.
	keyLengths uint64
}

type visit struct {
	subject      place
	file, record int32
}

func (p *places) set(subject, at place, isSecret bool) {
	if was, known := p.marked[at]; known && (was || !isSecret) {
		return
	}
	if p.marked == nil {
		p.marked, p.gained = map[place]bool{}, map[place]int{}
	}
	p.marked[at], p.gained[subject] = isSecret, len(p.visits)
}

// markKey marks one property of a subject.
func (p *places) markKey(subject place, key string) {
	p.keyLengths |= lengthBit(key)
	p.set(subject, subject, false)
	p.set(subject, subject.key(key), true)
}

// mark notes the places of the secrets in a plain list or map.
func (p *places) mark(subject, at place, n inspect.Node) {
	if !n.Value().ContainsSecret() {
		return
	}
	p.set(subject, at, false)
	for i, child := range n.Children() {
		if !child.Value().ContainsSecret() {
			continue
		}
		if p.keyLengths |= lengthBit(n.Key(i)); child.IsSecret() {
			p.set(subject, at.child(n, i), true)
		} else {
			p.mark(subject, at.child(n, i), child.Data())
		}
	}
}

// eachMarked calls f on the parts of a value that stand where a secret has been marked.
// An item of a list has the key of the list.
func (p *places) eachMarked(at place, key string, n inspect.Node, f func(key string, n inspect.Node)) {
	switch isSecret, leadsOn := p.marked[at]; {
	case n.IsSecret():
	case isSecret:
		f(key, n)
	case leadsOn:
		data := n.Data()
		for i, child := range data.Children() {
			if !child.IsSecret() && p.keyLengths&lengthBit(data.Key(i)) != 0 {
				p.eachMarked(at.child(data, i), KeyOf(data, i, key), child, f)
			}
		}
	}
}

// KeyOf returns the key under which the i-th child of a node stands. An item of a list, and
// the value of an output, stand under the node's own key.
func KeyOf(n inspect.Node, i int, own string) string {
	if tag := n.Tag(); tag == inspect.List || tag.IsWrapper() && n.Key(i) == "value" {
		return own
	}
	return n.Key(i)
}

// takeStale returns, for each file, the records that were read before a mark that applies
// to them was known.
func (p *places) takeStale() map[int32]map[int]bool {
	stale := map[int32]map[int]bool{}
	for i, v := range p.visits {
		if i < p.gained[v.subject] {
			if stale[v.file] == nil {
				stale[v.file] = map[int]bool{}
			}
			stale[v.file][int(v.record)] = true
		}
	}
	clear(p.gained)
	return stale
}

// SecretFrom returns the number of steps after which a path in a subject's values enters a secret,
// if it does.
func (k *Known) SecretFrom(subject form.Subject, steps []codec.Step) (count int, found bool) {
	at := placeOf(subject)
	for i, step := range steps {
		if at = at.step(step); k.places.marked[at] {
			return i + 1, true
		}
	}
	return 0, false
}
