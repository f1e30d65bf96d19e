package codec

import (
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/pvwire/pvwire/internal/settings"
	"github.com/pvwire/pvwire/internal/tree"
	"github.com/pvwire/pvwire/sig"
)

func (w *goWriter) container(v reflect.Value, p *plan) tree.Node {
	if w.settings.Model != nil {
		if n, ok := w.direct(v, p); ok {
			return n
		}
	}
	if w.level >= w.settings.MaxDepth {
		w.addFatal(ErrTooDeep, tooDeep(w.settings).Detail)
	}
	// Only a slice or map of containers or pointers can be part of a cycle.
	watch := p.nillable && p.elem.write > shapeBytes
	if w.stopped() || watch && !w.visit(v) {
		return tree.Node{}
	}
	var n tree.Node
	w.level++
	switch p.write {
	case shapeStruct:
		n = w.structValue(v, p)
	case shapeMap:
		n = w.mapValue(v, p)
	default:
		n = w.items(v, p)
	}
	w.level--
	if watch {
		w.trail.leave()
	}
	return n
}

func (w *goWriter) mapValue(v reflect.Value, p *plan) tree.Node {
	mark := w.Mark()
	if w.settings.ReadEnvelopes || !p.isStringMap() || !w.plainStrings(v) {
		w.mapEntries(v, p, nil)
	}
	n, _ := w.Map(mark)
	return tree.Classify(n)
}

func (w *goWriter) visit(v reflect.Value) bool {
	fresh := w.trail.enter(v)
	if !fresh {
		w.addFatal(ErrCycle, "the Go value contains itself")
	}
	return fresh
}

func (w *goWriter) items(v reflect.Value, p *plan) tree.Node {
	if !w.spend(min(v.Len(), w.room/leastValueSize+1) * leastValueSize) {
		return tree.Node{}
	}
	list := w.DraftList(v.Len())
	for i := 0; i < len(list.Items()) && !w.stopped(); i++ {
		before := len(w.list)
		list.Items()[i] = w.value(v.Index(i), p.elem, 0)
		w.underIndex(before, i)
	}
	return list.List()
}

type goEntry struct {
	key   string
	value reflect.Value
}

// mapEntries writes a map in key order, so that its faults come in that order
// too. For a struct's extra keys, taken holds the struct's own fields.
func (w *goWriter) mapEntries(v reflect.Value, p *plan, taken []field) {
	entries := w.sortedEntries(v, p)
	if slices.ContainsFunc(entries, func(e goEntry) bool { return e.key == sig.Key }) {
		// The map is an envelope that got into plain Go data. It may be a secret, so its keys must not be named.
		if !w.settings.ReadEnvelopes || taken != nil {
			w.add(ErrMalformed, tree.KeyProblem(sig.Key)+"; sdk.Repair reads it as one")
			return
		}
		defer w.leaveSecret(w.enterSecret())
	}
	for i, e := range entries {
		if w.stopped() || !w.spend(leastValueSize+len(e.key)) {
			return
		}
		before := len(w.list)
		switch problem := tree.KeyProblem(e.key); {
		case problem != "" && e.key != sig.Key:
			w.add(ErrMalformed, problem)
			continue
		case hasField(taken, e.key) || i > 0 && entries[i-1].key == e.key:
			w.add(ErrMalformed, "two Go keys or fields have this one key")
		default:
			w.PushEntry(e.key, w.value(e.value, p.elem, 0))
		}
		w.underKey(before, e.key)
	}
}

// plainStrings is the quick way for the commonest map. It leaves anything that
// would be a fault to the slow way.
func (w *goWriter) plainStrings(v reflect.Value) bool {
	m, _ := reflect.TypeAssert[map[string]string](v)
	mark, room := w.Mark(), w.room
	for key, text := range m {
		if room -= leastValueSize + len(key) + len(text); room < 0 || tree.KeyProblem(key) != "" {
			w.Drop(mark)
			return false
		}
		w.PushEntry(key, tree.NewString(text))
	}
	w.room = room
	return true
}

