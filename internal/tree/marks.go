package tree

import (
	"slices"

	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
)

// IsWrapper reports whether the node is a secret or output envelope.
func (n Node) IsWrapper() bool { return n.Tag()-Secret <= Output-Secret }

// Inner returns what one wrapper holds. An output with no value holds an unknown.
func (n Node) Inner() Node {
	if value, ok := n.Field("value"); ok {
		return value
	}
	return NewUnknown()
}

// Data returns what is under all of the node's wrappers.
func (n Node) Data() Node {
	for n.IsWrapper() {
		n = n.Inner()
	}
	return n
}

// AddsSecrecy reports whether this one wrapper makes its contents secret.
func (n Node) AddsSecrecy() bool {
	if n.Tag() != Output {
		return n.Tag() == Secret
	}
	flag, _ := n.Field("secret")
	return flag.Bool()
}

// Marks are the secrecy and dependencies that secret and output envelopes (wrappers) put on data.
type Marks struct {
	Secret bool
	// Deps is a List of URNs that is not empty, or else null. It is a node so
	// that many values can share it.
	Deps Node
}

// HasDeps reports whether there is any dependency.
func (m Marks) HasDeps() bool { return m.Deps.Tag() == List }

// URNs returns the dependencies, sorted and unique.
func (m Marks) URNs() []resourceref.URN {
	var set DepSet
	set.AddList(m.Deps)
	return set.URNs()
}

// Union returns the marks of both.
func (m Marks) Union(other Marks) Marks {
	m.Secret = m.Secret || other.Secret
	switch {
	case !m.HasDeps():
		m.Deps = other.Deps
	case other.HasDeps() && !m.Deps.Same(other.Deps):
		var set DepSet
		set.AddList(m.Deps)
		set.AddList(other.Deps)
		m.Deps = set.List()
	}
	return m
}

// Marks returns the marks of the wrappers directly around the node's data.
func (n Node) Marks() Marks {
	if !n.IsWrapper() || !n.Has(HasOutput) {
		return Marks{Secret: n.IsSecret()}
	}
	var set DepSet
	set.addOwn(n)
	return Marks{n.IsSecret(), set.List()}
}

// AllMarks returns the marks found anywhere in the node.
func (n Node) AllMarks() Marks {
	var set DepSet
	set.AddAll(n)
	return Marks{n.Has(HasSecret), set.List()}
}

// Wrap adds marks to a node. If they add nothing it stays as it is. Otherwise
// it gets a single wrapper, and a secret one holds no other secret.
func Wrap(n Node, m Marks) Node {
	if !m.HasDeps() && (!m.Secret || n.IsSecret()) {
		return n
	}
	m, data := m.Union(n.Marks()), n.Data()
	if m.Secret {
		data = Strip(data, HasOpenSecret)
	}
	if m.HasDeps() {
		return NewOutput(data, m)
	}
	if data.IsSecret() {
		return data
	}
	return NewEnvelope(sig.Secret, NewEntry("value", data))
}

// NewOutput returns an output envelope. It takes the same time for any number
// of dependencies.
func NewOutput(data Node, m Marks) Node {
	fields, own := make([]Entry, 0, 4), HasOutput
	fields = append(fields, NewEntry(sig.Key, textNode(String, 0, sig.Output)))
	if m.HasDeps() {
		fields = append(fields, NewEntry("dependencies", m.Deps))
	}
	if m.Secret && !data.IsSecret() {
		fields, own = append(fields, NewEntry("secret", NewBool(true))), own|HasOpenSecret|isSecret
	}
	if data.Tag() != Unknown {
		fields = append(fields, NewEntry("value", data))
	}
	return asWrapper(NewMap(fields...), Output, data, own)
}

// Strip removes, at any depth, the secrecy (HasOpenSecret), the output envelopes
// (HasOutput) or both. Sealed and malformed nodes stay.
func Strip(n Node, what Flags) Node { return strip(n, what, what) }

