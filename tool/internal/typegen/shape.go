// Package typegen writes a stack's outputs as a type in TypeScript, Python or Go, with the
// code that reads them through a stack reference.
package typegen

import (
	"maps"
	"math"
	"slices"

	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// kinds is a set of the kinds that were seen in one place.
type kinds uint16

const (
	text kinds = 1 << iota
	number
	boolean
	asset
	archive
	resource
	list
	// object is a map whose keys are printed, and dictionary one whose keys are not.
	object
	dictionary
	null
	// opaque is a value that could be anything, such as a sealed secret.
	opaque
)

// deepest is the level below which everything is opaque, because compilers have limits.
const deepest = 20

// shape is what all the values that were seen in one place have in common. It holds no
// value, and no key that may not be printed.
type shape struct {
	kinds kinds
	// item is the shape of a list's items, and entry that of a dictionary's values.
	item, entry *shape
	fields      map[string]*shape
	// seen counts the values, and objects those that were objects.
	seen, objects int
	// secret says that a value here was marked as one.
	secret bool
	// beyondJSON says that there is a byte string or a number here that JSON cannot carry.
	beyondJSON bool
}

var leafKinds = map[inspect.Tag]kinds{
	inspect.Null: null, inspect.Bool: boolean, inspect.Number: number, inspect.String: text, inspect.Bytes: text,
	inspect.Asset: asset, inspect.Archive: archive, inspect.Ref: resource,
}

func newShape() *shape { return &shape{} }

// add widens the shape so that it fits one more revealed value.
func (s *shape) add(m secrets.Masker, n inspect.Node, level int) {
	s.seen++
	s.secret = s.secret || n.IsSecret()
	n = n.Data()
	switch tag := n.Tag(); {
	case leafKinds[tag] != 0:
		s.kinds |= leafKinds[tag]
		s.beyondJSON = s.beyondJSON || isBeyondJSON(n)
	case !tag.IsPlainContainer() || level == deepest:
		s.kinds |= opaque
	case tag == inspect.List:
		s.kinds |= list
		s.item = s.item.addAll(m, n, level)
	case n.Len() == 0 || hidesKeys(m, n):
		s.kinds |= dictionary
		s.entry = s.entry.addAll(m, n, level)
	default:
		s.addObject(m, n, level)
	}
}

func (s *shape) addAll(m secrets.Masker, container inspect.Node, level int) *shape {
	if s == nil {
		s = newShape()
	}
	for _, child := range container.Children() {
		s.add(m, child, level+1)
	}
	return s
}

func (s *shape) addObject(m secrets.Masker, n inspect.Node, level int) {
	if s.fields == nil {
		s.fields = map[string]*shape{}
	}
	s.kinds |= object
	s.objects++
	for i, child := range n.Children() {
		if s.fields[n.Key(i)] == nil {
			s.fields[n.Key(i)] = newShape()
		}
		s.fields[n.Key(i)].add(m, child, level+1)
	}
}

// hidesKeys reports whether a map is in a secret, or has a copy of one as a key.
func hidesKeys(m secrets.Masker, n inspect.Node) bool {
	for i := range n.Len() {
		if m.Text(n.Key(i)) != n.Key(i) {
			return true
		}
	}
	return n.InSecret() && !m.ShowSecrets
}

func isBeyondJSON(n inspect.Node) bool {
	value, _ := n.Value().AsNumber()
	return n.Tag() == inspect.Bytes || math.IsNaN(value) || math.IsInf(value, 0)
}

// isOpaque is also true where only nulls were seen, or nothing at all, as in an empty list.
func (s *shape) isOpaque() bool { return s.kinds&opaque != 0 || s.kinds&^null == 0 }

// each returns the single kinds of the shape.
func (s *shape) each() (all []kinds) {
	for kind := text; kind < opaque; kind <<= 1 {
		if s.kinds&kind != 0 {
			all = append(all, kind)
		}
	}
	return all
}

func (s *shape) keys() []string { return slices.Sorted(maps.Keys(s.fields)) }

// isOptional reports whether some of the objects lack a field.
func (s *shape) isOptional(key string) bool { return s.fields[key].seen < s.objects }

// holds reports whether the shape, or any part of it, passes a test.
func (s *shape) holds(test func(*shape) bool) bool {
	if s == nil {
		return false
	}
	for _, field := range s.fields {
		if field.holds(test) {
			return true
		}
	}
	return test(s) || s.item.holds(test) || s.entry.holds(test)
}
