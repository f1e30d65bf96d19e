package form

import (
	"slices"
	"strings"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/codec/lint"
	"github.com/pvwire/pvwire/resourceref"
)

// place is a path at which the records of a form may have a field, such as request.news.
type place struct {
	// keys lead to the field. "*" stands for every item or key.
	keys []string
	// path has the same keys. It is made once, and serves for all records if no key is "*".
	path  codec.Path
	role  Role
	final bool
	// methods limits the place to calls of those methods, if it is not empty.
	methods []string
}

// at takes keys that are joined by dots.
func at(pattern string, role Role, methods ...string) place {
	p := place{keys: strings.Split(pattern, "."), role: role, methods: methods}
	for _, key := range p.keys {
		p.path = p.path.Key(key)
	}
	return p
}

// side is like at, but makes the field [Field.Final].
func side(pattern string, role Role, methods ...string) place {
	p := at(pattern, role, methods...)
	p.final = true
	return p
}

// addFields adds a field for each place that the record has. If places in a row have the same keys,
// only the first that applies to the record's method counts.
func (r *Record) addFields(places []place) {
	start := r.start()
	var taken []string
	var firstKey string
	var first inspect.Node
	for i := range places {
		p := &places[i]
		// Most places are absent. Places in a row often share their first key, so it is looked up
		// once.
		if p.keys[0] != firstKey {
			firstKey, first = p.keys[0], start.Field(p.keys[0])
		}
		if len(p.keys) > 1 && firstKey != "*" && p.keys[1] != "*" && !first.Has(p.keys[1]) {
			continue
		}
		if (len(p.methods) == 0 || slices.Contains(p.methods, r.Call.Method)) && !slices.Equal(p.keys, taken) {
			taken = p.keys
			if slices.Contains(p.keys, "*") {
				r.follow(p, p.keys, start, r.within, r.URN)
			} else if n := fieldAt(first, p.keys[1:]...); n.Tag() != inspect.Null {
				r.addField(p.role, p.final, r.URN, r.within.Join(p.path), n.Value())
			}
		}
	}
}

// start returns the part of the record at which its places start.
func (r *Record) start() inspect.Node {
	start := inspect.Of(r.Value)
	for _, step := range r.within.Steps() {
		start = start.Field(step.Key)
	}
	return start
}

// follow adds the fields of a place that has a "*".
func (r *Record) follow(p *place, keys []string, n inspect.Node, path codec.Path, urn resourceref.URN) {
	if n.Tag() == inspect.Null {
		return
	}
	if len(keys) == 0 {
		r.addField(p.role, p.final, urn, path, n.Value())
		return
	}
	// A message in a list, such as a view, may be about a resource of its own.
	if path.Len() > 1 && n.Has("urn") {
		urn = urnAt(n, "urn")
	}
	if keys[0] != "*" {
		if child := n.Field(keys[0]); child.Tag() != inspect.Null {
			r.follow(p, keys[1:], child, path.Key(keys[0]), urn)
		}
		return
	}
	for i, child := range n.Children() {
		r.follow(p, keys[1:], child, n.ChildPath(path, i), urn)
	}
}

func (r *Record) addField(role Role, final bool, urn resourceref.URN, within codec.Path, v codec.Value) {
	reader := lint.Inputs
	switch {
	case final && role == Outputs && urn.Type() == resourceref.StackType:
		reader = lint.StackOutputs
	case role == Outputs, role == OldOutputs, role == Result, role == Other, role == Settings:
		reader = lint.Properties
	}
	if r.Fields == nil {
		const mostRecordsHave = 3
		r.Fields = make([]Field, 0, mostRecordsHave)
	}
	r.Fields = append(r.Fields, Field{role, lint.Bag{Resource: urn, Path: r.PrintedPath(within), Value: v, Role: reader}, final, within})
}

// addWhole makes the whole record one field.
func (r *Record) addWhole(role Role) { r.addField(role, false, "", codec.Path{}, r.Value) }

// fieldAt follows keys through maps, and gives null where they lead nowhere.
func fieldAt(n inspect.Node, keys ...string) inspect.Node {
	for _, key := range keys {
		n = n.Field(key)
	}
	return n
}

// urnAt copies the text, so that a URN that is kept does not keep its record alive.
func urnAt(n inspect.Node, keys ...string) resourceref.URN {
	return resourceref.URN(strings.Clone(fieldAt(n, keys...).Text()))
}

// hasKeys reports whether n is a plain map with all those keys.
func hasKeys(n inspect.Node, keys ...string) bool {
	return n.Tag() == inspect.Map && !slices.ContainsFunc(keys, func(key string) bool { return !n.Has(key) })
}

func setOf(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}