// Conceal makes a Go value's node secret. Unlike Wrap, it also rewrites the output envelopes
// inside in their simplest form. Decoding does the same to them, and the bytes must not
// change when the decoded value is encoded again.
func Conceal(n Node) Node {
	if n.IsSecret() {
		return n
	}
	return Wrap(strip(n, HasOpenSecret|HasOutput, HasOpenSecret), Marks{Secret: true})
}

// strip visits each part that has a flag in where, and takes the marks in what off it.
func strip(n Node, where, what Flags) Node {
	if !n.Has(where) || n.Tag() >= Sealed {
		return n
	}
	if !n.IsWrapper() {
		return MapChildren(n, func(_ int, child Node) Node { return strip(child, where, what) })
	}
	var kept Marks
	if what&HasOutput == 0 {
		kept.Deps = n.Marks().Deps
	}
	kept.Secret = what&HasOpenSecret == 0 && n.IsSecret()
	return Wrap(strip(n.Data(), where, what), kept)
}

// DepSet gathers dependency lists.
type DepSet struct {
	first Node
	// rest holds the other lists by their first item's place, so that a list
	// shared by many values is read once.
	rest map[*Node]Node
}

// AddList adds the URNs of a List, and ignores any other node.
func (s *DepSet) AddList(list Node) {
	switch {
	case list.Tag() != List || list.Len() == 0 || list.Same(s.first):
	case s.first.Tag() == Null:
		s.first = list
	case s.rest == nil:
		s.rest = map[*Node]Node{&list.Items()[0]: list}
	default:
		s.rest[&list.Items()[0]] = list
	}
}

func (s *DepSet) addOwn(n Node) Node {
	for ; n.IsWrapper(); n = n.Inner() {
		if list, ok := n.Field("dependencies"); ok && n.Tag() == Output {
			s.AddList(list)
		}
	}
	return n
}

// AddAll adds the dependencies found anywhere in a node.
func (s *DepSet) AddAll(n Node) {
	if !n.Has(HasOutput) {
		return
	}
	for _, child := range s.addOwn(n).Children() {
		s.AddAll(child)
	}
}

// List returns the set in the form of [Marks.Deps].
func (s *DepSet) List() Node {
	if s.rest == nil {
		return s.first
	}
	return NewDeps(s.URNs())
}

// URNs returns the set, sorted.
func (s *DepSet) URNs() []resourceref.URN {
	if s.first.Tag() == Null {
		return nil
	}
	var reader depReader
	reader.read(s.first)
	for _, list := range s.rest {
		reader.read(list)
	}
	slices.Sort(reader.urns)
	return slices.Compact(reader.urns)
}

type depReader struct {
	urns []resourceref.URN
	// inherited holds the lists that were met in pairs, which share them.
	inherited map[*Node]bool
}

func (r *depReader) read(list Node) {
	if !list.Has(isPair) {
		r.urns = slices.Grow(r.urns, list.Len())
		for _, item := range list.Items() {
			text, _ := item.Text()
			r.urns = append(r.urns, resourceref.URN(text))
		}
		return
	}
	if r.inherited == nil {
		r.inherited = map[*Node]bool{}
	}
	for _, half := range list.Items() {
		if first := &half.Items()[0]; !r.inherited[first] {
			r.inherited[first] = true
			r.read(half)
		}
	}
}

// NewDeps returns the URNs, sorted and unique, in the form of [Marks.Deps].
func NewDeps(urns []resourceref.URN) Node {
	if len(urns) == 0 {
		return Node{}
	}
	sorted := append(make([]resourceref.URN, 0, 8), urns...) // A short list stays on the stack.
	slices.Sort(sorted)
	sorted = slices.Compact(sorted)
	slots := make([]Node, 1+len(sorted))
	for i, urn := range sorted {
		slots[1+i] = NewString(string(urn))
	}
	return newList(slots)
}
