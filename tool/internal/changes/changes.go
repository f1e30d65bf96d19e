// Package changes is the one comparison of two values behind compare, trace and refs.
package changes

import (
	"iter"
	"slices"

	"github.com/pvwire/pvwire/codec"
	"github.com/pvwire/pvwire/codec/inspect"
	"github.com/pvwire/pvwire/resourceref"
	"github.com/pvwire/pvwire/sig"
	"github.com/pvwire/pvwire/tool/internal/secrets"
)

// View says how changes are reported. The zero View reports them as people think of them. An
// insertion in a list is one change, and so is a new order. It looks into assets and into strings
// that hold JSON, and also into secrets if those are to be shown.
type View struct {
	// Within is a pattern. Only changes at, below or around it are told.
	Within codec.Path
	// Literal pairs items by their index, and stops at secrets, strings and assets, as
	// codec.Diff does. A change in the nesting of secrets comes by itself, after all others.
	Literal bool
	// Directed says which way a change of secrecy or of being known went.
	Directed bool
	// Unwraps says that secrets are expected to lose their marks.
	Unwraps bool
	// IgnoresMoves takes an item that moved as one that was removed and one that was added.
	IgnoresMoves bool
	// IgnoresNesting is for a side that has lost its marks.
	IgnoresNesting bool
}

// Between yields the changes from one value to another.
func (view View) Between(masker secrets.Masker, before, after Masked) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		w := walker{View: view, masker: masker, within: view.Within.Steps(), yield: yield}
		w.compare(place{}, before, after)
		for _, c := range w.nestings {
			w.stopped = w.stopped || !yield(c)
		}
	}
}

// Differ reports whether there are changes. It is quicker than [View.Between], and needs no masking.
func Differ(before, after codec.Value) bool {
	return len(Values(before, after)) > 0 || layersDiffer(inspect.Reveal(before), inspect.Reveal(after))
}

type walker struct {
	View
	masker secrets.Masker
	within []codec.Step
	yield  func(Change) bool
	// nestings are the changes in the nesting of secrets, which a Literal view yields last.
	nestings []Change
	count    int
	stopped  bool
}

// place is where two values stand.
type place struct {
	path *trail
	// inText says that they are parts of the JSON in a string, and text is that string's path.
	inText bool
	text   *trail

	inSecret bool
	// sameHash says that they are fields of two assets or archives with the same hash.
	sameHash bool
	// dependencies are those that the values around them have, on either side.
	dependencies []resourceref.URN
}

func (w *walker) emit(at place, d detail) {
	told := func(d detail) Change {
		c := d.told(w.View)
		if c.Path = at.path.masked(w.masker); at.inText {
			c.Path, c.InJSON = at.text.masked(w.masker), c.Path
		}
		return c
	}
	if d.sameHash = at.sameHash; w.Literal && d.nesting {
		w.nestings, d.nesting = append(w.nestings, told(detail{nesting: true, before: d.before, after: d.after})), false
	}
	if d.what != 0 || d.nesting {
		w.count++
		w.stopped = w.stopped || !w.yield(told(d))
	}
}

// below returns the place of an item or field, and whether changes there are wanted.
func (w *walker) below(at place, step codec.Step) (place, bool) {
	depth := at.path.len()
	wanted := at.inText || depth >= len(w.within) || w.within[depth].Kind == codec.StepWildcard || w.within[depth] == step
	at.path, at.sameHash = &trail{before: at.path, step: step, length: depth + 1}, false
	return at, wanted && !w.stopped
}

func (w *walker) compare(at place, a, b Masked) {
	if a.raw.Same(b.raw) {
		return
	}
	d := detail{nesting: !at.inSecret && !w.IgnoresNesting && nestingDiffers(a.raw, b.raw), before: a, after: b}
	tag, isSecret := a.raw.Data().Tag(), a.raw.IsSecret() || b.raw.IsSecret()
	haveParts := a.showsParts() && b.showsParts() && tag == b.raw.Data().Tag() && (!w.Literal || !isSecret)
	if !haveParts || !tag.IsPlainContainer() {
		d.what = at.difference(a.raw, b.raw)
		if w.Literal || d.what != codec.DataChanged || d.nesting || !w.compareInsides(at, a, b, haveParts) {
			w.emit(at, d)
		}
		return
	}
	if a.raw.Tag().IsWrapper() || b.raw.Tag().IsWrapper() {
		d.what = at.difference(marksOf(a.raw), marksOf(b.raw))
		w.emit(at, d)
		at.inSecret = at.inSecret || isSecret
		at.dependencies = slices.Concat(at.dependencies, a.Raw().Dependencies(), b.Raw().Dependencies())
	}
	if tag == inspect.List {
		w.compareLists(at, a, b)
	} else {
		w.compareMaps(at, a, b)
	}
}

// marksOf returns a null with the secrecy and dependencies of a node.
func marksOf(n inspect.Node) inspect.Node { return n.WithData(inspect.Node{}) }

