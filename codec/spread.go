package codec

import (
	"reflect"
	"slices"

	"github.com/pvwire/pvwire/internal/tree"
)

// A map that is secret, has dependencies or is unknown as a whole can still fill a
// struct, if each field can hold that: the marks are spread over the fields.

// canSpread reports whether every field of a struct can hold the marks of n, or its
// being unknown.
func (r *goReader) canSpread(n tree.Node, p *plan) bool {
	isUnknown := n.Data().Tag() == tree.Unknown
	// An Output around the struct takes the marks, and the unknown, itself.
	if p.read != shapeStruct || len(p.fields) == 0 || r.inOutput || !isUnknown && n.Data().Tag() != tree.Map {
		return false
	}
	onlySecret := !isUnknown && (r.admitsDeps() || !n.Marks().HasDeps())
	return p.fieldsHoldMarks(onlySecret)
}

func (p *plan) fieldsHoldMarks(onlySecret bool) bool {
	return !slices.ContainsFunc(p.fields, func(f field) bool {
		held := f.plan
		if held.read == shapePointer {
			held = held.elem
		}
		switch {
		case held.read == shapeOutput, held.read == shapeValue, onlySecret && (f.secret || held.read == shapeSecret):
			return false
		case held.read == shapeStruct && held == f.plan:
			return !held.fieldsHoldMarks(onlySecret)
		}
		return true
	})
}

// spread fills a struct from a map or an unknown, handing the marks of n to each field.
func (r *goReader) spread(n tree.Node, dst reflect.Value, p *plan) {
	var entries []tree.Entry
	if n.Data().Tag() == tree.Unknown {
		for i := range p.fields {
			entries = append(entries, tree.NewEntry(p.fields[i].key, n))
		}
		if p.extra != nil && r.settings.OnUnknown == nil {
			r.add(ErrUnknown, "the keys are unknown, which the map of extra keys in the Go type "+typeName(p.typ)+" cannot say")
		}
	}
	marks, refusedKeys := n.Marks(), false
	for _, e := range n.Data().Entries() {
		if marks.Secret && !hasField(p.fields, e.Key()) && (p.extra == nil || !r.admitsSecret()) {
			refusedKeys = true
		} else {
			entries = append(entries, tree.NewEntry(e.Key(), tree.Inherit(e.Value, marks)))
		}
	}
	switch {
	case refusedKeys && p.extra != nil:
		r.add(ErrSecret, "the keys of a secret map are secret too, and the map of extra keys in the Go type "+typeName(p.typ)+
			" would show them; decode into a secret.Value[T] or codec.Output[T], or use the option RevealSecrets")
	case refusedKeys && r.settings.RefuseExtraKeys:
		r.refuseExtraKey(p)
	}
	r.structEntries(tree.NewMap(entries...), dst, p)
}

// spreadHidden is spread with faults that stop at the edge of a secret.
func (r *goReader) spreadHidden(n tree.Node, dst reflect.Value, p *plan) {
	outer, before := r.scope, len(r.list)
	r.hidden = r.hidden || n.IsSecret()
	r.spread(n, dst, p)
	r.leave(outer, before)
}