func (w *goWriter) sortedEntries(v reflect.Value, p *plan) []goEntry {
	entries := make([]goEntry, 0, v.Len())
	values := reflect.MakeSlice(reflect.SliceOf(p.elem.typ), v.Len(), v.Len())
	key := reflect.New(p.typ.Key()).Elem()
	var keyErr error
	for it := v.MapRange(); it.Next(); {
		key.SetIterKey(it)
		text, err := formatKey(key)
		if err != nil && (keyErr == nil || err.Error() < keyErr.Error()) {
			keyErr = err
		}
		value := values.Index(len(entries))
		value.SetIterValue(it)
		entries = append(entries, goEntry{text, value})
	}
	if keyErr != nil {
		w.addForeign(keyErr, w.inSecret, "the MarshalText of "+typeName(key.Type()))
		return nil
	}
	slices.SortFunc(entries, func(a, b goEntry) int { return strings.Compare(a.key, b.key) })
	return entries
}

func (w *goWriter) structValue(v reflect.Value, p *plan) tree.Node {
	if w.settings.MarksOnly && p.leftOut != "" {
		return w.fail(ErrUnsupported, "the field "+p.leftOut+" of the Go type "+typeName(p.typ)+" has no key, so its marks would not count; tag it")
	}
	first, draft := len(w.list), w.DraftMap(len(p.fields))
	entries := draft.Entries()[:0]
	for i := range p.fields {
		f := &p.fields[i]
		value, reachable := f.in(v)
		if !reachable || w.stopped() || w.settings.Absent != settings.OmitUnset && f.isOmitted(value, w.settings.Absent) {
			continue
		}
		before := len(w.list)
		n, present := w.field(value, f)
		if f.required && !w.settings.IgnoreRequired && len(w.list) == before && n.Data().Tag() == tree.Null {
			w.add(ErrMissing, "the field "+f.name+" is required, but is absent or null")
		}
		if (present || w.settings.Absent == settings.NullUnset && !p.isAssetUnion()) && w.spend(leastValueSize+len(f.key)) {
			entries = append(entries, tree.NewEntry(f.key, n))
		}
		w.underKey(before, f.key)
	}
	if p.isAssetUnion() && !w.stopped() {
		return w.assetUnion(draft.Map(len(entries)))
	}
	if p.extra == nil {
		return draft.Map(len(entries))
	}
	mark := w.Mark()
	for _, e := range entries {
		w.PushEntry(e.Key(), e.Value)
	}
	if extra, reachable := p.extra.in(v); reachable && w.visit(extra) {
		w.mapEntries(extra, p.extra.plan, p.fields)
		w.trail.leave()
		w.sortByFirstKey(first)
	}
	n, _ := w.Map(mark)
	return n
}

// field writes a struct's field, or says that it is left out.
func (w *goWriter) field(v reflect.Value, f *field) (n tree.Node, present bool) {
	if f.plan.write == shapeOutput {
		output := as[outputParts](v)
		if output.header().state == outputAbsent {
			return n, false
		}
		if !f.secret {
			return w.output(output, f.plan, 1), true
		}
	} else if f.optional && f.isUnset(v) {
		return n, false
	}
	if f.secret {
		n = w.hidden(v, f.plan, 0)
	} else {
		n = w.value(v, f.plan, 0)
	}
	if n.Tag() == tree.Null && f.plan.nillable {
		return n, false
	}
	if f.secret {
		n = tree.Conceal(n)
	}
	return n, true
}

// isUnset reports whether an optional field's zero value stands for an absent key.
func (f *field) isUnset(v reflect.Value) bool {
	switch f.plan.write {
	case shapeSecret, shapeRef, shapeValue:
		return v.IsZero()
	case shapeFloat:
		return f.omitZero && math.Float64bits(v.Float()) == 0
	case shapeStruct, shapeArray:
		// These can be non-zero and still decode to zero, which would then be left out.
		return false
	}
	return f.omitZero && v.IsZero()
}

// isOmitted reports whether a way of writing leaves out a field that is not unset.
func (f *field) isOmitted(v reflect.Value, way settings.Absence) bool {
	if way != settings.OmitEmpty || !f.omitEmpty {
		return (way == settings.OmitZero || way == settings.OmitOptionalZero && f.optional) && v.IsZero()
	}
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}