// difference sums up the ways in which two values differ.
func (at place) difference(a, b inspect.Node) (all codec.Difference) {
	x, y := a.Value(), b.Value()
	if len(at.dependencies) > 0 && len(x.AllDependencies())+len(y.AllDependencies()) > 0 {
		x, y = x.WithDependencies(at.dependencies...), y.WithDependencies(at.dependencies...)
	}
	for _, change := range Values(x, y) {
		if all |= change.What &^ addedOrRemoved; change.What&addedOrRemoved != 0 {
			all |= codec.DataChanged
		}
	}
	if at.inSecret {
		all &^= codec.SecrecyChanged
	}
	return all
}

const addedOrRemoved = codec.Added | codec.Removed

// compareInsides looks for the part that changed in two strings, assets, archives or
// references, and reports whether it found one.
func (w *walker) compareInsides(at place, a, b Masked, haveFields bool) bool {
	before := w.count
	if !haveFields {
		w.compareJSON(at, a, b)
		return w.count > before
	}
	x, y := a.raw.Data(), b.raw.Data()
	compareField := func(key string) {
		below, wanted := w.below(at, codec.Step{Key: key})
		below.sameHash = x.Field("hash").Text() != "" && x.Field("hash").Text() == y.Field("hash").Text()
		switch {
		case !wanted || isLeftOut(x, key) || isLeftOut(y, key):
		case x.Has(key) && y.Has(key):
			w.compare(below, a.field(key), b.field(key))
		case !IsDefault(x.Field(key)):
			w.oneSided(below, codec.Removed, a.field(key))
		case !IsDefault(y.Field(key)):
			w.oneSided(below, codec.Added, b.field(key))
		}
	}
	var keys []string
	for _, n := range []inspect.Node{x, y} {
		for i := range n.Len() {
			keys = append(keys, n.Key(i))
		}
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if key != sig.Key && key != "hash" {
			compareField(key)
		}
	}
	if w.count == before {
		compareField("hash")
	}
	return w.count > before
}

// isLeftOut reports whether a field is the contents of an asset or archive that has only its
// hash, as the engine sends it to Diff or writes it to an event log.
func isLeftOut(n inspect.Node, key string) bool {
	isMissing := !n.Has(key) || n.Field(key).Text() == elidedText
	return (key == "text" || key == "assets") && isMissing && n.Has("hash") && IsDefault(n.Field("path")) && IsDefault(n.Field("uri"))
}

func (w *walker) compareMaps(at place, a, b Masked) {
	x, y := a.raw.Data(), b.raw.Data()
	for i, j := 0, 0; (i < x.Len() || j < y.Len()) && !w.stopped; {
		inOld := j == y.Len() || i < x.Len() && x.Key(i) <= y.Key(j)
		inNew := i == x.Len() || j < y.Len() && y.Key(j) <= x.Key(i)
		var key string
		if inOld {
			key, i = x.Key(i), i+1
		}
		if inNew {
			key, j = y.Key(j), j+1
		}
		switch below, wanted := w.below(at, codec.Step{Key: key}); {
		case !wanted:
		case inOld && inNew:
			w.compare(below, a.field(key), b.field(key))
		case inOld:
			w.oneSided(below, codec.Removed, a.field(key))
		default:
			w.oneSided(below, codec.Added, b.field(key))
		}
	}
}

func (w *walker) compareLists(at place, a, b Masked) {
	x, y := a.raw.Data(), b.raw.Data()
	pairs := pairItems(x, y, w.Literal)
	if !w.Literal && !w.IgnoresMoves {
		if m, hasMoves := findMoves(x, y); hasMoves {
			pairs = m.pairs()
			w.emit(at, detail{what: codec.DataChanged, reordered: true, sameItems: m.keepsAll(x, y), before: a, after: b})
		}
	}
	for i, j := range pairs {
		index := j
		if j == absent {
			index = i
		}
		switch below, wanted := w.below(at, codec.Step{Kind: codec.StepIndex, Index: index}); {
		case w.stopped:
			return
		case !wanted:
		case j == absent:
			w.oneSided(below, codec.Removed, a.item(i))
		case i == absent:
			w.oneSided(below, codec.Added, b.item(j))
		default:
			w.compare(below, a.item(i), b.item(j))
		}
	}
}

// oneSided reports a value that only one side has, or the parts of it that are wanted.
func (w *walker) oneSided(at place, what codec.Difference, m Masked) {
	data := m.raw.Data()
	if at.inText || at.path.len() >= len(w.within) || !m.showsParts() || !data.Tag().IsPlainContainer() {
		w.emit(at, detail{what: what, before: m, after: m})
		return
	}
	for i := range data.Children() {
		step, part := codec.Step{Kind: codec.StepIndex, Index: i}, m.item(i)
		if data.Tag() == inspect.Map {
			step, part = codec.Step{Key: data.Key(i)}, m.field(data.Key(i))
		}
		if below, wanted := w.below(at, step); wanted {
			w.oneSided(below, what, part)
		}
	}
}
